#include "tools/keen-run/npy.h"

#include <algorithm>
#include <cstring>
#include <set>

#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "lib/interpreter/interpreter.h"
#include "tools/keen-run/scanner.h"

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
                     : IsFloat(dtype)        ? "f"
                     : IsSigned(dtype)       ? "i"
                                             : "u";
  return absl::StrCat(kind, ByteWidth(dtype));
}

std::string DescribeTypeCode(absl::string_view code) {
  for (int i = 0; i < kDTypeCount; ++i) {
    if (kMachineTypes.Contains(DType{i}) && TypeCodeOf(DType{i}) == code) return Name(DType{i});
  }
  return absl::StrCat("NumPy's '", code, "' ");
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

}  // namespace

absl::StatusOr<HostTensor> ParseNpy(absl::string_view file, const TensorType& type) {
  KEEN_ASSIGN_OR_RETURN(const Header header, TakeHeader(file));
  if (header.type_code != TypeCodeOf(type.dtype) || header.shape != type.shape) {
    return InvalidArgument("holds ", DescribeTypeCode(header.type_code), ToString(header.shape),
                           "; expected ", ToString(type));
  }
  if (file.size() != type.byte_size())
    return InvalidArgument("has ", file.size(), " bytes of data; expected ", type.byte_size());

  KEEN_ASSIGN_OR_RETURN(HostTensor tensor, HostTensor::Allocate(type));
  std::ranges::copy(file, tensor.data());
  const size_t width = ByteWidth(type.dtype);
  for (size_t at = 0; header.is_big_endian && at < file.size(); at += width)
    std::reverse(tensor.data() + at, tensor.data() + at + width);
  if (!header.is_fortran_order) return tensor;

  Primitive transpose{Opcode::kTranspose, type, Sequence(type.rank())};
  std::ranges::reverse(transpose.axes);
  std::ranges::reverse(tensor.type.shape);
  return Evaluate(transpose, {&tensor});
}

std::string EncodeNpy(const HostTensor& tensor) {
  const TensorType& type = tensor.type;
  std::string header =
      absl::StrCat("{'descr': '", ByteWidth(type.dtype) == 1 ? "|" : "<", TypeCodeOf(type.dtype),
                   "', 'fortran_order': False, 'shape': (", absl::StrJoin(type.shape, ", "),
                   type.rank() == 1 ? "," : "", "), }");
  // Even a shape of kMaxRank fits the 16-bit length of version 1.
  const size_t start = kMagic.size() + kVersionBytes + sizeof(uint16_t);
  header.resize(RoundUp(start + header.size() + 1, kDataAlignment) - start, ' ');
  header.back() = '\n';
  const std::string version_and_length = {1, 0, static_cast<char>(header.size()),
                                          static_cast<char>(header.size() >> 8)};
  return absl::StrCat(kMagic, version_and_length, header,
                      absl::string_view(tensor.data(), type.byte_size()));
}

}  // namespace keen::tools
