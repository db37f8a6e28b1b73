// The elementwise primitives that mix the parts of complex numbers, as real formulas.
#ifndef KEEN_LIB_OPS_BUILDER_COMPLEX_MATH_H_
#define KEEN_LIB_OPS_BUILDER_COMPLEX_MATH_H_

#include <utility>

#include "lib/ops/builder/builder.h"

namespace keen::ops {

// The real part and the imaginary one.
std::pair<Value, Value> Parts(Value z);

// On f32 or f64: the length of (x, y), without overflow on the way, and its angle.
Value Hypot(Value x, Value y);
Value Atan2(Value y, Value x);

Value ComplexFunction(Opcode opcode, Values operands);

}  // namespace keen::ops

#endif  // KEEN_LIB_OPS_BUILDER_COMPLEX_MATH_H_
