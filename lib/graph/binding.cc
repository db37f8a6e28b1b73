#include "lib/graph/binding.h"

#include <algorithm>

namespace keen::graph {
namespace {

const proto::AttrValue* Find(const OpDef& op, int attr, const AttrMap& attrs) {
  const auto found = attr == kNoAttr ? attrs.end() : attrs.find(op.attrs[attr].name);
  return found == attrs.end() ? nullptr : &found->second;
}

// Nothing if the attributes leave more than one length open, or do not fit the inputs.
std::vector<int> DeduceLengths(const OpDef& op, const AttrMap& attrs, int64_t input_count) {
  std::vector<int> lengths;
  for (const ArgDef& argument : op.inputs) {
    lengths.push_back(LengthOf(op, argument, attrs).value_or(-1));
    input_count -= std::max(lengths.back(), 0);
  }
  const auto open = std::ranges::count(lengths, -1);
  if (open == 1 && input_count >= 0) {
    *std::ranges::find(lengths, -1) = static_cast<int>(input_count);
  } else if (open != 0 || input_count != 0) {
    lengths.clear();
  }
  return lengths;
}

absl::Status InferFromArgument(const OpDef& op, const ArgDef& argument,
                               absl::Span<const DType> dtypes, AttrMap& attrs) {
  const auto lacks = [&](int attr) { return attr != kNoAttr && Find(op, attr, attrs) == nullptr; };
  if (lacks(argument.count_attr))
    attrs[op.attrs[argument.count_attr].name].set_i(std::ssize(dtypes));
  if (lacks(argument.type_list_attr)) {
    auto& list = *attrs[op.attrs[argument.type_list_attr].name].mutable_list();
    for (DType dtype : dtypes) list.add_type(static_cast<int>(dtype));
  }
  const auto* known = std::ranges::find_if(dtypes, IsValid);
  if (lacks(argument.type_attr) && known != dtypes.end()) {
    attrs[op.attrs[argument.type_attr].name].set_type(static_cast<int>(*known));
  }
  const std::optional<int> length = LengthOf(op, argument, attrs);
  if (!length || *length == dtypes.size()) return absl::OkStatus();
  return InvalidArgument(op.name, ": ", argument.name, " has ", dtypes.size(),
                         " tensors; expected ", *length);
}

std::vector<DType> WithExpectedDTypes(const OpDef& op, const AttrMap& attrs,
                                      absl::Span<const DType> given) {
  std::vector<DType> dtypes(given.begin(), given.end());
  size_t position = 0;
  for (const ArgDef& argument : op.inputs) {
    const proto::AttrValue* type = Find(op, argument.type_attr, attrs);
    const proto::AttrValue* list = Find(op, argument.type_list_attr, attrs);
    const int length = LengthOf(op, argument, attrs).value_or(0);
    for (int i = 0; i < length && position < dtypes.size(); ++i, ++position) {
      if (IsValid(dtypes[position])) continue;
      dtypes[position] = type != nullptr ? DType{type->type()} : argument.dtype;
      if (list != nullptr) dtypes[position] = DType{list->list().type(i)};
    }
  }
  return dtypes;
}

bool DecidesTypes(const OpDef& op, int attr) {
  const auto depends = [attr](const ArgDef& argument) {
    return argument.type_attr == attr || argument.count_attr == attr ||
           argument.type_list_attr == attr;
  };
  return std::ranges::any_of(op.inputs, depends) || std::ranges::any_of(op.outputs, depends);
}

// Checks tensors without decoding them: they may be a model's weights.
absl::StatusOr<AttrValue> StandInForTensors(const proto::AttrValue& message) {
  if (message.has_tensor()) {
    KEEN_RETURN_IF_ERROR(DeclaredType(message.tensor()).status());
    return HostTensor{};
  }
  for (const proto::TensorProto& tensor : message.list().tensor()) {
    KEEN_RETURN_IF_ERROR(DeclaredType(tensor).status());
  }
  return std::vector<HostTensor>(message.list().tensor_size());
}

}  // namespace

std::optional<int> LengthOf(const OpDef& op, const ArgDef& argument, const AttrMap& attrs) {
  if (!argument.is_list()) return 1;
  if (const auto* list = Find(op, argument.type_list_attr, attrs)) return list->list().type_size();
  const proto::AttrValue* count = Find(op, argument.count_attr, attrs);
  if (count == nullptr || count->i() < 0 || count->i() > kMaxArgumentCount) return std::nullopt;
  return static_cast<int>(count->i());
}

absl::Status InferAttrs(const OpDef& op, absl::Span<const DType> input_dtypes,
                        absl::Span<const int> argument_lengths, AttrMap& attrs) {
  std::vector<int> lengths(argument_lengths.begin(), argument_lengths.end());
  if (lengths.empty()) {
    lengths = DeduceLengths(op, attrs, std::ssize(input_dtypes));
  } else if (lengths.size() != op.inputs.size()) {
    return InvalidArgument(op.name, ": has ", lengths.size(), " input arguments; expected ",
                           op.inputs.size());
  }
  for (size_t i = 0; i < lengths.size(); ++i) {
    const auto dtypes = input_dtypes.subspan(0, lengths[i]);
    input_dtypes.remove_prefix(dtypes.size());
    KEEN_RETURN_IF_ERROR(InferFromArgument(op, op.inputs[i], dtypes, attrs));
  }
  return absl::OkStatus();
}

absl::Status AddDefaults(const OpDef& op, AttrMap& attrs) {
  for (const AttrDef& attr : op.attrs) {
    if (!TypeOf(attr.default_value) || attrs.contains(attr.name)) continue;
    KEEN_ASSIGN_OR_RETURN(attrs[attr.name], ToProto(attr.default_value));
  }
  return absl::OkStatus();
}

absl::StatusOr<Binding> BindNode(const OpDef& op, const AttrMap& attrs,
                                 absl::Span<const DType> input_dtypes) {
  Binding binding{.input_dtypes = WithExpectedDTypes(op, attrs, input_dtypes),
                  .can_expand = static_cast<bool>(op.expand)};
  std::optional<OpDef> relaxed;
  const auto relax = [&](int attr) -> AttrDef& {
    binding.can_expand = false;
    return (relaxed ? *relaxed : relaxed.emplace(op)).attrs[attr];
  };

  AttrValues values(op.attrs.size());
  for (int attr = 0; attr < values.size(); ++attr) {
    const proto::AttrValue* message = Find(op, attr, attrs);
    if (message == nullptr) continue;
    const bool has_tensors = TypeOf(*message).value_or(AttrType{}).kind == AttrKind::kTensor;
    binding.can_expand &= !has_tensors;
    absl::StatusOr<AttrValue> value =
        has_tensors ? StandInForTensors(*message) : FromProto(*message);
    if (value.ok()) {
      values[attr] = *std::move(value);
    } else if (absl::IsFailedPrecondition(value.status()) && !DecidesTypes(op, attr)) {
      binding.has_placeholders = true;
      relax(attr) = {.name = op.attrs[attr].name, .default_value = int64_t{0}};
    } else {
      return InvalidArgument(op.name, ": attribute ", op.attrs[attr].name, ": ",
                             value.status().message());
    }
  }

  absl::StatusOr<Signature> signature = Bind(relaxed ? *relaxed : op, values, binding.input_dtypes);
  if (absl::IsNotFound(signature.status()) && !op.attrs.empty()) {
    for (int attr = 0; attr < values.size(); ++attr) relax(attr).lacking_dtypes = {};
    signature = Bind(relaxed ? *relaxed : op, values, binding.input_dtypes);
  }
  if (!signature.ok()) return InvalidArgument(signature.status().message());
  binding.signature = *std::move(signature);
  binding.signature.op = &op;
  return binding;
}

}  // namespace keen::graph
