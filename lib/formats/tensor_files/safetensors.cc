#include "lib/formats/tensor_files/safetensors.h"

#include <algorithm>
#include <array>
#include <memory>

#include "lib/formats/tensor_files/foreign_file.h"
#include "lib/formats/tensor_files/safetensors_json.h"
#include "lib/support/mapped_buffer.h"

namespace keen::tensor_files {
namespace {

using Entry = SafetensorsHeader::Entry;

constexpr size_t kLengthBytes = sizeof(uint64_t);
// A process may have only some 65,000 mappings, so small tensors do not get one.
constexpr size_t kMinMappedBytes = size_t{32} << 10;

struct NamedDType {
  absl::string_view name;
  DType dtype;
};

constexpr auto kDTypes = std::to_array<NamedDType>({
    {"BOOL", DType::kBool},
    {"U8", DType::kU8},
    {"I8", DType::kI8},
    {"U16", DType::kU16},
    {"I16", DType::kI16},
    {"U32", DType::kU32},
    {"I32", DType::kI32},
    {"U64", DType::kU64},
    {"I64", DType::kI64},
    {"F16", DType::kF16},
    {"BF16", DType::kBF16},
    {"F32", DType::kF32},
    {"F64", DType::kF64},
    {"C64", DType::kC64},
    {"F8_E5M2", DType::kF8E5M2},
    {"F8_E4M3", DType::kF8E4M3FN},
    {"F8_E5M2FNUZ", DType::kF8E5M2FNUZ},
    {"F8_E4M3FNUZ", DType::kF8E4M3FNUZ},
});

// Its dtype is invalid if Keen has none for it.
TensorType TypeOf(const Entry& entry) {
  const auto* found = std::ranges::find(kDTypes, entry.dtype, &NamedDType::name);
  return {found != kDTypes.end() ? found->dtype : DType::kInvalid, entry.shape};
}

absl::Status CheckEntry(const Entry& entry, int64_t expected_begin) {
  if (entry.begin != expected_begin) {
    return InvalidArgument("starts at byte ", entry.begin, " of the data; expected ",
                           expected_begin, ", since tensors neither overlap nor leave gaps");
  }
  const TensorType type = TypeOf(entry);
  if (!IsValid(type.dtype)) return absl::OkStatus();
  KEEN_RETURN_IF_ERROR(CheckType(type));
  if (entry.end - entry.begin == type.byte_size()) return absl::OkStatus();
  return InvalidArgument("has ", entry.end - entry.begin, " bytes; expected ", type.byte_size(),
                         " for ", ToString(type));
}

absl::Status CheckLayout(std::vector<Entry>& entries, uint64_t data_bytes) {
  std::ranges::sort(entries, {}, [](const Entry& one) { return std::pair(one.begin, one.end); });
  int64_t end = 0;
  for (const Entry& entry : entries) {
    KEEN_RETURN_IF_ERROR(WithContext(Quoted(entry.name), CheckEntry(entry, end)));
    end = entry.end;
  }
  if (end == data_bytes) return absl::OkStatus();
  return InvalidArgument(end > data_bytes ? "is cut short: it has " : "has ", data_bytes,
                         " bytes of data; expected ", end);
}

// Sets `data_offset` to where the header ends.
absl::StatusOr<SafetensorsHeader> ReadHeader(const File& file, uint64_t& data_offset) {
  KEEN_ASSIGN_OR_RETURN(const std::string start, StartOf(file));
  uint64_t length = UINT64_MAX;
  if (start.size() >= kLengthBytes) std::memcpy(&length, start.data(), kLengthBytes);
  if (length > kMaxJsonBytes) {
    KEEN_RETURN_IF_ERROR(RefuseForeignFile(start));
    return InvalidArgument("is not a safetensors file; expected it to start with the length of ",
                           "a header of at most ", kMaxJsonBytes, " bytes");
  }
  data_offset = kLengthBytes + length;
  if (data_offset > file.size()) {
    return InvalidArgument("is cut short: it has ", file.size(), " bytes; expected ", data_offset,
                           " for its header alone");
  }
  std::string text(length, '\0');
  KEEN_RETURN_IF_ERROR(file.ReadAt(kLengthBytes, length, text.data()));
  KEEN_ASSIGN_OR_RETURN(SafetensorsHeader header, SafetensorsHeader::Decode(text));
  KEEN_RETURN_IF_ERROR(CheckLayout(header.entries, file.size() - data_offset));
  return header;
}

absl::StatusOr<HostTensor> ReadTensor(const File& file, uint64_t offset, const Entry& entry,
                                      Access access) {
  const TensorType type = TypeOf(entry);
  if (!IsValid(type.dtype)) {
    return Error(absl::StatusCode::kUnimplemented, "has the dtype ", Quoted(entry.dtype),
                 ", which Keen lacks");
  }
  const size_t size = type.byte_size();
  const bool is_bool = type.dtype == DType::kBool;
  if (access == Access::kMap && size >= kMinMappedBytes && offset % ByteWidth(type.dtype) == 0 &&
      !is_bool) {
    // A file that has shrunk since it was opened gives a status here, and not a signal later.
    char last = 0;
    KEEN_RETURN_IF_ERROR(file.ReadAt(offset + size - 1, 1, &last));
    if (Ref<Buffer> buffer = MapBuffer(file, offset, size)) return HostTensor{type, buffer};
  }
  KEEN_ASSIGN_OR_RETURN(HostTensor tensor, HostTensor::Allocate(type));
  KEEN_RETURN_IF_ERROR(file.ReadAt(offset, size, tensor.data()));
  if (is_bool) NormaliseBools(tensor);
  return tensor;
}

}  // namespace

absl::StatusOr<TensorFile> OpenSafetensors(File file) {
  uint64_t data_offset = 0;
  absl::StatusOr<SafetensorsHeader> header = ReadHeader(file, data_offset);
  KEEN_RETURN_IF_ERROR(WithContext(file.path(), header.status()));
  TensorFile opened{.path = file.path(), .metadata = std::move(header->metadata)};
  const auto shared = std::make_shared<const File>(std::move(file));
  for (const Entry& entry : header->entries) {
    opened.tensors[entry.name] = [shared, data_offset, entry](Access access) {
      return ReadTensor(*shared, data_offset + entry.begin, entry, access);
    };
  }
  return opened;
}

absl::StatusOr<EncodedSafetensors> EncodeSafetensors(const NamedValues& tensors,
                                                     const Metadata& metadata) {
  // The format allows no padding. With the widest dtypes first, each tensor is still aligned.
  std::vector<std::pair<std::string, HostTensor>> ordered(tensors.begin(), tensors.end());
  std::ranges::sort(ordered, {}, [](const auto& one) {
    return std::pair(-static_cast<int>(ByteWidth(one.second.type.dtype)),
                     absl::string_view(one.first));
  });
  SafetensorsHeader header{.metadata = metadata};
  EncodedSafetensors encoded;
  int64_t end = 0;
  for (const auto& [name, tensor] : ordered) {
    const auto* found = std::ranges::find(kDTypes, tensor.type.dtype, &NamedDType::dtype);
    if (found == kDTypes.end()) {
      return InvalidArgument(Quoted(name), " is ", ToString(tensor.type),
                             ", and safetensors has no such dtype");
    }
    const int64_t begin = std::exchange(end, end + tensor.type.byte_size());
    header.entries.push_back({name, std::string(found->name), tensor.type.shape, begin, end});
    encoded.tensors.push_back(tensor);
  }
  KEEN_ASSIGN_OR_RETURN(std::string text, header.Encode());
  const uint64_t length = RoundUp(kLengthBytes + text.size(), Buffer::kAlignment) - kLengthBytes;
  text.resize(length, ' ');
  encoded.header = std::string(reinterpret_cast<const char*>(&length), kLengthBytes) + text;
  return encoded;
}

absl::Status EncodedSafetensors::WriteTo(File& file) const {
  KEEN_RETURN_IF_ERROR(file.Append(header));
  for (const HostTensor& tensor : tensors)
    KEEN_RETURN_IF_ERROR(file.Append({tensor.data(), tensor.type.byte_size()}));
  return absl::OkStatus();
}

}  // namespace keen::tensor_files
