// Host functions and their gradients that reject a call as expansions do, with Require and Unwrap.
#ifndef KEEN_LIB_HOST_OPS_CHECKED_CALL_H_
#define KEEN_LIB_HOST_OPS_CHECKED_CALL_H_

#include <functional>

#include "lib/ops/builder/require.h"
#include "lib/ops/builder/shapes.h"
#include "lib/runtime/eager/backward_call.h"
#include "lib/runtime/eager/dispatch.h"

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
// Of a dtype of numbers.
HostTensor Zeros(DType dtype, DimSpan shape);
HostTensor IntegerVector(DType dtype, DimSpan values);

// For results of i16, i32 or i64 that count or number up to `count` things.
void RequireCountFits(int64_t count, DType dtype);
inline void SetIndex(const HostTensor& tensor, int64_t position, int64_t index) {
  if (tensor.type.dtype == DType::kI32) {
    tensor.data<int32_t>()[position] = static_cast<int32_t>(index);
  } else if (tensor.type.dtype == DType::kI64) {
    tensor.data<int64_t>()[position] = index;
  } else {
    tensor.data<int16_t>()[position] = static_cast<int16_t>(index);
  }
}

// For ParallelFor: the threads worth waking for about `operations` arithmetic operations in all,
// and the tasks worth taking at once if each has that many.
int ThreadsFor(const HostCall& call, double operations, int64_t tasks = INT64_MAX);
int64_t GrainFor(double operations);

// Calls the ops that a gradient is made of.
class GradientOps {
 public:
  explicit GradientOps(const BackwardCall& call) : call_(call) {}

  Ref<Handle> operator()(absl::string_view op, HandleSpan inputs, AttrList attrs = {}) const {
    return Unwrap(Compute(call_.site, op, inputs, attrs));
  }
  // Constants of i32.
  Ref<Handle> Int(int64_t value) const;
  Ref<Handle> Ints(DimSpan values) const;
  // The last element of a vector.
  Ref<Handle> Last(const Ref<Handle>& vector) const;
  Ref<Handle> Cast(const Ref<Handle>& x, DType dtype) const {
    return (*this)("Cast", {x}, {{"DstT", dtype}});
  }
  // Zeros for an output that nothing used.
  Ref<Handle> OutputGradient(size_t index) const;

 protected:
  const BackwardCall& call_;
};

}  // namespace keen::host_ops

#endif  // KEEN_LIB_HOST_OPS_CHECKED_CALL_H_
