// Host functions and their gradients that reject a call as expansions do, with Require and Unwrap.
#ifndef KEEN_LIB_HOST_OPS_CHECKED_CALL_H_
#define KEEN_LIB_HOST_OPS_CHECKED_CALL_H_

#include <functional>

#include "lib/ops/builder/require.h"
#include "lib/ops/builder/shapes.h"
#include "lib/runtime/backward_call.h"
#include "lib/runtime/dispatch.h"

namespace keen::host_ops {

using ops::Require;
using ops::RequireOk;
using ops::Unwrap;

// For RunOnHost and HostGradient. A failure becomes the status.
std::function<absl::Status(HostCall&)> Checked(std::function<void(HostCall&)> function);
std::function<absl::Status(BackwardCall&)> CheckedGradient(
    std::function<void(BackwardCall&)> function);

// The values of an input of an op without lists, whose rank must be in the range.
HostTensor Input(const HostCall& call, int position, int lowest_rank = 0,
                 int highest_rank = kMaxRank);
HostTensor Allocate(DType dtype, DimSpan shape);

// How many threads are worth waking for about `operations` arithmetic operations.
int ThreadsFor(const HostCall& call, double operations);

// Calls the ops that a gradient is made of.
class GradientOps {
 public:
  explicit GradientOps(const BackwardCall& call) : site_(call.site) {}

  Ref<Handle> operator()(absl::string_view op, HandleSpan inputs, AttrList attrs = {}) const {
    return Unwrap(Compute(site_, op, inputs, attrs));
  }
  // Constants of i32.
  Ref<Handle> Int(int64_t value) const;
  Ref<Handle> Ints(DimSpan values) const;

 private:
  const CallSite& site_;
};

}  // namespace keen::host_ops

#endif  // KEEN_LIB_HOST_OPS_CHECKED_CALL_H_
