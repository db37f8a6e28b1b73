#include "tools/keen-run/literal.h"

#include <cstring>
#include <optional>
#include <vector>

#include "absl/strings/numbers.h"
#include "lib/ir/interpreter/interpreter.h"
#include "lib/support/scanner.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/Support/Error.h"

namespace keen::tools {
namespace {

const llvm::fltSemantics& SemanticsOf(DType dtype) {
  if (dtype == DType::kF16) return llvm::APFloat::IEEEhalf();
  if (dtype == DType::kBF16) return llvm::APFloat::BFloat();
  return dtype == DType::kF32 ? llvm::APFloat::IEEEsingle() : llvm::APFloat::IEEEdouble();
}

absl::StatusOr<uint64_t> ParseFloat(absl::string_view text, DType dtype) {
  std::string word = absl::AsciiStrToLower(absl::StripPrefix(text, "+"));
  if (absl::EndsWith(word, "infinity")) word.resize(word.size() - std::strlen("inity"));
  // LLVM takes "1e" and "1e+" for 1.
  const bool is_cut_short = word.empty() || absl::StrContains("e+-", word.back());
  llvm::APFloat value(SemanticsOf(dtype));
  const std::optional<llvm::APFloat::opStatus> status =
      llvm::expectedToOptional(value.convertFromString(word, llvm::APFloat::rmNearestTiesToEven));
  const bool has_two_signs = absl::StartsWith(text, "+-") || absl::StartsWith(text, "++");
  if (!status || is_cut_short || has_two_signs)
    return InvalidArgument("found \"", text, "\"; expected a number, inf or nan");
  if ((*status & llvm::APFloat::opOverflow) != 0)
    return InvalidArgument(text, " is beyond the range of ", Name(dtype));
  return value.bitcastToAPInt().getZExtValue();
}

// `Wide` has the signedness of `dtype`.
template <typename Wide>
absl::StatusOr<uint64_t> ParseInteger(absl::string_view text, DType dtype) {
  const auto widen = [&](uint64_t bits) { return LoadScalar<Wide>(dtype, &bits); };
  const Wide lowest = widen(LowestBits(dtype));
  const Wide highest = widen(HighestBits(dtype));
  if (Wide value = 0; absl::SimpleAtoi(text, &value) && value >= lowest && value <= highest)
    return BitsOf(dtype, value);
  return InvalidArgument("found \"", text, "\"; expected an integer from ", lowest, " to ",
                         highest);
}

absl::StatusOr<uint64_t> ParseBool(absl::string_view text) {
  if (text == "1" || absl::EqualsIgnoreCase(text, "true")) return 1;
  if (text == "0" || absl::EqualsIgnoreCase(text, "false")) return 0;
  return InvalidArgument("found \"", text, "\"; expected true or false");
}

class LiteralParser {
 public:
  LiteralParser(absl::string_view text, const TensorType& type) : scanner_(text), type_(type) {}

  // One element for a splat, else all of them.
  absl::StatusOr<std::vector<uint64_t>> Parse() {
    const bool is_list = absl::StartsWith(scanner_.Rest(), "[");
    KEEN_RETURN_IF_ERROR(ParseFromAxis(is_list ? 0 : type_.rank()));
    if (!scanner_.Rest().empty()) return Expected("the end");
    return std::move(elements_);
  }

 private:
  absl::Status ParseFromAxis(int axis) {
    if (axis < type_.rank()) return ParseList(axis);
    const absl::string_view word = scanner_.TakeUntil("[], \t\r\n");
    if (word.empty()) return Expected("an element");
    KEEN_ASSIGN_OR_RETURN(elements_.emplace_back(), ParseElement(word, type_.dtype));
    return absl::OkStatus();
  }

  absl::Status ParseList(int axis) {
    if (!scanner_.Take("[")) return Expected(absl::StrCat("a list for axis ", axis));
    int64_t count = 0;
    for (bool may_go_on = true; !scanner_.Take("]"); may_go_on = scanner_.Take(",")) {
      if (!may_go_on) return Expected("\",\" or \"]\"");
      KEEN_RETURN_IF_ERROR(ParseFromAxis(axis + 1));
      ++count;
    }
    const bool is_void = axis == 0 && count == 0 && type_.element_count() == 0;
    if (count == type_.shape[axis] || is_void) return absl::OkStatus();
    return InvalidArgument("a list for axis ", axis, " has length ", count, "; expected ",
                           type_.shape[axis]);
  }

  absl::Status Expected(absl::string_view what) {
    constexpr size_t kMaxQuoted = 20;
    const absl::string_view rest = scanner_.Rest().substr(0, kMaxQuoted);
    return InvalidArgument("found ", rest.empty() ? "the end" : absl::StrCat("\"", rest, "\""),
                           "; expected ", what);
  }

  Scanner scanner_;
  const TensorType& type_;
  std::vector<uint64_t> elements_;
};

}  // namespace

absl::StatusOr<uint64_t> ParseElement(absl::string_view text, DType dtype) {
  if (IsFloat(dtype)) return ParseFloat(text, dtype);
  if (dtype == DType::kBool) return ParseBool(text);
  return IsSigned(dtype) ? ParseInteger<int64_t>(text, dtype) : ParseInteger<uint64_t>(text, dtype);
}

absl::StatusOr<HostTensor> ParseLiteral(absl::string_view text, const TensorType& type) {
  KEEN_ASSIGN_OR_RETURN(const std::vector<uint64_t> elements, LiteralParser(text, type).Parse());
  if (elements.size() == 1)
    return Evaluate({.opcode = Opcode::kConstant, .type = type, .bits = elements[0]}, {});
  KEEN_ASSIGN_OR_RETURN(HostTensor tensor, HostTensor::Allocate(type));
  const size_t width = ByteWidth(type.dtype);
  for (size_t i = 0; i < elements.size(); ++i)
    std::memcpy(tensor.data() + i * width, &elements[i], width);
  return tensor;
}

Dims ShapeOfLiteral(absl::string_view text) {
  Dims shape;
  int depth = 0;
  int open_firsts = 0;  // the depth of the innermost list that is still the first at its depth
  char previous = 0;
  for (const char c : text) {
    if (absl::ascii_isspace(c)) continue;
    const bool is_in_first = depth > 0 && depth == open_firsts;
    if (is_in_first && c != ']' && (previous == '[' || previous == ',')) ++shape[depth - 1];
    previous = c;
    if (c == '[' && depth++ == std::ssize(shape)) {
      shape.push_back(0);
      open_firsts = depth;
    }
    if (c == ']') open_firsts = std::min(open_firsts, --depth);
  }
  return shape;
}

}  // namespace keen::tools
