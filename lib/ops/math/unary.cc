// Functions of one number, and their gradient ops.
#include "lib/ops/families.h"
#include "lib/ops/value_checks.h"

namespace keen::ops {
namespace {

Value Sign(Value x) {
  if (IsComplex(x.dtype())) {
    const Value length = Abs(x);
    return Select(length == 0, 0, Complex(Real(x) / length, Imag(x) / length));
  }
  const Value sign = Convert(x > 0, x.dtype()) - Convert(x < 0, x.dtype());
  return IsFloat(x.dtype()) ? Select(IsNan(x), x, sign) : sign;
}

void CheckNumerics(OpContext& op) {
  CheckFinite(op, 0, op.attr<std::string>("message") + ": found NaN or an infinity");
  op.Return(op.input(0));
}

void DefineFunctions(OpRegistry& registry) {
  const auto define = [&](absl::string_view name, DTypeSet dtypes) {
    return registry.Define(name).Type("T", dtypes).Input("x: T").Output("y: T");
  };
  constexpr DTypeSet kNegatable = kInexactTypes | kSignedTypes;
  define("Abs", kFloatTypes | kSignedTypes).Expand(Unary(Abs));
  define("Neg", kNegatable).Expand(Unary(std::negate()));
  define("Sign", kNegatable).Expand(Unary(Sign));
  define("Square", kNumberTypes).Expand(Unary(Square));
  define("Reciprocal", kNegatable).Lacks("T", kSignedTypes).Expand(Unary([](Value x) {
    return 1 / x;
  }));
  define("Floor", kFloatTypes).Expand(Unary(Floor));
  define("Ceil", kFloatTypes).Expand(Unary(Ceil));
  define("Round", kNegatable)
      .Lacks("T", kComplexTypes | DType::kI8 | DType::kI16)
      .Expand(Unary([](Value x) { return IsFloat(x.dtype()) ? Round(x) : x; }));
  define("Sqrt", kInexactTypes).Expand(Unary(Sqrt));
  define("Rsqrt", kInexactTypes).Expand(WideUnary([](Value x) { return 1 / Sqrt(x); }));
  define("Exp", kInexactTypes).Expand(Unary(Exp));
  define("Log", kInexactTypes).Expand(Unary(Log));
  define("Log1p", kInexactTypes).Expand(Unary(Log1p));
  define("Sin", kInexactTypes).Expand(Unary(Sin));
  define("Cos", kInexactTypes).Expand(Unary(Cos));
  define("Tanh", kInexactTypes).Expand(Unary(Tanh));
  define("Sigmoid", kInexactTypes).Expand(WideUnary([](Value x) { return 1 / (1 + Exp(-x)); }));
}

// Each takes the function's result `y` and the gradient `dy` with respect to it.
void DefineGradients(OpRegistry& registry) {
  const auto define = [&](absl::string_view name, Value (*formula)(Value y, Value dy)) {
    registry.Define(name)
        .Type("T", kInexactTypes)
        .Input("y: T")
        .Input("dy: T")
        .Output("z: T")
        .Expand(WideBinary(
            [formula](Value y, Value dy) { return formula(y, Reshape(dy, y.shape())); }));
  };
  // Unlike the rest, these two leave it to the caller to conjugate `y`.
  define("TanhGrad", [](Value y, Value dy) { return dy * (1 - Square(y)); });
  define("SigmoidGrad", [](Value y, Value dy) { return dy * y * (1 - y); });
  // Where these functions have a pole, no gradient still gives no gradient.
  define("SqrtGrad", [](Value y, Value dy) { return Select(dy == 0, 0, 0.5 * dy / Conj(y)); });
  define("RsqrtGrad", [](Value y, Value dy) {
    y = Conj(y);
    return Select(dy == 0, 0, -0.5 * (dy * y) * Square(y));
  });
  define("ReciprocalGrad", [](Value y, Value dy) {
    y = Conj(y);
    return Select(dy == 0, 0, -dy * y * y);
  });
}

}  // namespace

void DefineUnaryOps(OpRegistry& registry) {
  DefineFunctions(registry);
  DefineGradients(registry);
  registry.Define("CheckNumerics")
      .Type("T", kFloatTypes)
      .Attr({.name = "message", .kind = AttrKind::kString})
      .Input("tensor: T")
      .Output("output: T")
      .Stateful()
      .Expand(CheckNumerics);
}

}  // namespace keen::ops
