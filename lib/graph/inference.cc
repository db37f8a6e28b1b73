#include "lib/graph/inference.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "lib/graph/folding.h"
#include "lib/graph/probing.h"
#include "lib/ops/shapes/shape_context.h"

namespace keen::graph {
namespace {

struct Call {
  const proto::AttrValue& attr(const std::string& name) const {
    const auto found = attrs.find(name);
    return found == attrs.end() ? proto::AttrValue::default_instance() : found->second;
  }

  const OpDef& op;
  const AttrMap& attrs;
  absl::Span<const ValueInfo> inputs;
  int64_t max_elements;
  std::vector<ValueInfo> outputs;
};

PartialShape ShapeOrUnknown(const proto::TensorShapeProto& message) {
  return FromProto(message).value_or(PartialShape{});
}

absl::Status Constant(Call& call) {
  const proto::TensorProto& message = call.attr("value").tensor();
  ValueInfo& output = call.outputs[0];
  if (!call.attr("value").has_tensor()) return absl::OkStatus();
  KEEN_ASSIGN_OR_RETURN(const TensorType type, DeclaredType(message));
  if (type.dtype != output.dtype) {
    return InvalidArgument("Const: value is ", ToString(type), "; expected ", Name(output.dtype));
  }
  output.shape = {true, type.shape};
  if (type.element_count() > call.max_elements || ByteWidth(type.dtype) == 0) return {};
  KEEN_ASSIGN_OR_RETURN(output.value, FromProto(message));
  return absl::OkStatus();
}

absl::Status Placeholder(Call& call) {
  if (call.attr("shape").has_shape()) {
    call.outputs[0].shape = ShapeOrUnknown(call.attr("shape").shape());
  }
  return call.inputs.empty() ? absl::OkStatus()
                             : Merge(call.inputs[0].shape, call.outputs[0].shape).status();
}

// The older op writes a shape of unknown rank as a scalar's.
absl::Status LegacyVariable(Call& call) {
  return call.attr("shape").shape().dim().empty() ? absl::OkStatus() : Placeholder(call);
}

// The result has the value's shape, which need not be the one that the variable had.
absl::Status Assign(Call& call) {
  const PartialShape& value = call.inputs[1].shape;
  const bool keeps_shape = call.attr("validate_shape").b();
  call.outputs[0].shape = keeps_shape ? Merge(call.inputs[0].shape, value).value_or(value) : value;
  return absl::OkStatus();
}

absl::Status Scalars(Call& call) {
  for (ValueInfo& output : call.outputs) output.shape = {true, {}};
  return absl::OkStatus();
}

absl::Status VariableHandle(Call& call) {
  call.outputs[0].contents = {
      {DType{call.attr("dtype").type()}, ShapeOrUnknown(call.attr("shape").shape())}};
  return Scalars(call);
}

// The shape of the variable that is the first input, whose dtype must be the node's.
absl::StatusOr<PartialShape> VariableShapeOf(const Call& call) {
  if (call.inputs[0].contents.empty()) return PartialShape{};
  const DType held = call.inputs[0].contents[0].dtype;
  const DType wanted{call.attr("dtype").type()};
  if (IsValid(held) && IsValid(wanted) && held != wanted) {
    return InvalidArgument(call.op.name, ": the variable is ", Name(held), "; expected ",
                           Name(wanted));
  }
  return call.inputs[0].contents[0].shape;
}

absl::Status ReadVariable(Call& call) {
  KEEN_ASSIGN_OR_RETURN(call.outputs[0].shape, VariableShapeOf(call));
  return absl::OkStatus();
}

absl::Status UpdateVariable(Call& call) {
  KEEN_ASSIGN_OR_RETURN(const PartialShape shape, VariableShapeOf(call));
  return WithContext(call.op.name, Merge(shape, call.inputs[1].shape).status());
}

absl::Status VariableShape(Call& call) {
  KEEN_ASSIGN_OR_RETURN(const PartialShape shape, VariableShapeOf(call));
  call.outputs[0].shape = {true, {shape.has_rank ? std::ssize(shape.sizes) : -1}};
  return absl::OkStatus();
}

// The shape that a list of sizes stands for.
PartialShape AsShape(const ValueInfo& sizes) {
  if (!CouldBeSizes(sizes.dtype, sizes.shape) || sizes.shape.sizes.size() != 1) return {};
  PartialShape shape{true, Dims(sizes.shape.sizes[0], -1)};
  for (int64_t i = 0; sizes.value && i < shape.sizes.size(); ++i) {
    if (sizes.IsElementKnown(i))
      shape.sizes[i] = std::max<int64_t>(sizes.value->At<int64_t>(i), -1);
  }
  return shape;
}

absl::Status Random(Call& call) {
  call.outputs[0].shape = AsShape(call.inputs[0]);
  return absl::OkStatus();
}

absl::Status LikeFirstInput(Call& call) {
  call.outputs[0].shape = call.inputs[0].shape;
  return absl::OkStatus();
}

// If, Case and While have `output_shapes`. A loop's resources pass through it.
absl::Status ControlFlow(Call& call) {
  const auto& declared = call.attr("output_shapes").list().shape();
  const bool is_loop = absl::EndsWith(call.op.name, "While");
  for (int i = 0; i < call.outputs.size(); ++i) {
    ValueInfo& output = call.outputs[i];
    if (declared.size() == call.outputs.size()) output.shape = ShapeOrUnknown(declared[i]);
    if (is_loop && output.dtype == DType::kResource) output.contents = call.inputs[i].contents;
  }
  return absl::OkStatus();
}

absl::Status TensorList(Call& call) {
  if (call.op.outputs[0].dtype == DType::kVariant && !absl::EndsWith(call.op.name, "Batch")) {
    call.outputs[0].shape = {true, {}};
  }
  return absl::OkStatus();
}

using Rule = absl::Status (*)(Call&);

// Null for an op that has no rule.
Rule RuleFor(const OpDef& op) {
  static const auto& rules = *new absl::flat_hash_map<absl::string_view, Rule>{
      {"Const", Constant},
      {"HostConst", Constant},
      {"Placeholder", Placeholder},
      {"PlaceholderV2", Placeholder},
      {"PlaceholderWithDefault", Placeholder},
      {"Variable", LegacyVariable},
      {"VariableV2", Placeholder},
      {"Assign", Assign},
      {"AssignAdd", LikeFirstInput},
      {"AssignSub", LikeFirstInput},
      {"IsVariableInitialized", Scalars},
      {"VarHandleOp", VariableHandle},
      {"VarIsInitializedOp", Scalars},
      {"ReadVariableOp", ReadVariable},
      {"AssignVariableOp", UpdateVariable},
      {"AssignAddVariableOp", UpdateVariable},
      {"AssignSubVariableOp", UpdateVariable},
      {"VariableShape", VariableShape},
      {"TensorListLength", Scalars},
      {"StackV2", Scalars},
      {"StatelessTruncatedNormal", Random},
      {"StatelessTruncatedNormalV2", Random},
      {"Cholesky", LikeFirstInput},
      {"MatrixInverse", LikeFirstInput},
      {"RandomShuffle", LikeFirstInput},
      {"StatelessShuffle", LikeFirstInput},
      {"CollectiveReduce", LikeFirstInput},
      {"CollectiveReduceV2", LikeFirstInput},
      {"CollectiveReduceV3", LikeFirstInput},
      {"CollectiveAllToAllV2", LikeFirstInput},
      {"CollectiveAllToAllV3", LikeFirstInput},
      {"CollectiveBcastSend", LikeFirstInput},
      {"CollectiveBcastSendV2", LikeFirstInput},
      {"CollectiveAssignGroupV2", Scalars},
  };
  if (const auto found = rules.find(op.name); found != rules.end()) return found->second;
  if (op.expand || op.outputs.empty()) return nullptr;
  if (op.FindAttr("output_shapes") != kNoAttr) return ControlFlow;
  if (absl::StrContains(op.name, "TensorList")) return TensorList;
  if (absl::StartsWith(op.name, "FFT") || absl::StartsWith(op.name, "IFFT")) return LikeFirstInput;
  const bool is_random = op.FindAttr("seed2") != kNoAttr && !op.inputs.empty() &&
                         op.inputs[0].name == "shape" && op.FindAttr("S") == kNoAttr;
  return is_random ? Random : nullptr;
}

// One for each output, or none.
absl::StatusOr<std::vector<ValueInfo>> FromExpansion(const Signature& signature,
                                                     absl::Span<const ValueInfo> inputs,
                                                     int64_t max_elements) {
  std::vector<TensorType> operands;
  std::vector<HostTensor> constants;
  for (const ValueInfo& input : inputs) {
    if (!IsStatic(input.shape)) return Probe(signature, inputs);
    if (!CheckType(operands.emplace_back(input.dtype, input.shape.sizes)).ok()) {
      return std::vector<ValueInfo>();
    }
  }
  for (int position : signature.constant_inputs) {
    const ValueInfo& input = inputs[position];
    if (!input.value || !input.is_constant()) return Probe(signature, inputs);
    constants.push_back(*input.value);
  }
  const absl::StatusOr<Expansion> expansion = Expand(signature, operands, constants);
  if (expansion.ok()) return Fold(*expansion, inputs, max_elements);
  if (absl::IsInvalidArgument(expansion.status())) return expansion.status();
  return std::vector<ValueInfo>();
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
  Call call{*signature.op, attrs, inputs, max_elements};
  for (DType dtype : signature.output_dtypes) call.outputs.push_back({dtype});
  const bool states_shapes =
      call.op.infer_shapes || std::ranges::any_of(call.op.outputs, [](const ArgDef& output) {
        return !output.shape.empty();
      });
  if (states_shapes) return InferShapes(signature, inputs);
  if (const Rule rule = binding.is_builtin ? RuleFor(call.op) : nullptr) {
    KEEN_RETURN_IF_ERROR(rule(call));
  } else if (binding.can_expand) {
    KEEN_ASSIGN_OR_RETURN(auto outputs, FromExpansion(signature, inputs, max_elements));
    if (!outputs.empty()) call.outputs = std::move(outputs);
    // All that an expansion can do with a resource or a variant is to pass it on.
    for (size_t i = 0; i < std::min(inputs.size(), call.outputs.size()); ++i) {
      if (call.outputs[i].dtype == inputs[i].dtype) call.outputs[i].contents = inputs[i].contents;
    }
  }
  return std::move(call.outputs);
}

}  // namespace keen::graph
