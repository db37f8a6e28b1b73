#include "lib/formats/tensor_files/npy_header.h"

#include <set>

#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "lib/formats/tensor_files/tensor_file.h"
#include "lib/support/scanner.h"

namespace keen::tensor_files {
namespace {

// "f4"
std::string TypeCodeOf(DType dtype) {
  const char* kind = dtype == DType::kBool   ? "b"
                     : dtype == DType::kBF16 ? "V"
                     : IsComplex(dtype)      ? "c"
                     : IsFloat(dtype)        ? "f"
                     : IsSigned(dtype)       ? "i"
                                             : "u";
  return absl::StrCat(kind, ByteWidth(dtype));
}

// Sets the dtype and the width from a code without its byte order.
absl::Status ReadTypeCode(absl::string_view code, NpyHeader& header) {
  for (int i = 0; i < kDTypeCount; ++i) {
    if ((kNpyTypes - DType::kString).Contains(DType{i}) && TypeCodeOf(DType{i}) == code) {
      header.type.dtype = DType{i};
      header.width = ByteWidth(DType{i});
      return absl::OkStatus();
    }
  }
  const char kind = code.empty() ? ' ' : code[0];
  int32_t length = 0;
  if ((kind == 'S' || kind == 'U') && absl::SimpleAtoi(code.substr(1), &length) && length > 0) {
    header.type.dtype = DType::kString;
    header.is_str = kind == 'U';
    header.width = length * size_t{header.is_str ? 4U : 1U};
    return absl::OkStatus();
  }
  const char* what = kind == 'O'                      ? "pickled Python objects"
                     : kind == 'M'                    ? "datetimes"
                     : kind == 'm'                    ? "timedeltas"
                     : code == "f16" || code == "c32" ? "long doubles"
                                                      : "a dtype that Keen lacks";
  return InvalidArgument("holds ", what, " (", Quoted(code), "); expected numbers, bytes or str");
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

bool TakeField(Scanner& scanner, absl::string_view key, NpyHeader& header,
               absl::string_view& type_code) {
  if (key == "shape") return TakeShape(scanner, header.type.shape);
  if (key == "fortran_order") {
    header.is_fortran_order = scanner.Take("True");
    return header.is_fortran_order || scanner.Take("False");
  }
  Scanner descr(TakeString(scanner));
  header.is_big_endian = descr.Take(">");
  const bool has_order =
      header.is_big_endian || descr.Take("<") || descr.Take("|") || descr.Take("=");
  type_code = descr.Rest();
  return key == "descr" && has_order;
}

}  // namespace

absl::StatusOr<NpyHeader> NpyHeader::Parse(absl::string_view text) {
  Scanner scanner(text);
  NpyHeader header;
  absl::string_view type_code;
  std::set<absl::string_view> keys;
  bool is_valid = scanner.Take("{");
  while (is_valid && !scanner.Take("}")) {
    const absl::string_view key = TakeString(scanner);
    is_valid = keys.insert(key).second && scanner.Take(":");
    if (key == "descr" && scanner.Take("["))
      return InvalidArgument("holds a structured array; expected plain numbers");
    is_valid = is_valid && TakeField(scanner, key, header, type_code);
    scanner.Take(",");
  }
  if (!is_valid || keys.size() != 3 || !scanner.Rest().empty())
    return InvalidArgument("has a damaged header; expected descr, fortran_order and shape");
  KEEN_RETURN_IF_ERROR(ReadTypeCode(type_code, header));
  KEEN_RETURN_IF_ERROR(CheckType(header.type));
  return header;
}

std::string PrintNpyHeader(const TensorType& type, size_t width) {
  const std::string descr = type.dtype == DType::kString
                                ? absl::StrCat("|S", width)
                                : (width == 1 ? "|" : "<") + TypeCodeOf(type.dtype);
  return absl::StrCat("{'descr': '", descr, "', 'fortran_order': False, 'shape': (",
                      absl::StrJoin(type.shape, ", "), type.rank() == 1 ? "," : "", "), }");
}

}  // namespace keen::tensor_files
