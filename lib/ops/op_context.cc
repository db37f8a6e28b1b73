#include "lib/ops/op_context.h"

#include <algorithm>
#include <cassert>
#include <utility>

namespace keen {

using ops::Require;

ConstantInput ConstantInput::OfRank(int lowest, int highest) const {
  ops::RequireRank(name_, tensor_.type.shape, lowest, highest);
  return *this;
}

ConstantInput ConstantInput::OfShape(DimSpan shape) const {
  ops::RequireShape(name_, tensor_.type.shape, shape);
  return *this;
}

const HostTensor& ConstantInput::Single() const {
  Require(tensor_.type.element_count() == 1, name_, " has shape ", tensor_.type.shape,
          "; expected one element");
  return tensor_;
}

Dims ConstantInput::Ints() const {
  // No list of axes or sizes is longer than a list of tensors may be.
  const int64_t count = tensor_.type.element_count();
  Require(count <= kMaxArgumentCount, name_, " has ", count, " elements; expected at most ",
          kMaxArgumentCount);
  Dims values(count);
  for (int64_t i = 0; i < count; ++i) values[i] = tensor_.At<int64_t>(i);
  return values;
}

OpContext::OpContext(const Signature& signature, absl::Span<const TensorType> operands,
                     absl::Span<const HostTensor> constants)
    : signature_(signature), constants_(constants), builder_(own_builder_.emplace()) {
  assert(operands.size() == signature.input_starts.back());
  assert(constants.size() == signature.constant_inputs.size());
  operands_.reserve(operands.size());
  for (int i = 0; i < operands.size(); ++i) operands_.push_back(builder_.Operand(i, operands[i]));
}

OpContext::OpContext(OpContext& outer, const Signature& signature)
    : signature_(signature),
      constants_(outer.constants_),
      builder_(outer.builder_),
      operands_(outer.operands_.begin(), outer.operands_.begin() + signature.input_starts.back()) {}

void OpContext::WidenOperands() {
  for (ops::Value& operand : operands_) operand = Widen(operand);
}

absl::Span<const ops::Value> OpContext::input_list(int argument) const {
  const int start = signature_.input_starts[argument];
  return absl::MakeSpan(operands_).subspan(start, signature_.input_starts[argument + 1] - start);
}

ConstantInput OpContext::constant(int argument, int index) const {
  const std::vector<int>& positions = signature_.constant_inputs;
  const auto found = std::ranges::lower_bound(positions, signature_.input_starts[argument] + index);
  assert(found != positions.end() && *found == signature_.input_starts[argument] + index);
  return {input_name(argument), constants_[found - positions.begin()]};
}

void OpContext::Return(ops::Value value) {
  assert(outputs_.size() < signature_.output_dtypes.size());
  outputs_.push_back(Convert(value, output_dtype()));
}

void OpContext::ReturnUnconnected(ops::Value value) {
  unconnected_outputs_.push_back(outputs_.size());
  Return(value);
}

void OpContext::Check(int argument, std::function<absl::Status(const HostTensor&)> test) {
  checks_.push_back({signature_.input_starts[argument],
                     [op = signature_.op, test = std::move(test)](const HostTensor& tensor) {
                       return WithContext(op->name, test(tensor));
                     }});
}

Expansion OpContext::Finish() {
  assert(outputs_.size() == signature_.output_dtypes.size());
  Expansion expansion = builder_.Finish(outputs_);
  expansion.checks = std::move(checks_);
  for (size_t output : unconnected_outputs_) expansion.results[output].is_unconnected = true;
  return expansion;
}

}  // namespace keen
