#include "lib/distributed/cluster/net/wire_tensor.h"

#include <algorithm>
#include <cstring>

#include "lib/support/string_elements.h"

namespace keen::cluster {
namespace {

constexpr size_t kChunkBytes = size_t{1} << 20;
constexpr size_t kLengthBytes = sizeof(uint64_t);

absl::StatusOr<HostTensor> AllocateBytes(uint64_t size) {
  return HostTensor::Allocate({DType::kU8, {static_cast<int64_t>(size)}});
}

absl::StatusOr<HostTensor> PackStrings(const HostTensor& strings) {
  const int64_t count = strings.type.element_count();
  size_t size = count * kLengthBytes;
  for (int64_t i = 0; i < count; ++i) size += StringAt(strings, i).size();
  KEEN_ASSIGN_OR_RETURN(HostTensor packed, AllocateBytes(size));
  char* end = packed.data();
  for (int64_t i = 0; i < count; ++i) {
    const absl::string_view text = StringAt(strings, i);
    const uint64_t length = text.size();
    std::memcpy(end, &length, kLengthBytes);
    end = std::ranges::copy(text, end + kLengthBytes).out;
  }
  return packed;
}

absl::StatusOr<HostTensor> UnpackStrings(const TensorType& type, const HostTensor& packed) {
  absl::string_view rest(packed.data(), packed.type.byte_size());
  const auto malformed = [&] {
    return InvalidArgument(packed.type.byte_size(), " bytes do not make a ", ToString(type));
  };
  if (type.element_count() > rest.size() / kLengthBytes) return malformed();
  KEEN_ASSIGN_OR_RETURN(HostTensor strings, HostTensor::Allocate(type));
  for (int64_t i = 0; i < type.element_count(); ++i) {
    uint64_t length = 0;
    if (rest.size() < kLengthBytes) return malformed();
    std::memcpy(&length, rest.data(), kLengthBytes);
    if (length > rest.size() - kLengthBytes) return malformed();
    SetString(strings, i, rest.substr(kLengthBytes, length));
    rest.remove_prefix(kLengthBytes + length);
  }
  if (!rest.empty()) return malformed();
  return strings;
}

// Where the bytes go: the tensor itself, or what its strings are packed in.
absl::StatusOr<HostTensor> AllocateFor(const proto::WireTensor& wire, uint64_t size) {
  KEEN_ASSIGN_OR_RETURN(TensorType type, ReadType(wire));
  KEEN_RETURN_IF_ERROR(CheckCanTravel(type.dtype));
  if (type.dtype == DType::kString) return AllocateBytes(size);
  if (size == type.byte_size()) return HostTensor::Allocate(std::move(type));
  return InvalidArgument(size, " bytes do not make a ", ToString(type));
}

absl::StatusOr<HostTensor> Finish(const proto::WireTensor& wire, absl::StatusOr<HostTensor> bytes) {
  if (!bytes.ok() || DType{wire.dtype()} != DType::kString) return bytes;
  KEEN_ASSIGN_OR_RETURN(const TensorType type, ReadType(wire));
  return UnpackStrings(type, *bytes);
}

}  // namespace

absl::Status CheckCanTravel(DType dtype) {
  if (ByteWidth(dtype) != 0) return absl::OkStatus();
  return InvalidArgument("a ", Name(dtype), " cannot leave its task");
}

void WriteType(const TensorType& type, proto::WireTensor& wire) {
  wire.set_dtype(static_cast<int>(type.dtype));
  wire.mutable_shape()->Assign(type.shape.begin(), type.shape.end());
}

absl::StatusOr<TensorType> ReadType(const proto::WireTensor& wire) {
  TensorType type{DType{wire.dtype()}, Dims(wire.shape().begin(), wire.shape().end())};
  KEEN_RETURN_IF_ERROR(CheckType(type));
  return type;
}

absl::Status Attachments::Add(const HostTensor& value, proto::WireTensor& wire) {
  KEEN_RETURN_IF_ERROR(CheckCanTravel(value.type.dtype));
  KEEN_ASSIGN_OR_RETURN(HostTensor bytes,
                        value.type.dtype == DType::kString ? PackStrings(value) : value);
  WriteType(value.type, wire);
  const size_t size = bytes.type.byte_size();
  if (size > kMaxInlineBytes) {
    wire.set_following_bytes(size);
    contents_.push_back(std::move(bytes));
  } else if (size != 0) {
    wire.set_contents(bytes.data(), size);
  }
  return absl::OkStatus();
}

absl::Status Attachments::SendAfter(const google::protobuf::MessageLite& message, Stream& stream) {
  const std::vector<HostTensor> contents = std::exchange(contents_, {});
  KEEN_RETURN_IF_ERROR(stream.Send(message));
  for (const HostTensor& value : contents) {
    const absl::string_view bytes(value.data(), value.type.byte_size());
    for (size_t done = 0; done < bytes.size(); done += kChunkBytes)
      KEEN_RETURN_IF_ERROR(stream.SendChunk(bytes.substr(done, kChunkBytes)));
  }
  return absl::OkStatus();
}

absl::StatusOr<absl::StatusOr<HostTensor>> ReceiveTensor(const proto::WireTensor& wire,
                                                         Stream& stream) {
  const uint64_t following = wire.following_bytes();
  absl::StatusOr<HostTensor> bytes =
      AllocateFor(wire, following != 0 ? following : wire.contents().size());
  if (bytes.ok() && following == 0) std::ranges::copy(wire.contents(), bytes->data());
  for (uint64_t done = 0; done < following;) {
    KEEN_ASSIGN_OR_RETURN(
        const size_t size,
        stream.ReceiveChunk(bytes.ok() ? bytes->data() + done : nullptr, following - done));
    done += size;
  }
  return absl::StatusOr<absl::StatusOr<HostTensor>>(absl::in_place, Finish(wire, std::move(bytes)));
}

}  // namespace keen::cluster
