#include "lib/ops/builder/derivative.h"

#include <utility>

#include "lib/ops/builder/complex.h"
#include "lib/ops/builder/elementwise.h"
#include "lib/ops/builder/layout.h"
#include "lib/ops/builder/reduction.h"
#include "lib/ops/builder/shapes.h"

namespace keen::ops {

Value WithDerivative(Value y, Values inputs, Derivative derivative) {
  Builder& builder = y.builder();
  if (y.is_empty()) return y;
  if (!IsComplex(y.dtype())) return builder.Annotate(y, inputs, std::move(derivative));

  const Value pairs =
      builder.Annotate(builder.PairsOf(y), inputs,
                       [derivative = std::move(derivative)](Value gradient, Value result) {
                         return derivative(gradient.builder().NameComplex(gradient),
                                           result.builder().NameComplex(result));
                       });
  // Formulas go on reading the parts without packing them, but gradients go through the pairs.
  const Value packed = builder.NameComplex(pairs);
  const Value real = DifferentiateAs(Real(y), Real(packed));
  return builder.NameComplex(pairs, {real, DifferentiateAs(Imag(y), Imag(packed))});
}

Value WithSlope(Value y, Value x, std::function<Value(Value)> slope) {
  return WithDerivative(y, {x}, [slope = std::move(slope)](Value gradient, Value result) {
    return std::vector{gradient * Conj(slope(result))};
  });
}

Value DifferentiateAs(Value y, Value stand_in) {
  return WithDerivative(y, {stand_in}, [](Value gradient, Value) { return std::vector{gradient}; });
}

Value StopGradient(Value y) {
  return WithDerivative(y, {}, [](Value, Value) { return std::vector<Value>(); });
}

Value FlatIn(Value y, Value x) {
  return WithDerivative(y, {y, x}, [x](Value gradient, Value) {
    return std::vector{FlatIn(gradient, x), FullLike(x, 0)};
  });
}

Value Unbroadcast(Value gradient, DimSpan shape) {
  if (gradient.shape() == shape) return gradient;
  const Dims common = BroadcastShapes(gradient.shape(), shape);
  const Dims aligned = Join({Dims(common.size() - shape.size(), 1), shape});
  Dims axes;
  for (int64_t axis = 0; axis < common.size(); ++axis) {
    if (aligned[axis] != common[axis]) axes.push_back(axis);
  }
  return Reshape(Sum(Broadcast(gradient, common), axes), shape);
}

}  // namespace keen::ops
