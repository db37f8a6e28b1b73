#include "lib/formats/serialization/tensor_proto.h"

#include <algorithm>

#include "google/protobuf/io/coded_stream.h"
#include "lib/support/string_elements.h"

namespace keen {
namespace {

absl::Status CheckHasBytes(DType dtype) {
  if (ByteWidth(dtype) != 0) return absl::OkStatus();
  return Error(absl::StatusCode::kUnimplemented, "a TensorProto of dtype ", Name(dtype),
               " is not supported");
}

// An element is `kParts` values of the list.
template <typename Stored, int kParts = 1, typename List>
void FillFromList(const List& list, const HostTensor& tensor) {
  const int64_t count = tensor.type.element_count() * kParts;
  const int64_t given = std::min<int64_t>(count, list.size() / kParts * kParts);
  auto* out = tensor.data<Stored>();
  for (int64_t i = 0; i < given; ++i) out[i] = static_cast<Stored>(list[i]);
  if (given == 0) {
    std::fill_n(out, count, Stored{});
    return;
  }
  for (int64_t i = given; i < count; ++i) out[i] = out[i - kParts];
}

void FillStrings(const proto::TensorProto& message, const HostTensor& tensor) {
  if (message.string_val().empty()) return;
  const int64_t last = message.string_val_size() - 1;
  for (int64_t i = 0, count = tensor.type.element_count(); i < count; ++i) {
    SetString(tensor, i, message.string_val(static_cast<int>(std::min(i, last))));
  }
}

void FillFromLists(const proto::TensorProto& message, const HostTensor& tensor) {
  switch (tensor.type.dtype) {
    case DType::kF32:
      return FillFromList<float>(message.float_val(), tensor);
    case DType::kF64:
      return FillFromList<double>(message.double_val(), tensor);
    case DType::kC64:
      return FillFromList<float, 2>(message.scomplex_val(), tensor);
    case DType::kC128:
      return FillFromList<double, 2>(message.dcomplex_val(), tensor);
    case DType::kF16:
    case DType::kBF16:
      return FillFromList<uint16_t>(message.half_val(), tensor);
    case DType::kI64:
      return FillFromList<int64_t>(message.int64_val(), tensor);
    case DType::kU32:
      return FillFromList<uint32_t>(message.uint32_val(), tensor);
    case DType::kU64:
      return FillFromList<uint64_t>(message.uint64_val(), tensor);
    case DType::kBool:
      return FillFromList<uint8_t>(message.bool_val(), tensor);
    case DType::kString:
      return FillStrings(message, tensor);
    case DType::kI32:
    case DType::kQI32:
      return FillFromList<int32_t>(message.int_val(), tensor);
    case DType::kI16:
    case DType::kU16:
    case DType::kQI16:
    case DType::kQU16:
      return FillFromList<uint16_t>(message.int_val(), tensor);
    case DType::kF8E5M2:
    case DType::kF8E4M3FN:
    case DType::kF8E4M3FNUZ:
    case DType::kF8E4M3B11FNUZ:
    case DType::kF8E5M2FNUZ:
      return FillFromList<uint8_t>(message.float8_val(), tensor);
    default:
      return FillFromList<uint8_t>(message.int_val(), tensor);
  }
}

// The lengths come first, as varints, and then the characters.
absl::Status FillStringsFromContent(absl::string_view content, const HostTensor& tensor) {
  const auto damaged = [&] {
    return InvalidArgument("tensor_content does not hold the strings of ", ToString(tensor.type));
  };
  google::protobuf::io::CodedInputStream stream(reinterpret_cast<const uint8_t*>(content.data()),
                                                static_cast<int>(content.size()));
  std::vector<uint32_t> lengths;
  for (int64_t i = 0, count = tensor.type.element_count(); i < count; ++i) {
    if (!stream.ReadVarint32(&lengths.emplace_back())) return damaged();
  }
  content.remove_prefix(stream.CurrentPosition());
  for (int64_t i = 0; uint32_t length : lengths) {
    if (length > content.size()) return damaged();
    SetString(tensor, i++, content.substr(0, length));
    content.remove_prefix(length);
  }
  return content.empty() ? absl::OkStatus() : damaged();
}

}  // namespace

absl::StatusOr<PartialShape> FromProto(const proto::TensorShapeProto& message) {
  if (message.unknown_rank()) {
    if (message.dim().empty()) return PartialShape{};
    return InvalidArgument("a shape of unknown rank has ", message.dim_size(), " sizes");
  }
  if (message.dim_size() > kMaxRank) {
    return InvalidArgument("rank ", message.dim_size(), " is above the limit of ", kMaxRank);
  }
  PartialShape shape{.has_rank = true};
  for (const auto& dim : message.dim()) {
    if (dim.size() < -1) return InvalidArgument("a size is ", dim.size(), "; expected -1 or more");
    shape.sizes.push_back(dim.size());
  }
  return shape;
}

proto::TensorShapeProto ToProto(const PartialShape& shape) {
  proto::TensorShapeProto message;
  message.set_unknown_rank(!shape.has_rank);
  for (int64_t size : shape.sizes) message.add_dim()->set_size(size);
  return message;
}

absl::StatusOr<TensorType> DeclaredType(const proto::TensorProto& message) {
  KEEN_ASSIGN_OR_RETURN(PartialShape shape, FromProto(message.tensor_shape()));
  if (!shape.has_rank) return InvalidArgument("a TensorProto has a shape of unknown rank");
  TensorType type{DType{message.dtype()}, std::move(shape.sizes)};
  KEEN_RETURN_IF_ERROR(CheckType(type));
  const size_t given = message.tensor_content().size();
  if (given != 0 && type.dtype != DType::kString && given != type.byte_size()) {
    return InvalidArgument("tensor_content has ", given, " bytes; ", ToString(type), " takes ",
                           type.byte_size());
  }
  return type;
}

absl::StatusOr<size_t> DecodedSize(const proto::TensorProto& message) {
  KEEN_ASSIGN_OR_RETURN(const TensorType type, DeclaredType(message));
  size_t bytes = type.byte_size();
  const int given = message.string_val_size();
  if (bytes <= kMaxDecodedBytes && type.dtype == DType::kString && given != 0 &&
      type.element_count() > given) {
    bytes += (type.element_count() - given) * message.string_val(given - 1).size();
  }
  if (bytes <= kMaxDecodedBytes) return bytes;
  return Error(absl::StatusCode::kResourceExhausted, "a TensorProto of ", ToString(type), " takes ",
               bytes, " bytes; the limit is 2 GB");
}

absl::StatusOr<HostTensor> FromProto(const proto::TensorProto& message) {
  KEEN_RETURN_IF_ERROR(DecodedSize(message).status());
  KEEN_ASSIGN_OR_RETURN(TensorType type, DeclaredType(message));
  KEEN_RETURN_IF_ERROR(CheckHasBytes(type.dtype));
  KEEN_ASSIGN_OR_RETURN(HostTensor tensor, HostTensor::Allocate(std::move(type)));
  const std::string& content = message.tensor_content();
  if (content.empty()) {
    FillFromLists(message, tensor);
  } else if (tensor.type.dtype == DType::kString) {
    KEEN_RETURN_IF_ERROR(FillStringsFromContent(content, tensor));
  } else if (tensor.type.dtype == DType::kBool) {
    std::ranges::transform(content, tensor.data<bool>(), [](char byte) { return byte != 0; });
  } else {
    content.copy(tensor.data(), content.size());
  }
  if (tensor.type.dtype != DType::kString) tensor.buffer->AllowRelease();
  return tensor;
}

absl::StatusOr<proto::TensorProto> ToProto(const HostTensor& tensor) {
  KEEN_RETURN_IF_ERROR(CheckHasBytes(tensor.type.dtype));
  proto::TensorProto message;
  message.set_dtype(static_cast<int>(tensor.type.dtype));
  *message.mutable_tensor_shape() = ToProto(PartialShape{true, tensor.type.shape});
  if (tensor.type.dtype == DType::kString) {
    for (int64_t i = 0, count = tensor.type.element_count(); i < count; ++i) {
      const absl::string_view text = StringAt(tensor, i);
      message.add_string_val(text.data(), text.size());
    }
  } else if (tensor.type.byte_size() != 0) {
    message.set_tensor_content(tensor.data(), tensor.type.byte_size());
  }
  return message;
}

}  // namespace keen
