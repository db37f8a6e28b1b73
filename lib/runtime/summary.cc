#include "lib/runtime/summary.h"

#include <algorithm>

#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "tensorflow/c/tf_tstring.h"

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
  if (dtype == DType::kString) {
    const TF_TString* cell = tensor.data<TF_TString>() + index;
    return absl::Utf8SafeCEscape({TF_TString_GetDataPointer(cell), TF_TString_GetSize(cell)});
  }
  if (dtype == DType::kC64) return ComplexText(tensor.data<float>() + 2 * index);
  if (dtype == DType::kC128) return ComplexText(tensor.data<double>() + 2 * index);
  if (dtype == DType::kF64) return FloatText(tensor.At<double>(index));
  if (IsFloat(dtype)) return FloatText(tensor.At<float>(index));
  if (dtype == DType::kU64) return absl::StrCat(tensor.At<uint64_t>(index));
  return kMachineTypes.Contains(dtype) ? absl::StrCat(tensor.At<int64_t>(index)) : "?";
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

}  // namespace keen
