// Activation functions and their gradient ops.
#include <utility>

#include "lib/ops/families.h"

namespace keen::ops {
namespace {

// The constants for which SELU keeps a mean of 0 and a variance of 1: lambda, and lambda * alpha.
constexpr double kSeluScale = 1.0507009873554805;
constexpr double kSeluDepth = 1.7580993408473768;

Value Relu(Value x) { return Maximum(x, 0); }
Value Relu6(Value x) { return Minimum(Relu(x), 6); }
Value Elu(Value x) { return Select(x < 0, Expm1(x), x); }
Value Selu(Value x) { return Select(x < 0, kSeluDepth * Expm1(x), kSeluScale * x); }
Value Softplus(Value x) { return Relu(x) + Log1p(Exp(-Abs(x))); }
Value Softsign(Value x) { return x / (1 + Abs(x)); }

// A product, not a selection: in TensorFlow a gradient that is not finite gives NaN where masked.
Value Mask(Value gradients, Value passes) { return gradients * Convert(passes, gradients.dtype()); }

Value ReluGrad(Value g, Value x) { return FlatIn(Mask(g, x > 0), x); }
Value Relu6Grad(Value g, Value x) { return FlatIn(Mask(g, (x > 0) & (x < 6)), x); }
Value EluGrad(Value g, Value y) { return Select(y < 0, g * (y + 1), g); }
Value SeluGrad(Value g, Value y) { return g * Select(y < 0, y + kSeluDepth, kSeluScale); }
Value SoftplusGrad(Value g, Value x) { return DifferentiateAs(g / (1 + Exp(-x)), g * Sigmoid(x)); }
Value SoftsignGrad(Value g, Value x) { return g / Square(1 + Abs(x)); }

// `x`, scaled by alpha wherever `features` is not positive.
Value Leak(OpContext& op, Value x, Value features) {
  const Value alpha = op.builder().Literal(x.dtype(), op.attr<float>("alpha"));
  return FlatIn(Select(features > 0, x, x * alpha), features);
}

void FinishActivation(OpDefBuilder definition, Expander expander, GradientRule gradient) {
  definition.Input("features: T [...s]")
      .Output("activations: T [...s]")
      .Gradient(std::move(gradient))
      .Expand(std::move(expander));
}

// `saved` is the activation's input or output, whichever the gradient is computed from.
void FinishGradient(OpDefBuilder definition, absl::string_view saved, Expander expander) {
  definition.Input("gradients: T [...s]")
      .Input(absl::StrCat(saved, " [...s]"))
      .Output("backprops: T [...s]")
      .Expand([expander = std::move(expander)](OpContext& op) {
        RequireSameShape(op, 0, 1);
        expander(op);
      });
}

}  // namespace

void DefineActivationOps(OpRegistry& registry) {
  const auto define = [&](absl::string_view name, DTypeSet dtypes) {
    return registry.Define(name).Type("T", dtypes);
  };
  FinishActivation(define("Relu", kRealTypes | DType::kQI8).Lacks("T", DType::kQI8), Unary(Relu),
                   FromOutput(ReluGrad));
  FinishActivation(define("Relu6", kRealTypes), Unary(Relu6), FromOutput(Relu6Grad));
  FinishActivation(define("Elu", kFloatTypes), Unary(Elu), FromOutput(EluGrad));
  FinishActivation(define("Selu", kFloatTypes), WideUnary(Selu), FromOutput(SeluGrad));
  FinishActivation(define("Softplus", kFloatTypes), WideUnary(Softplus), FromInput(SoftplusGrad));
  FinishActivation(define("Softsign", kFloatTypes), WideUnary(Softsign), FromInput(SoftsignGrad));
  FinishGradient(define("ReluGrad", kRealTypes), "features: T", Binary(ReluGrad));
  FinishGradient(define("Relu6Grad", kRealTypes), "features: T", Binary(Relu6Grad));
  FinishGradient(define("EluGrad", kFloatTypes), "outputs: T", WideBinary(EluGrad));
  FinishGradient(define("SeluGrad", kFloatTypes), "outputs: T", WideBinary(SeluGrad));
  FinishGradient(define("SoftplusGrad", kFloatTypes), "features: T", WideBinary(SoftplusGrad));
  FinishGradient(define("SoftsignGrad", kFloatTypes), "features: T", WideBinary(SoftsignGrad));

  const auto leaky = [&](absl::string_view name) {
    return registry.Define(name).Attr("alpha", 0.2F).Type("T", kFloatTypes, DType::kF32);
  };
  FinishActivation(
      leaky("LeakyRelu"), [](OpContext& op) { op.Return(Leak(op, op.input(0), op.input(0))); },
      [](GradientContext& op) { op.SetGradient(0, Leak(op, op.gradient(0), op.input(0))); });
  FinishGradient(leaky("LeakyReluGrad"), "features: T",
                 [](OpContext& op) { op.Return(Leak(op, op.input(0), op.input(1))); });
}

}  // namespace keen::ops
