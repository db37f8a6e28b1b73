#include "lib/runtime/eager/summary.h"

#include <algorithm>

#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "lib/support/string_elements.h"

namespace keen {
namespace {

constexpr int64_t kMaxShownElements = 1 << 16;

// With few digits if those read back as the same number.
template <typename T>
std::string FloatText(T value) {
  using Limits = std::numeric_limits<T>;
  std::string text = absl::StrFormat("%.*g", Limits::digits10, value);
  double read = 0;
  if (absl::SimpleAtod(text, &read) && static_cast<T>(read) == value) return text;
  return absl::StrFormat("%.*g", Limits::max_digits10, value);
}

template <typename T>
std::string ComplexText(const T* parts) {
  return absl::StrCat("(", parts[0], ",", parts[1], ")");
}

std::string ElementText(const HostTensor& tensor, int64_t index) {
  const DType dtype = tensor.type.dtype;
  if (dtype == DType::kString) return absl::Utf8SafeCEscape(StringAt(tensor, index));
  if (dtype == DType::kC64) return ComplexText(tensor.data<float>() + 2 * index);
  if (dtype == DType::kC128) return ComplexText(tensor.data<double>() + 2 * index);
  if (dtype == DType::kF64) return FloatText(tensor.At<double>(index));
  if (IsFloat(dtype)) return FloatText(tensor.At<float>(index));
  if (dtype == DType::kU64) return absl::StrCat(tensor.At<uint64_t>(index));
  return kMachineTypes.Contains(dtype) ? absl::StrCat(tensor.At<int64_t>(index)) : "?";
}

// Appends the part of the tensor at `index`, which counts the parts that start at `axis`.
void AppendArray(const HostTensor& tensor, int64_t edge, int axis, int64_t index,
                 std::string& text) {
  const int rank = tensor.type.rank();
  if (axis == rank) {
    const char* quote = tensor.type.dtype == DType::kString ? "\"" : "";
    return absl::StrAppend(&text, quote, ElementText(tensor, index), quote);
  }
  const int64_t size = tensor.type.shape[axis];
  const std::string gap =
      axis + 1 == rank ? " " : std::string(rank - axis - 1, '\n') + std::string(axis + 1, ' ');
  text += '[';
  for (int64_t i = 0; i < size; ++i) {
    if (i > 0 || edge == 0) text += gap;
    if (i == edge && size - edge > edge) {
      text += "...";
      i = size - edge - 1;
    } else {
      AppendArray(tensor, edge, axis + 1, index * size + i, text);
    }
  }
  text += ']';
}

}  // namespace

std::string Summarize(const HostTensor& tensor, int64_t limit) {
  const int64_t count = tensor.type.element_count();
  const int64_t shown = std::min({count, limit < 0 ? count : limit, kMaxShownElements});
  const Dims strides = RowMajorStrides(tensor.type.shape);
  const size_t depth = std::max(tensor.type.rank() - 1, 0);
  const auto brackets_at = [&](int64_t index) -> size_t {
    return std::count_if(strides.begin(), strides.begin() + depth,
                         [&](int64_t stride) { return index % stride == 0; });
  };
  std::string text;
  for (int64_t i = 0; i < shown; ++i) {
    const size_t brackets = brackets_at(i);
    if (i > 0) text += brackets == 0 ? " " : std::string(brackets, ']');
    absl::StrAppend(&text, std::string(brackets, '['), ElementText(tensor, i));
  }
  if (shown > 0 && depth > 0)
    absl::StrAppend(&text, brackets_at(shown) == 0 ? "..." : "", std::string(depth, ']'));
  return shown < count ? text + "..." : text;
}

std::string ArrayText(const HostTensor& tensor, int64_t edge) {
  const int64_t count = tensor.type.element_count();
  // A tensor without elements can have any number of empty rows.
  double rows = 1;
  for (int64_t size : tensor.type.shape) rows *= static_cast<double>(std::max<int64_t>(size, 1));
  if (count == 0 && rows > kMaxShownElements) return "[]";
  std::string text;
  AppendArray(tensor, edge < 0 ? count : edge, 0, 0, text);
  return text;
}

}  // namespace keen
