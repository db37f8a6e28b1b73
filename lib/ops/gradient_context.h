// How an op says what its gradient is. There are four ways, and the first suits most ops.
//
// 1. Say nothing, and the expansion is differentiated. That is wrong only where the expansion
//    selects, clamps or overflows: the branch that is not taken still yields 0 * infinity.
// 2. `.NoGradient()`, where TensorFlow's gradient is None. Constant inputs never get a gradient,
//    so an op that has a float one needs this.
// 3. A short form, for an op of one input and one output:
//
//      define("Elu").Gradient(FromOutput(EluGrad)).Expand(...);
//
// 4. A rule:
//
//      define("Softmax").Gradient([](GradientContext& op) {
//        const Value y = op.output(0);
//        op.SetGradient(0, (op.gradient(0) - Sum(op.gradient(0) * y, -1, kKeepDims)) * y);
//      }).Expand(...);
//
// Higher derivatives come from differentiating the rule, so it must be smooth where the op is.
// lib/ops/builder/derivative.h lets a formula, in a rule or an expansion, carry its own derivative.
#ifndef KEEN_LIB_OPS_GRADIENT_CONTEXT_H_
#define KEEN_LIB_OPS_GRADIENT_CONTEXT_H_

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "lib/ops/op_context.h"

namespace keen {

// The inputs, constants and attributes are those of the forward call, which has passed its checks.
// Every f16 or bf16 tensor appears as f32. Outputs are numbered through lists, as they are
// returned.
class GradientContext : public OpContext {
 public:
  using InputCheck = void (*)(OpContext& op, int argument, const std::string& problem);

  // `gradients` has an element for each output.
  GradientContext(OpContext& call, const Signature& forward, ops::Values outputs,
                  absl::Span<const std::optional<ops::Value>> gradients);

  ops::Value output(int index) const { return ops::Widen(forward_outputs_[index]); }
  // Zeros if the output has none. Some output has one.
  ops::Value gradient(int index) const;
  bool has_gradient(int index) const { return output_gradients_[index].has_value(); }

  // Sums over the axes along which the input was broadcast, and converts to its dtype. An input
  // that is given none is unconnected. What nobody asks for costs nothing, so set them all.
  void SetGradient(int argument, ops::Value gradient);

  // Applies a check of lib/ops/value_checks.h to the gradient of an op's only output.
  void CheckGradient(InputCheck check, const std::string& problem);

  // By flat position.
  const std::vector<std::optional<ops::Value>>& input_gradients() const { return input_gradients_; }

 private:
  OpContext& call_;
  ops::Values forward_outputs_;
  absl::Span<const std::optional<ops::Value>> output_gradients_;
  std::vector<std::optional<ops::Value>> input_gradients_;
};

namespace ops {

using GradientRule = std::function<void(GradientContext&)>;

// For y = f(x), from a formula that gives the gradient of x.
GradientRule FromInput(std::function<Value(Value gradient, Value x)> formula);
GradientRule FromOutput(std::function<Value(Value gradient, Value y)> formula);

}  // namespace ops
}  // namespace keen

#endif  // KEEN_LIB_OPS_GRADIENT_CONTEXT_H_
