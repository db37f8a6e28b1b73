#include "lib/formats/serialization/op_def_proto.h"

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "lib/formats/serialization/attr_proto.h"

namespace keen {
namespace {

using ArgMessages = google::protobuf::RepeatedPtrField<proto::OpDef::ArgDef>;

absl::StatusOr<AttrType> ParseAttrType(absl::string_view text) {
  for (int kind = 0; kind <= static_cast<int>(AttrKind::kFunction); ++kind) {
    for (bool is_list : {false, true}) {
      const AttrType type{static_cast<AttrKind>(kind), is_list};
      if (type.kind != AttrKind::kPlaceholder && ToString(type) == text) return type;
    }
  }
  return InvalidArgument("\"", text, "\" is not a type of attribute");
}

absl::StatusOr<AttrDef> ReadAttr(const proto::OpDef::AttrDef& message) {
  KEEN_ASSIGN_OR_RETURN(const AttrType type, ParseAttrType(message.type()));
  AttrDef attr{message.name(), type.kind, type.is_list};
  if (message.has_default_value()) {
    const std::optional<AttrType> given = TypeOf(message.default_value());
    if (given ? *given != type : !type.is_list) {
      return InvalidArgument("the default is not of type ", ToString(type));
    }
    KEEN_ASSIGN_OR_RETURN(attr.default_value, FromProto(message.default_value()));
    if (!given) attr.default_value = EmptyList(type.kind);
  }
  if (message.has_minimum()) {
    if (!type.is_list && type.kind != AttrKind::kInt) {
      return InvalidArgument("a ", ToString(type), " cannot have a minimum");
    }
    attr.minimum = message.minimum();
  }
  const proto::AttrValue::ListValue& allowed = message.allowed_values().list();
  attr.allowed_strings.assign(allowed.s().begin(), allowed.s().end());
  if (!allowed.type().empty()) attr.allowed_dtypes = {};
  for (int number : allowed.type()) {
    if (IsValid(DType{number})) attr.allowed_dtypes = attr.allowed_dtypes | DType{number};
  }
  return attr;
}

class OpDefReader {
 public:
  absl::StatusOr<OpDef> Read(const proto::OpDef& message) && {
    op_.name = message.name();
    op_.is_stateful = message.is_stateful();
    for (const proto::OpDef::AttrDef& attr : message.attr()) {
      if (!attr_by_name_.emplace(attr.name(), op_.attrs.size()).second) {
        return InvalidArgument("two attributes are called \"", attr.name(), "\"");
      }
      absl::StatusOr<AttrDef> def = ReadAttr(attr);
      if (!def.ok())
        return InvalidArgument("attribute ", attr.name(), ": ", def.status().message());
      op_.attrs.push_back(*std::move(def));
    }
    KEEN_RETURN_IF_ERROR(ReadArguments(message.input_arg(), op_.inputs));
    KEEN_RETURN_IF_ERROR(ReadArguments(message.output_arg(), op_.outputs));
    return std::move(op_);
  }

 private:
  absl::Status Resolve(const std::string& name, AttrType type, int& index) const {
    if (name.empty()) return absl::OkStatus();
    const auto found = attr_by_name_.find(name);
    if (found != attr_by_name_.end()) {
      index = found->second;
      if (AttrType{op_.attrs[index].kind, op_.attrs[index].is_list} == type) {
        return absl::OkStatus();
      }
    }
    return InvalidArgument("there is no attribute \"", name, "\" of type ", ToString(type));
  }

  absl::Status ReadArgument(const proto::OpDef::ArgDef& message, ArgDef& argument) const {
    argument.name = message.name();
    KEEN_RETURN_IF_ERROR(Resolve(message.type_attr(), {AttrKind::kType}, argument.type_attr));
    KEEN_RETURN_IF_ERROR(Resolve(message.number_attr(), {AttrKind::kInt}, argument.count_attr));
    KEEN_RETURN_IF_ERROR(
        Resolve(message.type_list_attr(), {AttrKind::kType, true}, argument.type_list_attr));
    if (argument.type_list_attr != kNoAttr) {
      if (argument.count_attr == kNoAttr && argument.type_attr == kNoAttr) return absl::OkStatus();
      return InvalidArgument("a list of types excludes a type and a count");
    }
    if (argument.type_attr != kNoAttr) return absl::OkStatus();
    argument.dtype = DType{message.type()};
    if (IsValid(argument.dtype)) return absl::OkStatus();
    return InvalidArgument("an argument cannot be of ", Name(argument.dtype));
  }

  absl::Status ReadArguments(const ArgMessages& messages, std::vector<ArgDef>& arguments) const {
    absl::flat_hash_set<absl::string_view> names;
    for (const proto::OpDef::ArgDef& message : messages) {
      if (!names.insert(message.name()).second) {
        return InvalidArgument("two arguments are called \"", message.name(), "\"");
      }
      KEEN_RETURN_IF_ERROR(WithContext("argument " + message.name(),
                                       ReadArgument(message, arguments.emplace_back())));
    }
    return absl::OkStatus();
  }

  OpDef op_;
  absl::flat_hash_map<absl::string_view, int> attr_by_name_;
};

void WriteArguments(const OpDef& op, const std::vector<ArgDef>& arguments, ArgMessages& messages) {
  const auto name_of = [&](int attr) { return attr == kNoAttr ? "" : op.attrs[attr].name; };
  for (const ArgDef& argument : arguments) {
    proto::OpDef::ArgDef& message = *messages.Add();
    message.set_name(argument.name);
    message.set_type(static_cast<int>(argument.dtype));
    message.set_type_attr(name_of(argument.type_attr));
    message.set_number_attr(name_of(argument.count_attr));
    message.set_type_list_attr(name_of(argument.type_list_attr));
  }
}

absl::Status WriteAttr(const AttrDef& attr, proto::OpDef::AttrDef& message) {
  message.set_name(attr.name);
  message.set_type(ToString(AttrType{attr.kind, attr.is_list}));
  if (TypeOf(attr.default_value)) {
    KEEN_ASSIGN_OR_RETURN(*message.mutable_default_value(), ToProto(attr.default_value));
  }
  message.set_has_minimum(attr.minimum.has_value());
  message.set_minimum(attr.minimum.value_or(0));
  const auto allowed = [&] { return message.mutable_allowed_values()->mutable_list(); };
  for (const std::string& choice : attr.allowed_strings) allowed()->add_s(choice);
  if (attr.allowed_dtypes == DTypeSet::All()) return absl::OkStatus();
  for (int number = 0; number < kDTypeCount; ++number) {
    if (attr.allowed_dtypes.Contains(DType{number})) allowed()->add_type(number);
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<OpDef> FromProto(const proto::OpDef& message) {
  absl::StatusOr<OpDef> op = OpDefReader().Read(message);
  KEEN_RETURN_IF_ERROR(WithContext(message.name(), op.status()));
  return op;
}

absl::StatusOr<proto::OpDef> ToProto(const OpDef& op) {
  proto::OpDef message;
  message.set_name(op.name);
  message.set_is_stateful(op.is_stateful);
  WriteArguments(op, op.inputs, *message.mutable_input_arg());
  WriteArguments(op, op.outputs, *message.mutable_output_arg());
  for (const AttrDef& attr : op.attrs) KEEN_RETURN_IF_ERROR(WriteAttr(attr, *message.add_attr()));
  return message;
}

}  // namespace keen
