#include "lib/formats/serialization/attr_proto.h"

#include <algorithm>
#include <array>

namespace keen {
namespace {

using ListValue = proto::AttrValue::ListValue;

// Indexed by AttrKind.
std::array<int, 9> LengthsByKind(const ListValue& list) {
  return {list.s_size(),    list.i_size(),     list.f_size(),      list.b_size(),
          list.type_size(), list.shape_size(), list.tensor_size(), 0,
          list.func_size()};
}

// Reads one attribute, whose tensors share kMaxDecodedBytes.
class Decoder {
 public:
  absl::StatusOr<AttrValue> Read(const proto::AttrValue& message) {
    switch (message.value_case()) {
      case proto::AttrValue::kS:
        return AttrValue(message.s());
      case proto::AttrValue::kI:
        return AttrValue(message.i());
      case proto::AttrValue::kF:
        return AttrValue(message.f());
      case proto::AttrValue::kB:
        return AttrValue(message.b());
      case proto::AttrValue::kType:
        return AttrValue(DType{message.type()});
      case proto::AttrValue::kShape:
        return ReadOne(message.shape());
      case proto::AttrValue::kTensor:
        return ReadOne(message.tensor());
      case proto::AttrValue::kFunc:
        return ReadOne(message.func());
      case proto::AttrValue::kPlaceholder:
        return Error(absl::StatusCode::kFailedPrecondition, "the placeholder \"",
                     message.placeholder(), "\" has no value");
      default:
        return ReadList(message.list());
    }
  }

  absl::StatusOr<FunctionRef> Read(const proto::NameAttrList& message) {
    NamedAttrs function{.name = message.name()};
    for (const auto& [name, value] : message.attr()) {
      KEEN_ASSIGN_OR_RETURN(AttrValue decoded, Read(value));
      function.attrs.emplace_back(name, std::move(decoded));
    }
    std::ranges::sort(function.attrs, {}, &std::pair<std::string, AttrValue>::first);
    return std::make_shared<const NamedAttrs>(std::move(function));
  }

 private:
  static absl::StatusOr<PartialShape> Read(const proto::TensorShapeProto& message) {
    return FromProto(message);
  }

  absl::StatusOr<HostTensor> Read(const proto::TensorProto& message) {
    KEEN_ASSIGN_OR_RETURN(const size_t bytes, DecodedSize(message));
    decoded_bytes_ += bytes;
    if (decoded_bytes_ <= kMaxDecodedBytes) return FromProto(message);
    return Error(absl::StatusCode::kResourceExhausted, "its tensors take over 2 GB");
  }

  template <typename Message>
  absl::StatusOr<AttrValue> ReadOne(const Message& message) {
    KEEN_ASSIGN_OR_RETURN(auto value, Read(message));
    return AttrValue(std::move(value));
  }

  template <typename Element, typename Messages>
  absl::StatusOr<AttrValue> ReadEach(const Messages& messages) {
    std::vector<Element> values;
    for (const auto& message : messages) {
      KEEN_ASSIGN_OR_RETURN(values.emplace_back(), Read(message));
    }
    return AttrValue(std::move(values));
  }

  absl::StatusOr<AttrValue> ReadList(const ListValue& list) {
    if (std::ranges::count_if(LengthsByKind(list), [](int length) { return length != 0; }) > 1) {
      return InvalidArgument("a list has elements of several kinds");
    }
    if (!list.s().empty()) return std::vector<std::string>(list.s().begin(), list.s().end());
    if (!list.f().empty()) return std::vector<float>(list.f().begin(), list.f().end());
    if (!list.b().empty()) return std::vector<bool>(list.b().begin(), list.b().end());
    if (!list.shape().empty()) return ReadEach<PartialShape>(list.shape());
    if (!list.tensor().empty()) return ReadEach<HostTensor>(list.tensor());
    if (!list.func().empty()) return ReadEach<FunctionRef>(list.func());
    if (list.type().empty()) return Dims(list.i().begin(), list.i().end());
    std::vector<DType> dtypes;
    for (int number : list.type()) dtypes.push_back(DType{number});
    return dtypes;
  }

