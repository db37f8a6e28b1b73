#include "lib/ops/gradient_context.h"

#include <utility>

#include "lib/ops/builder/differentiate.h"

namespace keen {

GradientContext::GradientContext(OpContext& call, const Signature& forward, ops::Values outputs,
                                 absl::Span<const std::optional<ops::Value>> gradients)
    : OpContext(call, forward),
      call_(call),
      forward_outputs_(outputs),
      output_gradients_(gradients),
      input_gradients_(operands().size()) {
  WidenOperands();
}

ops::Value GradientContext::gradient(int index) const {
  const std::optional<ops::Value>& given = output_gradients_[index];
  return given ? Widen(*given) : FullLike(output(index), 0);
}

void GradientContext::SetGradient(int argument, ops::Value gradient) {
  const int position = signature().input_starts[argument];
  input_gradients_[position] = FitGradient(gradient, call_.operands()[position]);
}

void GradientContext::CheckGradient(InputCheck check, const std::string& problem) {
  check(call_, call_.argument_count() - 1, problem);
}

namespace ops {

GradientRule FromInput(std::function<Value(Value, Value)> formula) {
  return [formula = std::move(formula)](GradientContext& op) {
    op.SetGradient(0, formula(op.gradient(0), op.input(0)));
  };
}

GradientRule FromOutput(std::function<Value(Value, Value)> formula) {
  return [formula = std::move(formula)](GradientContext& op) {
    op.SetGradient(0, formula(op.gradient(0), op.output(0)));
  };
}

}  // namespace ops
}  // namespace keen
