// The fixture of the parallel device's tests.
#ifndef KEEN_UNITTESTS_DISTRIBUTED_PARALLEL_DEVICE_SUPPORT_H_
#define KEEN_UNITTESTS_DISTRIBUTED_PARALLEL_DEVICE_SUPPORT_H_

#include "unittests/graph/functions/support.h"
#include "unittests/runtime/eager/parallel.h"

namespace keen::test {

// The parameter is the caller's kind of executor.
class ParallelTest : public testing::TestWithParam<Mode> {
 protected:
  void Add(const Def& def) const { AddFunction(context, def); }
  Handle Pair(float first, float second) const {
    return parallel.Pack({Scalar(first), Scalar(second)});
  }
  static Op AllReduce(const Parallel& device, const Handle& value, int size, int group = 1) {
    return device
        .Placed("CollectiveReduceV2", {value, device.Repeat(Scalar(size)),
                                       device.Repeat(Scalar(group)), device.Repeat(Scalar(1))})
        .String("merge_op", "Add")
        .String("final_op", "Id");
  }

  Context context{4, GetParam()};
  const Parallel parallel{context};
  const Handle x = Pair(2, 3);
};

#define KEEN_TEST_WITH_BOTH_CALLERS(suite)                          \
  INSTANTIATE_TEST_SUITE_P(, suite, testing::Values(kSync, kAsync), \
                           [](const auto& test) { return test.param ? "async" : "sync"; })

}  // namespace keen::test

#endif  // KEEN_UNITTESTS_DISTRIBUTED_PARALLEL_DEVICE_SUPPORT_H_
