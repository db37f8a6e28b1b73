// Formulas on f32 or f64 that real and complex functions share. They select, so whoever uses them
// gives the derivative.
#ifndef KEEN_LIB_OPS_BUILDER_REAL_MATH_H_
#define KEEN_LIB_OPS_BUILDER_REAL_MATH_H_

#include "lib/ops/builder/builder.h"

namespace keen::ops {

// `magnitude`, negated where the sign bit of `sign` is set.
Value WithSignOf(Value sign, Value magnitude);
// A product in which zero wins over an infinity or NaN.
Value MultiplyOrZero(Value a, Value b);

Value RealSinh(Value x);
Value RealCosh(Value x);
// For `t` in [0, 1].
Value AtanOfFraction(Value t);

}  // namespace keen::ops

#endif  // KEEN_LIB_OPS_BUILDER_REAL_MATH_H_
