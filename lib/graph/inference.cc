#include "lib/graph/inference.h"

#include <algorithm>

#include "lib/graph/folding.h"
#include "lib/ops/shapes/shape_context.h"

namespace keen::graph {
namespace {

// A signature has only a stand-in for a tensor, which may be a model's weights.
absl::StatusOr<ValueInfo> Constant(const proto::TensorProto& message, DType dtype,
                                   int64_t max_elements) {
  KEEN_ASSIGN_OR_RETURN(const TensorType type, DeclaredType(message));
  if (type.dtype != dtype) {
    return InvalidArgument("Const: value is ", ToString(type), "; expected ", Name(dtype));
  }
  ValueInfo output{dtype, {true, type.shape}};
  if (type.element_count() > max_elements || ByteWidth(dtype) == 0) return output;
  KEEN_ASSIGN_OR_RETURN(output.value, FromProto(message));
  return output;
}

// One for each output, or none if the expansion needs more than is known.
absl::StatusOr<std::vector<ValueInfo>> FromExpansion(const Signature& signature,
                                                     absl::Span<const ValueInfo> inputs,
                                                     int64_t max_elements) {
  std::vector<TensorType> operands;
  std::vector<HostTensor> constants;
  for (const ValueInfo& input : inputs) {
    if (!IsStatic(input.shape) ||
        !CheckType(operands.emplace_back(input.dtype, input.shape.sizes)).ok()) {
      return std::vector<ValueInfo>();
    }
  }
  for (int position : signature.constant_inputs) {
    const ValueInfo& input = inputs[position];
    if (!input.value || !input.is_constant()) return std::vector<ValueInfo>();
    constants.push_back(*input.value);
  }
  const absl::StatusOr<Expansion> expansion = Expand(signature, operands, constants);
  if (absl::IsInvalidArgument(expansion.status())) return expansion.status();
  if (!expansion.ok()) return std::vector<ValueInfo>();
  std::vector<ValueInfo> outputs = Fold(*expansion, inputs, max_elements);
  // All that an expansion can do with a resource or a variant is to pass it on.
  for (size_t i = 0; i < std::min(inputs.size(), outputs.size()); ++i) {
    if (outputs[i].dtype == inputs[i].dtype) outputs[i].contents = inputs[i].contents;
  }
  return outputs;
}

}  // namespace

absl::StatusOr<std::vector<ValueInfo>> InferOutputs(const Binding& binding, const AttrMap& attrs,
                                                    std::vector<ValueInfo> inputs,
                                                    int64_t max_elements) {
  const Signature& signature = binding.signature;
  for (size_t i = 0; i < inputs.size(); ++i) {
    // An edit may have changed the dtype that the node expects.
    if (inputs[i].dtype != binding.input_dtypes[i]) {
      inputs[i] = {binding.input_dtypes[i], inputs[i].shape};
    }
  }
  const std::string& name = signature.op->name;
  if (binding.is_builtin && (name == "Const" || name == "HostConst")) {
    if (const auto value = attrs.find("value");
        value != attrs.end() && value->second.has_tensor()) {
      KEEN_ASSIGN_OR_RETURN(ValueInfo output, Constant(value->second.tensor(),
                                                       signature.output_dtypes[0], max_elements));
      return std::vector{std::move(output)};
    }
  }
  if (binding.has_placeholders) {
    std::vector<ValueInfo> outputs;
    outputs.reserve(signature.output_dtypes.size());
    for (const DType dtype : signature.output_dtypes) outputs.push_back({dtype});
    return outputs;
  }
  // A feed may replace a placeholder's default with another shape and other values.
  if (binding.can_expand && name != "PlaceholderWithDefault") {
    KEEN_ASSIGN_OR_RETURN(auto outputs, FromExpansion(signature, inputs, max_elements));
    if (!outputs.empty()) return outputs;
  }
  return InferShapes(signature, inputs);
}

}  // namespace keen::graph
