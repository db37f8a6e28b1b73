#include "tools/keen-run/npy.h"

#include <algorithm>
#include <cstring>
#include <set>
#include <vector>

#include "absl/numeric/int128.h"
#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "lib/ir/interpreter/interpreter.h"
#include "lib/support/string_elements.h"
#include "tools/keen-run/scanner.h"
#include "unicode/uchar.h"
#include "unicode/unistr.h"

namespace keen::tools {
namespace {

constexpr absl::string_view kMagic = "\x93NUMPY";
constexpr size_t kVersionBytes = 2;
constexpr size_t kDataAlignment = 64;

struct Header {
  absl::string_view type_code;  // "f4"
  bool is_big_endian = false;
  bool is_fortran_order = false;
  Dims shape;
};

std::string TypeCodeOf(DType dtype) {
  const char* kind = dtype == DType::kBool   ? "b"
                     : dtype == DType::kBF16 ? "V"
                     : IsComplex(dtype)      ? "c"
                     : IsFloat(dtype)        ? "f"
                     : IsSigned(dtype)       ? "i"
                                             : "u";
  return absl::StrCat(kind, ByteWidth(dtype));
}

// Invalid if Keen has no such dtype.
DType DTypeOf(absl::string_view code) {
  if (absl::StartsWith(code, "S") || absl::StartsWith(code, "U")) return DType::kString;
  for (int i = 0; i < kDTypeCount; ++i) {
    if ((kNpyTypes - DType::kString).Contains(DType{i}) && TypeCodeOf(DType{i}) == code)
      return DType{i};
  }
  return DType::kInvalid;
}

std::string Describe(const Header& header) {
  const DType dtype = DTypeOf(header.type_code);
  return (IsValid(dtype) ? Name(dtype)
                         : absl::StrCat("NumPy's '", absl::CEscape(header.type_code), "' ")) +
         ToString(header.shape);
}

// Empty if no Python string comes next.
absl::string_view TakeString(Scanner& scanner) {
  const absl::string_view quote = scanner.Rest().substr(0, 1);
  if ((quote != "'" && quote != "\"") || !scanner.Take(quote)) return {};
  const absl::string_view text = scanner.TakeUntil(quote);
  return scanner.Take(quote) ? text : "";
}

bool TakeShape(Scanner& scanner, Dims& shape) {
  if (!scanner.Take("(")) return false;
  while (!scanner.Take(")")) {
    if (shape.size() > kMaxRank) return false;
    // Python 2 may write "3L".
    const absl::string_view size = absl::StripSuffix(scanner.TakeUntil(",)"), "L");
    if (!absl::SimpleAtoi(size, &shape.emplace_back())) return false;
    scanner.Take(",");
  }
  return true;
}

bool TakeField(Scanner& scanner, absl::string_view key, Header& header) {
  if (key == "shape") return TakeShape(scanner, header.shape);
  if (key == "fortran_order") {
    header.is_fortran_order = scanner.Take("True");
    return header.is_fortran_order || scanner.Take("False");
  }
  Scanner descr(TakeString(scanner));
  header.is_big_endian = descr.Take(">");
  const bool has_order =
      header.is_big_endian || descr.Take("<") || descr.Take("|") || descr.Take("=");
  header.type_code = descr.Rest();
  return key == "descr" && has_order;
}

// Of a Python dictionary such as {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }.
absl::StatusOr<Header> ParseHeader(absl::string_view text) {
  Scanner scanner(text);
  Header header;
  std::set<absl::string_view> keys;
  bool is_valid = scanner.Take("{");
  while (is_valid && !scanner.Take("}")) {
    const absl::string_view key = TakeString(scanner);
    is_valid = keys.insert(key).second && scanner.Take(":");
    if (key == "descr" && scanner.Take("["))
      return InvalidArgument("holds a structured array; expected plain numbers");
    is_valid = is_valid && TakeField(scanner, key, header);
    scanner.Take(",");
  }
  if (is_valid && keys.size() == 3 && scanner.Rest().empty()) return header;
  return InvalidArgument("has a damaged header; expected descr, fortran_order and shape");
}

// Leaves the data in `file`.
absl::StatusOr<Header> TakeHeader(absl::string_view& file) {
  if (absl::StartsWith(file, "PK"))
    return InvalidArgument("is a .npz archive; expected one array, as numpy.save writes it");
  if (!absl::ConsumePrefix(&file, kMagic))
    return InvalidArgument("is not a .npy file; expected it to start with \\x93NUMPY");
  absl::Status cut_short = InvalidArgument("ends within its header");
  if (file.size() < kVersionBytes) return cut_short;
  const int version = static_cast<uint8_t>(file[0]);
  if (version < 1 || version > 3)
    return InvalidArgument("has format version ", version, "; expected 1, 2 or 3");

  uint32_t length = 0;
  const size_t length_bytes = version == 1 ? 2 : 4;
  const size_t start = kVersionBytes + length_bytes;
  if (file.size() < start) return cut_short;
  std::memcpy(&length, &file[kVersionBytes], length_bytes);
  if (file.size() < start + length) return cut_short;
  const absl::string_view text = file.substr(start, length);
  file.remove_prefix(start + length);
  return ParseHeader(text);
}

// Each is padded with zeros to `width` bytes. A str has four for each character.
absl::Status DecodeStrings(absl::string_view data, size_t width, bool is_str,
                           const HostTensor& strings) {
  for (int64_t i = 0; i < strings.type.element_count(); ++i) {
    std::string text(data.substr(i * width, width));
    if (is_str) {
      std::vector<uint32_t> characters(width / 4);
      std::ranges::copy(text, reinterpret_cast<char*>(characters.data()));
      text.clear();
      const auto is_unicode = [](uint32_t code) {
        return code <= UCHAR_MAX_VALUE && !U_IS_SURROGATE(code);
      };
      if (!std::ranges::all_of(characters, is_unicode))
        return InvalidArgument("has a string that is not Unicode");
      icu::UnicodeString::fromUTF32(reinterpret_cast<const UChar32*>(characters.data()),
                                    static_cast<int32_t>(characters.size()))
          .toUTF8String(text);
    }
    text.erase(text.find_last_not_of('\0') + 1);
    SetString(strings, i, text);
  }
  return absl::OkStatus();
}

absl::StatusOr<HostTensor> Decode(const Header& header, absl::string_view file) {
  const TensorType type{DTypeOf(header.type_code), header.shape};
  uint32_t size = 0;
  if (!IsValid(type.dtype) || !absl::SimpleAtoi(header.type_code.substr(1), &size) || size == 0)
    return InvalidArgument("holds ", Describe(header), "; expected numbers, bytes or str");
  KEEN_RETURN_IF_ERROR(CheckType(type));
  const bool is_str = header.type_code[0] == 'U';
  const size_t width = size * size_t{is_str ? 4U : 1U};
  const absl::uint128 expected = absl::uint128(width) * type.element_count();
  if (file.size() != expected)
    return InvalidArgument("has ", file.size(), " bytes of data; expected ",
                           absl::StrFormat("%d", expected));

  std::string swapped;
  if (header.is_big_endian && header.type_code[0] != 'S') {
    swapped = std::string(file);
    const size_t word = is_str ? 4 : IsComplex(type.dtype) ? width / 2 : width;
    for (size_t at = 0; at < swapped.size(); at += word)
      std::reverse(&swapped[at], &swapped[at + word]);
    file = swapped;
  }
  KEEN_ASSIGN_OR_RETURN(HostTensor tensor, HostTensor::Allocate(type));
  if (type.dtype == DType::kString) {
    KEEN_RETURN_IF_ERROR(DecodeStrings(file, width, is_str, tensor));
  } else {
    std::ranges::copy(file, tensor.data());
  }
  if (!header.is_fortran_order || type.element_count() <= 1) return tensor;

  Primitive transpose{Opcode::kTranspose, type, Sequence(type.rank())};
  std::ranges::reverse(transpose.axes);
  std::ranges::reverse(tensor.type.shape);
  return Evaluate(transpose, {&tensor});
}

// The type code, and the data.
std::pair<std::string, std::string> Encode(const HostTensor& tensor) {
  const TensorType& type = tensor.type;
  if (type.dtype != DType::kString)
    return {(ByteWidth(type.dtype) == 1 ? "|" : "<") + TypeCodeOf(type.dtype),
            {tensor.data(), type.byte_size()}};
  size_t width = 1;
  for (int64_t i = 0; i < type.element_count(); ++i)
    width = std::max(width, StringAt(tensor, i).size());
  std::string data(width * type.element_count(), '\0');
  for (int64_t i = 0; i < type.element_count(); ++i)
    std::ranges::copy(StringAt(tensor, i), &data[i * width]);
  return {absl::StrCat("|S", width), std::move(data)};
}

}  // namespace

absl::StatusOr<HostTensor> ParseNpy(absl::string_view file) {
  KEEN_ASSIGN_OR_RETURN(const Header header, TakeHeader(file));
  return Decode(header, file);
}

absl::StatusOr<HostTensor> ParseNpy(absl::string_view file, const TensorType& type) {
  KEEN_ASSIGN_OR_RETURN(const Header header, TakeHeader(file));
  if (DTypeOf(header.type_code) != type.dtype || header.shape != type.shape)
    return InvalidArgument("holds ", Describe(header), "; expected ", ToString(type));
  return Decode(header, file);
}

std::string EncodeNpy(const HostTensor& tensor) {
  const TensorType& type = tensor.type;
  const auto [code, data] = Encode(tensor);
  std::string header =
      absl::StrCat("{'descr': '", code, "', 'fortran_order': False, 'shape': (",
                   absl::StrJoin(type.shape, ", "), type.rank() == 1 ? "," : "", "), }");
  // Even a shape of kMaxRank fits the 16-bit length of version 1.
  const size_t start = kMagic.size() + kVersionBytes + sizeof(uint16_t);
  header.resize(RoundUp(start + header.size() + 1, kDataAlignment) - start, ' ');
  header.back() = '\n';
  const std::string version_and_length = {1, 0, static_cast<char>(header.size()),
                                          static_cast<char>(header.size() >> 8)};
  return absl::StrCat(kMagic, version_and_length, header, data);
}

}  // namespace keen::tools
