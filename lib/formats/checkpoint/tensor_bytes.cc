#include "lib/formats/checkpoint/tensor_bytes.h"

#include "absl/strings/strip.h"
#include "lib/formats/checkpoint/index.h"
#include "lib/formats/serialization/tensor_proto.h"
#include "lib/formats/serialization/varint.h"
#include "lib/support/crc32c.h"
#include "lib/support/string_elements.h"

namespace keen::checkpoint {
namespace {

absl::Status CheckDType(DType dtype) {
  if (ByteWidth(dtype) != 0) return absl::OkStatus();
  return Error(absl::StatusCode::kUnimplemented, "is a ", Name(dtype),
               "; expected numbers or strings");
}

// Checksums cover a length as a word, and not as it is stored.
uint32_t WithLength(uint32_t crc, uint64_t length) {
  return Crc32c(BytesOf(length).substr(0, length <= UINT32_MAX ? sizeof(uint32_t) : sizeof length),
                crc);
}

std::string EncodeStrings(const HostTensor& strings, uint32_t& crc) {
  std::string bytes;
  const int64_t count = strings.type.element_count();
  for (int64_t i = 0; i < count; ++i) {
    AppendVarint(bytes, StringAt(strings, i).size());
    crc = WithLength(crc, StringAt(strings, i).size());
  }
  const size_t lengths_end = bytes.size();
  absl::StrAppend(&bytes, BytesOf(Masked(crc)));
  for (int64_t i = 0; i < count; ++i) absl::StrAppend(&bytes, StringAt(strings, i));
  crc = Crc32c(absl::string_view(bytes).substr(lengths_end), crc);
  return bytes;
}

absl::StatusOr<HostTensor> DecodeStrings(const TensorType& type, absl::string_view bytes,
                                         uint32_t& crc) {
  absl::Status damaged = absl::DataLossError("has damaged lengths of strings");
  if (type.element_count() > bytes.size()) return damaged;
  std::vector<uint64_t> lengths(type.element_count());
  for (uint64_t& length : lengths) {
    if (!TakeVarint(bytes, length)) return damaged;
    crc = WithLength(crc, length);
  }
  const uint32_t of_lengths = Masked(crc);
  crc = Crc32c(bytes, crc);
  if (!absl::ConsumePrefix(&bytes, BytesOf(of_lengths))) return damaged;
  KEEN_ASSIGN_OR_RETURN(HostTensor strings, HostTensor::Allocate(type));
  for (size_t i = 0; i < lengths.size(); ++i) {
    if (lengths[i] > bytes.size()) return damaged;
    SetString(strings, static_cast<int64_t>(i), bytes.substr(0, lengths[i]));
    bytes.remove_prefix(lengths[i]);
  }
  return strings;
}

}  // namespace

absl::StatusOr<proto::BundleEntry> AppendTensor(const HostTensor& tensor, File& shard) {
  KEEN_RETURN_IF_ERROR(CheckDType(tensor.type.dtype));
  proto::BundleEntry entry;
  entry.set_dtype(static_cast<int>(tensor.type.dtype));
  *entry.mutable_shape() = ToProto(PartialShape{true, tensor.type.shape});
  entry.set_offset(static_cast<int64_t>(shard.size()));
  uint32_t crc = 0;
  if (tensor.type.dtype == DType::kString) {
    KEEN_RETURN_IF_ERROR(shard.Append(EncodeStrings(tensor, crc)));
  } else {
    const absl::string_view bytes(tensor.data(), tensor.type.byte_size());
    crc = Crc32c(bytes);
    KEEN_RETURN_IF_ERROR(shard.Append(bytes));
  }
  entry.set_size(static_cast<int64_t>(shard.size()) - entry.offset());
  entry.set_crc32c(Masked(crc));
  return entry;
}

absl::StatusOr<HostTensor> ReadTensor(const proto::BundleEntry& entry, const File& shard) {
  KEEN_ASSIGN_OR_RETURN(const TensorType type, TypeOf(entry));
  KEEN_RETURN_IF_ERROR(CheckDType(type.dtype));
  const bool has_strings = type.dtype == DType::kString;
  const uint64_t end = static_cast<uint64_t>(entry.offset()) + entry.size();
  if (!has_strings && entry.size() != type.byte_size())
    return Error(absl::StatusCode::kDataLoss, "has ", entry.size(), " bytes, which do not make a ",
                 ToString(type));
  if (end > shard.size())
    return Error(absl::StatusCode::kDataLoss, "ends at byte ", end, ", but ", shard.path(), " has ",
                 shard.size());
  KEEN_ASSIGN_OR_RETURN(
      HostTensor tensor,
      HostTensor::Allocate(has_strings ? TensorType{DType::kU8, {entry.size()}} : type));
  KEEN_RETURN_IF_ERROR(shard.ReadAt(entry.offset(), entry.size(), tensor.data()));
  const absl::string_view bytes(tensor.data(), entry.size());
  uint32_t crc = has_strings ? 0 : Crc32c(bytes);
  if (has_strings) {
    KEEN_ASSIGN_OR_RETURN(tensor, DecodeStrings(type, bytes, crc));
  }
  if (Masked(crc) == entry.crc32c()) return tensor;
  return Error(absl::StatusCode::kDataLoss, "fails its checksum in ", shard.path());
}

}  // namespace keen::checkpoint
