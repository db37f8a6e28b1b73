// The reverse-mode rule of each primitive.
#ifndef KEEN_LIB_OPS_BUILDER_DERIVATIVE_RULES_H_
#define KEEN_LIB_OPS_BUILDER_DERIVATIVE_RULES_H_

#include <optional>

#include "lib/ops/builder/builder.h"

namespace keen::ops {

// The gradient of operand `i` of the primitive that computed `result`, or nothing if the result is
// a step function of it. For f16 and bf16, `gradient` and the answer may be f32. An elementwise
// function may be complex.
std::optional<Value> OperandGradient(const Primitive& primitive, Values operands, Value result,
                                     Value gradient, int i);

// `x` swapped along its last two axes, if that is how it was made.
std::optional<Value> Untransposed(Value x);

}  // namespace keen::ops

#endif  // KEEN_LIB_OPS_BUILDER_DERIVATIVE_RULES_H_
