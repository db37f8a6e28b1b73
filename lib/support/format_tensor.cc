#include "lib/support/format_tensor.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>

#include "absl/strings/escaping.h"
#include "lib/support/string_elements.h"

namespace keen {
namespace {

constexpr int64_t kMaxUnsummarised = 1000;
constexpr int64_t kEndItems = 3;
constexpr size_t kLineWidth = 100;

template <typename Float>
std::string Shortest(Float value) {
  if (std::isnan(value)) return "nan";
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value).ptr};
}

// Tries the decimals on either side of the value, the nearer first, with ever more digits.
std::string ShortestHalf(double value, DType dtype) {
  if (!std::isfinite(value) || value == 0) return Shortest(value);
  for (int exponent = std::floor(std::log10(std::abs(value)));; --exponent) {
    const double scaled = value / std::pow(10.0, exponent);
    const int64_t nearer = std::llrint(scaled);
    for (const int64_t digits : {nearer, nearer + (nearer < scaled ? 1 : -1)}) {
      const double decimal = std::strtod(absl::StrCat(digits, "e", exponent).c_str(), nullptr);
      if (BitsOf(dtype, decimal) == BitsOf(dtype, value)) return Shortest(decimal);
    }
  }
}

class TensorPrinter {
 public:
  TensorPrinter(const HostTensor& tensor, bool summarise)
      : tensor_(tensor), summarises_(summarise && tensor.type.element_count() > kMaxUnsummarised) {}

  std::string Print() {
    Append(0, 0);  // to find the width
    text_.clear();
    Append(0, 0);
    return std::move(text_);
  }

 private:
  // `index` counts in the shape of the axes before `axis`.
  void Append(int axis, int64_t index) {
    if (axis == tensor_.type.rank()) return AppendAligned(FormatElement(tensor_, index));
    const int64_t size = tensor_.type.shape[axis];
    text_ += '[';
    for (int64_t i = 0; i < size; ++i) {
      if (i > 0) AppendSeparator(axis);
      if (summarises_ && size > 2 * kEndItems && i == kEndItems) {
        text_ += "...";
        i = size - kEndItems - 1;
      } else {
        Append(axis + 1, index * size + i);
      }
    }
    text_ += ']';
  }

  void AppendAligned(const std::string& element) {
    width_ = std::max(width_, element.size());
    text_.append(width_ - element.size(), ' ').append(element);
  }

  void AppendSeparator(int axis) {
    const int rank = tensor_.type.rank();
    text_ += ',';
    const size_t column = text_.size() - (text_.rfind('\n') + 1);
    if (axis == rank - 1 && column + 1 + width_ + rank < kLineWidth) {
      text_ += ' ';
    } else {
      text_.append(axis < rank - 2 ? 2 : 1, '\n').append(axis + 1, ' ');
    }
  }

  const HostTensor& tensor_;
  const bool summarises_;
  size_t width_ = 0;
  std::string text_;
};

}  // namespace

std::string FormatElement(const HostTensor& tensor, int64_t index) {
  const DType dtype = tensor.type.dtype;
  if (dtype == DType::kString)
    return absl::StrCat("\"", absl::Utf8SafeCEscape(StringAt(tensor, index)), "\"");
  if (IsComplex(dtype)) {
    const HostTensor parts{{dtype == DType::kC64 ? DType::kF32 : DType::kF64}, tensor.buffer};
    const std::string imaginary = FormatElement(parts, 2 * index + 1);
    return absl::StrCat(FormatElement(parts, 2 * index), imaginary[0] == '-' ? "" : "+", imaginary,
                        "j");
  }
  if (dtype == DType::kBool) return tensor.At<int>(index) != 0 ? "true" : "false";
  if (dtype == DType::kF32) return Shortest(tensor.At<float>(index));
  if (dtype == DType::kF64) return Shortest(tensor.At<double>(index));
  if (IsHalf(dtype)) return ShortestHalf(tensor.At<double>(index), dtype);
  return IsSigned(dtype) ? absl::StrCat(tensor.At<int64_t>(index))
                         : absl::StrCat(tensor.At<uint64_t>(index));
}

std::string FormatTensor(const HostTensor& tensor, bool summarise) {
  return tensor.type.element_count() == 0 ? "[]" : TensorPrinter(tensor, summarise).Print();
}

}  // namespace keen
