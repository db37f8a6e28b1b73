// The gradient of one recorded call.
#ifndef KEEN_LIB_AUTODIFF_CALL_GRADIENT_H_
#define KEEN_LIB_AUTODIFF_CALL_GRADIENT_H_

#include "lib/autodiff/gradient_registry.h"
#include "lib/runtime/eager/backward_call.h"

namespace keen {

// What gradients are tensors of.
inline constexpr DTypeSet kGradientTypes = kFloatTypes | kComplexTypes;
// What a tape follows. A variable's gradient is that of its value.
inline constexpr DTypeSet kTrainableTypes = kGradientTypes | DType::kResource | DType::kVariant;

// Fails, naming the op, unless Differentiate has a way. `own` is a client's gradient, or null.
// `inputs` and `outputs` have nulls for the values that Recompute has taken over.
absl::Status CheckDifferentiable(const OpDef& op, const GradientFunction* own, HandleSpan inputs,
                                 HandleSpan outputs);

// Fills in the call's input gradients.
absl::Status Differentiate(const GradientFunction* own, BackwardCall& call);

// What a gradient function in a graph takes: the call's inputs, then a gradient for each output,
// which is zeros where there is none. A resource stands for its own.
absl::StatusOr<Handles> InputsAndGradients(const BackwardCall& call);

// Whether the gradient runs the op a second time.
inline bool IsRunAgain(const OpDef& op, const GradientFunction* own) {
  return own == nullptr && !op.host_gradient && !op.expand && !op.host_function;
}

// INVALID_ARGUMENT if `gradient` is known not to have the type of `value`. Never waits.
absl::Status CheckGradientType(const Handle& gradient, const Handle& value);

}  // namespace keen

#endif  // KEEN_LIB_AUTODIFF_CALL_GRADIENT_H_
