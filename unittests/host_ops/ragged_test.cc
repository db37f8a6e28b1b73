// The ops on ragged tensors, at sizes that the conformance corpus cannot hold.
#include "unittests/c_api/support/client.h"

namespace keen::test {
namespace {

Op Gathering(const Context& context, const Handles& splits, const Handle& values,
             const std::vector<int64_t>& rows) {
  Op gather(context, "RaggedGather");
  gather.InputList(splits).Input(values).Input(Vector(rows));
  gather.Int("OUTPUT_RAGGED_RANK", std::ssize(splits));
  return gather;
}

TEST(RaggedGather, TakesWholeRowsThroughEachLevel) {
  const Context context;
  const Handles splits = {Vector<int64_t>({0, 2, 2, 3}), Vector<int64_t>({0, 1, 3, 4})};
  const Handles results =
      Gathering(context, splits, Array({1, 2, 3, 4}, {4}), {2, 1, 0, 2}).RunAll(3);
  EXPECT_THAT(results[0].values<int64_t>(), ElementsAre(0, 1, 1, 3, 4));
  EXPECT_THAT(results[1].values<int64_t>(), ElementsAre(0, 1, 2, 4, 5));
  EXPECT_THAT(results[2].values(), ElementsAre(4, 1, 2, 3, 4));
}

TEST(RaggedGather, EmptyRowsCostNothing) {
  constexpr int64_t kRows = int64_t{1} << 61;
  const Context context;
  const Handles splits = {Vector<int64_t>({0, kRows})};
  const Handle values = Array({}, {kRows, 0});
  EXPECT_THAT(Gathering(context, splits, values, {0, 0}).RunAll(2)[1].dims(),
              ElementsAre(2 * kRows, 0));
  EXPECT_THAT(Gathering(context, splits, values, {0, 0, 0, 0}).Try(2), Says("too many rows"));
  EXPECT_THAT(Gathering(context, splits, values, {INT64_MAX}).Try(2), IsInvalid());
}

}  // namespace
}  // namespace keen::test
