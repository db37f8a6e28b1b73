#include "lib/formats/tensor_files/npy.h"

#include <algorithm>
#include <cstring>

#include "absl/numeric/int128.h"
#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "lib/formats/tensor_files/foreign_file.h"
#include "lib/formats/tensor_files/npy_header.h"
#include "lib/formats/tensor_files/tensor_file.h"
#include "lib/ir/interpreter/interpreter.h"
#include "lib/support/draft.h"
#include "lib/support/string_elements.h"
#include "unicode/uchar.h"
#include "unicode/unistr.h"

namespace keen::tensor_files {
namespace {

constexpr size_t kVersionBytes = 2;
constexpr size_t kMaxHeaderBytes = size_t{1} << 20;

// Leaves in `size` the number of bytes after the header.
absl::StatusOr<NpyHeader> ReadHeader(uint64_t& size, ReadNext read) {
  std::string text;
  const auto take = [&](uint64_t count) {
    if (count > size) return InvalidArgument("is cut short: it ends within its header");
    size -= count;
    text.resize(text.size() + count);
    return read(text.data() + text.size() - count, count);
  };
  KEEN_RETURN_IF_ERROR(take(std::min(size, kNpyMagic.size())));
  if (text != kNpyMagic) {
    if (IsZip(text))
      return InvalidArgument("is a .npz archive; expected one array, as numpy.save writes it");
    KEEN_RETURN_IF_ERROR(take(std::min(size, kStartBytes)));
    KEEN_RETURN_IF_ERROR(RefuseForeignFile(text));
    return InvalidArgument("is not a .npy file; expected it to start with \\x93NUMPY");
  }
  KEEN_RETURN_IF_ERROR(take(kVersionBytes));
  const int version = static_cast<uint8_t>(text[kNpyMagic.size()]);
  if (version < 1 || version > 3)
    return InvalidArgument("has format version ", version, "; expected 1, 2 or 3");

  text.clear();
  KEEN_RETURN_IF_ERROR(take(version == 1 ? sizeof(uint16_t) : sizeof(uint32_t)));
  uint32_t length = 0;
  std::memcpy(&length, text.data(), text.size());
  if (length > kMaxHeaderBytes)
    return InvalidArgument("has a header of ", length, " bytes; the limit is ", kMaxHeaderBytes);
  text.clear();
  KEEN_RETURN_IF_ERROR(take(length));
  return NpyHeader::Parse(text);
}

void SwapBytes(const NpyHeader& header, absl::Span<char> data) {
  const size_t word = header.type.dtype == DType::kString ? (header.is_str ? 4 : 1)
                      : IsComplex(header.type.dtype)      ? header.width / 2
                                                          : header.width;
  for (char* at = data.begin(); at != data.end(); at += word) std::reverse(at, at + word);
}

// Each is padded with zeros to the header's width.
absl::StatusOr<HostTensor> DecodeStrings(const NpyHeader& header, const char* data) {
  KEEN_ASSIGN_OR_RETURN(HostTensor strings, HostTensor::Allocate(header.type));
  for (int64_t i = 0; i < header.type.element_count(); ++i, data += header.width) {
    absl::string_view text(data, header.width);
    std::string utf8;
    if (header.is_str) {
      const absl::Span characters(reinterpret_cast<const UChar32*>(data), header.width / 4);
      const auto is_unicode = [](uint32_t code) {
        return code <= UCHAR_MAX_VALUE && !U_IS_SURROGATE(code);
      };
      if (!std::ranges::all_of(characters, is_unicode))
        return InvalidArgument("has a string that is not Unicode");
      text =
          icu::UnicodeString::fromUTF32(characters.data(), static_cast<int32_t>(characters.size()))
              .toUTF8String(utf8);
    }
    SetString(strings, i, text.substr(0, text.find_last_not_of('\0') + 1));
  }
  return strings;
}

absl::StatusOr<HostTensor> FromFortranOrder(HostTensor tensor) {
  Primitive transpose{Opcode::kTranspose, tensor.type, Sequence(tensor.type.rank())};
  std::ranges::reverse(transpose.axes);
  std::ranges::reverse(tensor.type.shape);
  return Evaluate(transpose, {&tensor});
}

// As bytes, with one more axis along which each is padded with zeros.
absl::StatusOr<HostTensor> PadStrings(const HostTensor& strings) {
  const int64_t count = strings.type.element_count();
  int64_t width = 1;
  for (int64_t i = 0; i < count; ++i) width = std::max<int64_t>(width, StringAt(strings, i).size());
  KEEN_ASSIGN_OR_RETURN(HostTensor padded, HostTensor::Allocate({DType::kU8, {count, width}}));
  std::fill_n(padded.data(), count * width, '\0');
  for (int64_t i = 0; i < count; ++i)
    std::ranges::copy(StringAt(strings, i), padded.data() + i * width);
  return padded;
}

}  // namespace

absl::StatusOr<HostTensor> ReadNpy(uint64_t size, ReadNext read) {
  KEEN_ASSIGN_OR_RETURN(const NpyHeader header, ReadHeader(size, read));
  const TensorType& type = header.type;
  const absl::uint128 expected = absl::uint128(header.width) * type.element_count();
  if (size != expected) {
    return InvalidArgument(size < expected ? "is cut short: it has " : "has ", size,
                           " bytes of data; expected ", absl::StrFormat("%d", expected));
  }
  KEEN_ASSIGN_OR_RETURN(Ref<Buffer> buffer, Buffer::Allocate(size));
  HostTensor tensor{type, std::move(buffer)};
  KEEN_RETURN_IF_ERROR(read(tensor.data(), size));
  if (header.is_big_endian) SwapBytes(header, {tensor.data(), size});
  if (type.dtype == DType::kBool) NormaliseBools(tensor);
  if (type.dtype == DType::kString) {
    KEEN_ASSIGN_OR_RETURN(tensor, DecodeStrings(header, tensor.data()));
  }
  return header.is_fortran_order && type.element_count() > 1 ? FromFortranOrder(tensor) : tensor;
}

absl::StatusOr<HostTensor> ParseNpy(absl::string_view file) {
  return ReadNpy(file.size(), [&](char* target, size_t count) {
    file.remove_prefix(file.copy(target, count));
    return absl::OkStatus();
  });
}

absl::StatusOr<HostTensor> LoadNpy(const std::string& path) {
  KEEN_ASSIGN_OR_RETURN(const File file, File::OpenToRead(path));
  uint64_t offset = 0;
  absl::StatusOr<HostTensor> tensor = ReadNpy(file.size(), [&](char* target, size_t count) {
    return file.ReadAt(std::exchange(offset, offset + count), count, target);
  });
  KEEN_RETURN_IF_ERROR(WithContext(path, tensor.status()));
  tensor->buffer->AllowRelease();
  return tensor;
}

absl::StatusOr<EncodedNpy> EncodeNpy(const HostTensor& tensor) {
  const TensorType& type = tensor.type;
  if (!kNpyTypes.Contains(type.dtype))
    return InvalidArgument("is ", ToString(type), ", and NumPy has no such dtype");
  const bool is_string = type.dtype == DType::kString;
  KEEN_ASSIGN_OR_RETURN(HostTensor data, is_string ? PadStrings(tensor) : tensor);
  std::string header = PrintNpyHeader(type, is_string ? data.type.shape[1] : ByteWidth(type.dtype));
  // Even a shape of kMaxRank fits the 16-bit length of version 1.
  const size_t start = kNpyMagic.size() + kVersionBytes + sizeof(uint16_t);
  header.resize(RoundUp(start + header.size() + 1, Buffer::kAlignment) - start, ' ');
  header.back() = '\n';
  const std::string version_and_length = {1, 0, static_cast<char>(header.size()),
                                          static_cast<char>(header.size() >> 8)};
  return EncodedNpy{absl::StrCat(kNpyMagic, version_and_length, header), std::move(data)};
}

absl::Status SaveNpy(const std::string& path, const HostTensor& tensor) {
  if (absl::EndsWithIgnoreCase(path, ".npz") || absl::EndsWithIgnoreCase(path, ".safetensors"))
    return InvalidArgument(path,
                           ": such a file has named tensors; use SaveTensors, or a .npy file");
  const absl::StatusOr<EncodedNpy> encoded = EncodeNpy(tensor);
  KEEN_RETURN_IF_ERROR(WithContext(path, encoded.status()));
  return ReplaceFile(path, [&](File& file) {
    KEEN_RETURN_IF_ERROR(file.Append(encoded->header));
    return file.Append(encoded->data());
  });
}

}  // namespace keen::tensor_files
