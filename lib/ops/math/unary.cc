// Functions of one number, and their gradient ops.
#include "lib/ops/families.h"
#include "lib/ops/value_checks.h"

namespace keen::ops {
namespace {

// Where a function has a pole, no gradient still gives no gradient.
Value ZeroWithout(Value dy, Value dx) { return DifferentiateAs(Select(dy == 0, 0, dx), dx); }

// Each takes the gradient `dy` of a function's result `y`.
Value SqrtGrad(Value dy, Value y) { return ZeroWithout(dy, 0.5 * dy / Conj(y)); }
Value RsqrtGrad(Value dy, Value y) {
  y = Conj(y);
  return ZeroWithout(dy, -0.5 * (dy * y) * Square(y));
}
Value ReciprocalGrad(Value dy, Value y) {
  y = Conj(y);
  return ZeroWithout(dy, -dy * y * y);
}
// Unlike the rest, these two leave it to the caller to conjugate `y`.
Value TanhGrad(Value dy, Value y) { return dy * (1 - Square(y)); }
Value SigmoidGrad(Value dy, Value y) { return dy * y * (1 - y); }

void CheckNumericsGradient(GradientContext& op) {
  op.CheckGradient(CheckFinite,
                   op.attr<std::string>("message") + ": found NaN or an infinity in the gradient");
  op.SetGradient(0, op.gradient(0));
}

void CheckNumerics(OpContext& op) {
  CheckFinite(op, 0, op.attr<std::string>("message") + ": found NaN or an infinity");
  op.Return(op.input(0));
}

void DefineFunctions(OpRegistry& registry) {
  const auto define = [&](absl::string_view name, DTypeSet dtypes) {
    return registry.Define(name).Type("T", dtypes).Input("x: T [...s]").Output("y: T [...s]");
  };
  constexpr DTypeSet kNegatable = kInexactTypes | kSignedTypes;
  define("Abs", kFloatTypes | kSignedTypes).Expand(Unary(Abs));
  define("Neg", kNegatable).Expand(Unary(std::negate()));
  define("Sign", kNegatable).Expand(Unary(Sign));
  define("Square", kNumberTypes).Expand(Unary(Square));
  for (const char* name : {"Reciprocal", "Inv"}) {
    define(name, kNegatable)
        .Lacks("T", kSignedTypes)
        .Gradient(FromOutput(ReciprocalGrad))
        .Expand(Unary([](Value x) { return 1 / x; }));
  }
  define("Floor", kFloatTypes).NoGradient().Expand(Unary(Floor));
  define("Ceil", kFloatTypes).NoGradient().Expand(Unary(Ceil));
  define("Round", kNegatable)
      .Lacks("T", kComplexTypes | DType::kI8 | DType::kI16)
      .NoGradient()
      .Expand(Unary([](Value x) { return IsFloat(x.dtype()) ? Round(x) : x; }));
  define("Rint", kFloatTypes).Lacks("T", kHalfTypes).NoGradient().Expand(Unary(Round));
  define("Sqrt", kInexactTypes).Gradient(FromOutput(SqrtGrad)).Expand(Unary(Sqrt));
  define("Rsqrt", kInexactTypes).Gradient(FromOutput(RsqrtGrad)).Expand(WideUnary([](Value x) {
    return 1 / Sqrt(x);
  }));
  define("Exp", kInexactTypes).Expand(Unary(Exp));
  define("Expm1", kInexactTypes).Expand(Unary(Expm1));
  define("Log", kInexactTypes).Expand(Unary(Log));
  define("Log1p", kInexactTypes).Expand(Unary(Log1p));
  define("Sin", kInexactTypes).Expand(Unary(Sin));
  define("Cos", kInexactTypes).Expand(Unary(Cos));
  define("Tanh", kInexactTypes).Expand(Unary(Tanh));
  define("Sigmoid", kInexactTypes)
      .Gradient(FromOutput([](Value dy, Value y) { return SigmoidGrad(dy, Conj(y)); }))
      .Expand(WideUnary(Sigmoid));
}

void DefineGradients(OpRegistry& registry) {
  const auto define = [&](absl::string_view name, Value (*formula)(Value dy, Value y)) {
    registry.Define(name)
        .Type("T", kInexactTypes)
        .Input("y: T [...s]")
        .Input("dy: T")
        .Output("z: T [...s]")
        .Expand(WideBinary(
            [formula](Value y, Value dy) { return formula(Reshape(dy, y.shape()), y); }));
  };
  define("TanhGrad", TanhGrad);
  define("SigmoidGrad", SigmoidGrad);
  define("SqrtGrad", SqrtGrad);
  define("RsqrtGrad", RsqrtGrad);
  define("ReciprocalGrad", ReciprocalGrad);
  define("InvGrad", ReciprocalGrad);
}

}  // namespace

void DefineUnaryOps(OpRegistry& registry) {
  DefineFunctions(registry);
  DefineGradients(registry);
  for (const absl::string_view name : {"CheckNumerics", "CheckNumericsV2"}) {
    registry.Define(name)
        .Type("T", kFloatTypes)
        .Attr({.name = "message", .kind = AttrKind::kString})
        .Input("tensor: T [...s]")
        .Output("output: T [...s]")
        .Stateful()
        .Gradient(CheckNumericsGradient)
        .Expand(CheckNumerics);
  }
}

}  // namespace keen::ops