  size_t decoded_bytes_ = 0;
};

absl::Status Write(const PartialShape& shape, proto::TensorShapeProto& out) {
  out = ToProto(shape);
  return absl::OkStatus();
}

absl::Status Write(const HostTensor& tensor, proto::TensorProto& out) {
  KEEN_ASSIGN_OR_RETURN(out, ToProto(tensor));
  return absl::OkStatus();
}

absl::Status Write(const FunctionRef& function, proto::NameAttrList& out) {
  KEEN_ASSIGN_OR_RETURN(out, ToProto(*function));
  return absl::OkStatus();
}

template <typename Element, typename Message>
absl::Status WriteEach(const std::vector<Element>& values,
                       google::protobuf::RepeatedPtrField<Message>& out) {
  for (const Element& value : values) KEEN_RETURN_IF_ERROR(Write(value, *out.Add()));
  return absl::OkStatus();
}

template <typename T>
absl::Status WriteList(const T& values, ListValue& out) {
  using Element = T::value_type;
  if constexpr (std::is_same_v<Element, std::string>) {
    out.mutable_s()->Add(values.begin(), values.end());
  } else if constexpr (std::is_same_v<Element, int64_t>) {
    out.mutable_i()->Add(values.begin(), values.end());
  } else if constexpr (std::is_same_v<Element, float>) {
    out.mutable_f()->Add(values.begin(), values.end());
  } else if constexpr (std::is_same_v<Element, bool>) {
    out.mutable_b()->Add(values.begin(), values.end());
  } else if constexpr (std::is_same_v<Element, DType>) {
    for (DType dtype : values) out.add_type(static_cast<int>(dtype));
  } else if constexpr (std::is_same_v<Element, PartialShape>) {
    return WriteEach(values, *out.mutable_shape());
  } else if constexpr (std::is_same_v<Element, HostTensor>) {
    return WriteEach(values, *out.mutable_tensor());
  } else {
    return WriteEach(values, *out.mutable_func());
  }
  return absl::OkStatus();
}

template <typename T>
absl::Status WriteValue(const T& value, proto::AttrValue& out) {
  if constexpr (std::is_same_v<T, std::monostate>) {
    return InvalidArgument("it is not set");
  } else if constexpr (std::is_same_v<T, MalformedAttr>) {
    return InvalidArgument("it is malformed: ", value.reason);
  } else if constexpr (std::is_same_v<T, std::string>) {
    out.set_s(value);
  } else if constexpr (std::is_same_v<T, int64_t>) {
    out.set_i(value);
  } else if constexpr (std::is_same_v<T, float>) {
    out.set_f(value);
  } else if constexpr (std::is_same_v<T, bool>) {
    out.set_b(value);
  } else if constexpr (std::is_same_v<T, DType>) {
    out.set_type(static_cast<int>(value));
  } else if constexpr (std::is_same_v<T, PartialShape>) {
    return Write(value, *out.mutable_shape());
  } else if constexpr (std::is_same_v<T, HostTensor>) {
    return Write(value, *out.mutable_tensor());
  } else if constexpr (std::is_same_v<T, FunctionRef>) {
    return Write(value, *out.mutable_func());
  } else {
    return WriteList(value, *out.mutable_list());
  }
  return absl::OkStatus();
}

absl::Status Put(const std::string& name, const AttrValue& value, AttrMap& attrs) {
  absl::StatusOr<proto::AttrValue> message = ToProto(value);
  if (!message.ok()) return WithContext("attribute " + name, message.status());
  attrs[name] = *std::move(message);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<AttrValue> FromProto(const proto::AttrValue& message) {
  return Decoder().Read(message);
}

absl::StatusOr<NamedAttrs> FromProto(const proto::NameAttrList& message) {
  KEEN_ASSIGN_OR_RETURN(const FunctionRef function, Decoder().Read(message));
  return *function;
}

absl::StatusOr<proto::AttrValue> ToProto(const AttrValue& value) {
  proto::AttrValue message;
  KEEN_RETURN_IF_ERROR(
      std::visit([&](const auto& held) { return WriteValue(held, message); }, value));
  return message;
}

absl::StatusOr<proto::NameAttrList> ToProto(const NamedAttrs& function) {
  proto::NameAttrList message;
  if (!function.name.empty()) message.set_name(function.name);
  for (const auto& [name, value] : function.attrs) {
    KEEN_RETURN_IF_ERROR(Put(name, value, *message.mutable_attr()));
  }
  return message;
}

absl::StatusOr<AttrValues> FromProto(const OpDef& op, const AttrMap& attrs) {
  AttrValues values(op.attrs.size());
  for (size_t i = 0; i < values.size(); ++i) {
    const auto found = attrs.find(op.attrs[i].name);
    if (found == attrs.end()) continue;
    absl::StatusOr<AttrValue> value = FromProto(found->second);
    if (!value.ok()) {
      return WithContext(absl::StrCat(op.name, ": attribute ", found->first), value.status());
    }
    values[i] = *std::move(value);
  }
  return values;
}

absl::StatusOr<AttrMap> ToProto(const OpDef& op, const AttrValues& values) {
  AttrMap attrs;
  for (size_t i = 0; i < values.size(); ++i) {
    if (std::holds_alternative<std::monostate>(values[i])) continue;
    KEEN_RETURN_IF_ERROR(WithContext(op.name, Put(op.attrs[i].name, values[i], attrs)));
  }
  return attrs;
}

std::optional<AttrType> TypeOf(const proto::AttrValue& message) {
  switch (message.value_case()) {
    case proto::AttrValue::VALUE_NOT_SET:
    case proto::AttrValue::kList: {
      const auto lengths = LengthsByKind(message.list());
      const auto* longest = std::ranges::max_element(lengths);
      if (*longest == 0) return std::nullopt;
      return AttrType{static_cast<AttrKind>(longest - lengths.begin()), true};
    }
    default:  // The other fields are numbered in the order of AttrKind.
      return AttrType{static_cast<AttrKind>(message.value_case() - proto::AttrValue::kS)};
  }
}

}  // namespace keen
