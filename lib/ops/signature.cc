#include "lib/ops/signature.h"

#include <algorithm>

#include "absl/strings/str_join.h"
#include "lib/ops/named_attrs.h"
#include "lib/support/status.h"

namespace keen {
namespace {

// The one `T`, or the list of them, that `value` holds. Empty if it holds something else.
template <typename T>
absl::Span<const T> ElementsOf(const AttrValue& value) {
  if (const auto* one = std::get_if<T>(&value)) return {one, 1};
  if (const auto* list = std::get_if<std::vector<T>>(&value)) return *list;
  return {};
}

const AttrValue& GivenOrDefault(const OpDef& op, const AttrValues& attrs, int attr) {
  return attr < attrs.size() && IsSet(attrs[attr]) ? attrs[attr] : op.attrs[attr].default_value;
}

// Whether the op has kernels for only some dtypes, and the attribute that picks one is missing.
bool CannotPickKernel(const OpDef& op, const AttrValues& attrs) {
  const auto def = std::ranges::find(op.attrs, AttrKind::kType, &AttrDef::kind);
  return def != op.attrs.end() && def->allowed_dtypes - def->lacking_dtypes != DTypeSet::All() &&
         !IsSet(GivenOrDefault(op, attrs, def - op.attrs.begin()));
}

// libtensorflow's code depends on which step misses the attribute first: picking a kernel, typing
// the arguments, or validating the rest. Only the second gives NOT_FOUND.
absl::Status MissingAttr(const OpDef& op, const AttrValues& attrs, int attr) {
  const auto depends = [attr](const ArgDef& argument) {
    return argument.type_attr == attr || argument.count_attr == attr ||
           argument.type_list_attr == attr;
  };
  const bool is_not_found =
      !CannotPickKernel(op, attrs) &&
      (std::ranges::any_of(op.inputs, depends) || std::ranges::any_of(op.outputs, depends));
  const auto list = std::ranges::find(op.inputs, attr, &ArgDef::count_attr);
  return Error(is_not_found ? absl::StatusCode::kNotFound : absl::StatusCode::kInvalidArgument,
               "attribute ", op.attrs[attr].name, " is not set and has no default",
               list == op.inputs.end() ? "" : "; add the input " + list->name + " as a list");
}

std::string InputName(size_t position, const ArgDef& argument) {
  return absl::StrCat("input ", position, " (", argument.name, ")");
}

// What a message calls the attribute. Callers seldom set a type attribute themselves, so it goes by
// the name of the input that has its dtype.
std::string Subject(const OpDef& op, int attr, const AttrValue& value,
                    absl::Span<const DType> input_dtypes) {
  const DType* dtype = std::get_if<DType>(&value);
  for (size_t i = 0; dtype != nullptr && i < std::min(op.inputs.size(), input_dtypes.size()); ++i) {
    if (op.inputs[i].type_attr == attr && input_dtypes[i] == *dtype)
      return InputName(i, op.inputs[i]);
    if (op.inputs[i].is_list()) break;
  }
  return "attribute " + op.attrs[attr].name;
}

// The messages continue the attribute's Subject.
absl::Status CheckAttr(const AttrDef& def, const AttrValue& value) {
  if (const auto* malformed = std::get_if<MalformedAttr>(&value)) {
    return InvalidArgument("is malformed: ", malformed->reason);
  }
  const AttrType expected{def.kind, def.is_list};
  if (const AttrType actual = TypeOf(value).value_or(expected); actual != expected) {
    return InvalidArgument("is of type ", ToString(actual), "; expected ", ToString(expected));
  }
  for (DType dtype : ElementsOf<DType>(value)) {
    if (def.allowed_dtypes.Contains(dtype)) continue;
    if (def.allowed_dtypes == DTypeSet::All()) return InvalidArgument("is ", Name(dtype));
    return InvalidArgument("is ", Name(dtype), "; expected one of ",
                           (def.allowed_dtypes - def.lacking_dtypes).ToString());
  }
  const std::vector<std::string>& choices = def.allowed_strings;
  for (const std::string& text : ElementsOf<std::string>(value)) {
    if (choices.empty() || std::ranges::find(choices, text) != choices.end()) continue;
    return InvalidArgument("is \"", text, "\"; expected one of ", absl::StrJoin(choices, ", "));
  }
  if (!def.minimum) return absl::OkStatus();
  const int64_t amount = def.is_list ? ListLength(value).value_or(0) : std::get<int64_t>(value);
  if (amount >= *def.minimum) return absl::OkStatus();
  return InvalidArgument(def.is_list ? "has length " : "is ", amount, "; expected at least ",
                         *def.minimum);
}

// The checked value of an attribute: the one given, or its default.
absl::StatusOr<AttrValue> ResolveAttr(const OpDef& op, const AttrValues& attrs, int attr,
                                      absl::Span<const DType> input_dtypes = {}) {
  const AttrDef& def = op.attrs[attr];
  AttrValue value = GivenOrDefault(op, attrs, attr);
  if (!IsSet(value)) return MissingAttr(op, attrs, attr);
  if (def.is_list && ListLength(value) == 0) value = EmptyList(def.kind);
  if (const absl::Status status = CheckAttr(def, value); !status.ok()) {
    return InvalidArgument(Subject(op, attr, value, input_dtypes), " ", status.message());
  }
  return value;
}

absl::StatusOr<int> LengthOf(const OpDef& op, const ArgDef& argument, const AttrValues& attrs) {
  if (!argument.is_list()) return 1;
  const bool is_counted = argument.count_attr != kNoAttr;
  const int attr = is_counted ? argument.count_attr : argument.type_list_attr;
  KEEN_ASSIGN_OR_RETURN(const AttrValue value, ResolveAttr(op, attrs, attr));
  const int64_t length = is_counted ? std::get<int64_t>(value) : ListLength(value).value_or(0);
  if (length >= 0 && length <= kMaxArgumentCount) return static_cast<int>(length);
  return InvalidArgument(argument.name, " has ", length, " tensors; expected 0 to ",
                         kMaxArgumentCount);
}

// Appends the dtype of each tensor that `argument` stands for.
absl::Status AppendDTypes(const Signature& signature, const ArgDef& argument,
                          std::vector<DType>& dtypes) {
  const AttrValues& attrs = signature.attrs;
  KEEN_ASSIGN_OR_RETURN(const int length, LengthOf(*signature.op, argument, attrs));
  if (dtypes.size() + length > kMaxArgumentCount) {
    return InvalidArgument("more than ", kMaxArgumentCount, " tensors in one call");
  }
  if (argument.type_list_attr != kNoAttr) {
    const auto list = ElementsOf<DType>(attrs[argument.type_list_attr]);
    dtypes.insert(dtypes.end(), list.begin(), list.end());
  } else {
    const bool is_fixed = argument.type_attr == kNoAttr;
    dtypes.insert(dtypes.end(), length,
                  is_fixed ? argument.dtype : std::get<DType>(attrs[argument.type_attr]));
  }
  return absl::OkStatus();
}

// If an input before `position` must have the same dtype, this is the end of a message that says
// so.
std::string EarlierPeer(const Signature& signature, const ArgDef& argument, int position) {
  const std::vector<ArgDef>& arguments = signature.op->inputs;
  const std::vector<int>& starts = signature.input_starts;
  for (size_t i = 0; argument.type_attr != kNoAttr && starts[i] < position; ++i) {
    if (arguments[i].type_attr == argument.type_attr && starts[i] < starts[i + 1])
      return absl::StrCat(" like ", InputName(starts[i], arguments[i]), ", so cast one of them");
  }
  return "";
}

absl::Status BindInputs(Signature& signature, absl::Span<const DType> actual) {
  const std::vector<ArgDef>& arguments = signature.op->inputs;
  std::vector<int>& starts = signature.input_starts;
  std::vector<DType> expected;
  starts = {0};
  for (const ArgDef& argument : arguments) {
    KEEN_RETURN_IF_ERROR(AppendDTypes(signature, argument, expected));
    starts.push_back(static_cast<int>(expected.size()));
  }
  if (actual.size() != expected.size()) {
    return InvalidArgument("has ", actual.size(), " inputs; expected ", expected.size());
  }
  for (size_t argument = 0; argument < arguments.size(); ++argument) {
    for (int i = starts[argument]; i < starts[argument + 1]; ++i) {
      if (actual[i] != expected[i]) {
        return InvalidArgument(InputName(i, arguments[argument]), " is ", Name(actual[i]),
                               "; expected ", Name(expected[i]),
                               EarlierPeer(signature, arguments[argument], i));
      }
      if (arguments[argument].is_constant) signature.constant_inputs.push_back(i);
    }
  }
  return absl::OkStatus();
}

absl::Status CheckComputable(const OpDef& op, int attr, const AttrValue& value,
                             absl::Span<const DType> input_dtypes) {
  const AttrDef& def = op.attrs[attr];
  for (DType dtype : ElementsOf<DType>(value)) {
    if (!def.lacking_dtypes.Contains(dtype)) continue;
    return Error(absl::StatusCode::kNotFound, Subject(op, attr, value, input_dtypes), " is ",
                 Name(dtype), ", for which there is no kernel; expected one of ",
                 (def.allowed_dtypes - def.lacking_dtypes).ToString());
  }
  return absl::OkStatus();
}

absl::Status Fill(Signature& signature, const AttrValues& attrs,
                  absl::Span<const DType> input_dtypes) {
  const OpDef& op = *signature.op;
  for (int attr = 0; attr < op.attrs.size(); ++attr) {
    KEEN_ASSIGN_OR_RETURN(signature.attrs.emplace_back(),
                          ResolveAttr(op, attrs, attr, input_dtypes));
  }
  KEEN_RETURN_IF_ERROR(BindInputs(signature, input_dtypes));
  for (const ArgDef& argument : op.outputs) {
    KEEN_RETURN_IF_ERROR(AppendDTypes(signature, argument, signature.output_dtypes));
  }
  for (int attr = 0; attr < op.attrs.size(); ++attr) {
    KEEN_RETURN_IF_ERROR(CheckComputable(op, attr, signature.attrs[attr], input_dtypes));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Signature> Bind(const OpDef& op, const AttrValues& attrs,
                               absl::Span<const DType> input_dtypes) {
  Signature signature{.op = &op};
  KEEN_RETURN_IF_ERROR(WithContext(op.name, Fill(signature, attrs, input_dtypes)));
  return signature;
}

absl::StatusOr<int> ArgumentLength(const OpDef& op, const ArgDef& argument,
                                   const AttrValues& attrs) {
  const absl::StatusOr<int> length = LengthOf(op, argument, attrs);
  KEEN_RETURN_IF_ERROR(WithContext(op.name, length.status()));
  return *length;
}

}  // namespace keen
