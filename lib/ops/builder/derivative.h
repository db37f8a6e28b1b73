// What a formula can say about its own derivative. It holds wherever the formula is used, and at
// every order. None of these functions changes a value or adds an instruction.
#ifndef KEEN_LIB_OPS_BUILDER_DERIVATIVE_H_
#define KEEN_LIB_OPS_BUILDER_DERIVATIVE_H_

#include "lib/ops/builder/builder.h"

namespace keen::ops {

// `y`, which is differentiated by `derivative` and not by the steps that computed it.
//
//   WithDerivative(1 / (1 + Exp(-x)), {x},
//                  [](Value gradient, Value y) { return std::vector{gradient * y * (1 - y)}; })
Value WithDerivative(Value y, Values inputs, Derivative derivative);
// For an elementwise y = f(x), from f'(x). The gradient is multiplied by its conjugate.
Value WithSlope(Value y, Value x, std::function<Value(Value y)> slope);

// `y`, with the derivative of `stand_in`.
Value DifferentiateAs(Value y, Value stand_in);
// `y`, through which no gradient passes.
Value StopGradient(Value y);
// `y`, which also gives `x` a gradient of zeros, where there would otherwise be none at all.
Value FlatIn(Value y, Value x);

// Sums `gradient` over the axes along which a tensor of `shape` is broadcast to match it.
Value Unbroadcast(Value gradient, DimSpan shape);

}  // namespace keen::ops

#endif  // KEEN_LIB_OPS_BUILDER_DERIVATIVE_H_
