// The elements of a tensor of numbers or strings, as bytes, by their row-major index.
#ifndef KEEN_LIB_SUPPORT_ELEMENTS_H_
#define KEEN_LIB_SUPPORT_ELEMENTS_H_

#include <cstring>

#include "lib/support/string_elements.h"

namespace keen {

inline absl::string_view ElementAt(const HostTensor& tensor, int64_t index) {
  if (tensor.type.dtype == DType::kString) return StringAt(tensor, index);
  const size_t width = ByteWidth(tensor.type.dtype);
  return {tensor.data() + index * width, width};
}

// `bytes` are from a tensor of the same dtype.
inline void SetElement(const HostTensor& tensor, int64_t index, absl::string_view bytes) {
  if (tensor.type.dtype == DType::kString) return SetString(tensor, index, bytes);
  std::memcpy(tensor.data() + index * bytes.size(), bytes.data(), bytes.size());
}

inline void CopyElements(const HostTensor& from, int64_t first, int64_t count, const HostTensor& to,
                         int64_t position) {
  if (const size_t width = ByteWidth(to.type.dtype); to.type.dtype != DType::kString && count > 0) {
    std::memcpy(to.data() + position * width, from.data() + first * width, count * width);
    return;
  }
  for (int64_t i = 0; i < count; ++i) SetString(to, position + i, StringAt(from, first + i));
}

}  // namespace keen

#endif  // KEEN_LIB_SUPPORT_ELEMENTS_H_
