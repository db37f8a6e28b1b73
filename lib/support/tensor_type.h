// Static shapes and tensor types.
#ifndef KEEN_LIB_SUPPORT_TENSOR_TYPE_H_
#define KEEN_LIB_SUPPORT_TENSOR_TYPE_H_

#include <cstdint>
#include <string>

#include "absl/container/inlined_vector.h"
#include "absl/status/status.h"
#include "absl/types/span.h"
#include "lib/support/dtype.h"

namespace keen {

// A short list of integers: a shape, axes, offsets or strides.
using Dims = absl::InlinedVector<int64_t, 5>;
using DimSpan = absl::Span<const int64_t>;

inline constexpr int kMaxRank = 254;  // TensorFlow's limit

// `shape` must have passed CheckShape.
inline int64_t ElementCount(DimSpan shape) {
  uint64_t count = 1;  // Unsigned, because [2^40, 2^40, 0] is a valid shape.
  for (int64_t size : shape) count *= size;
  return static_cast<int64_t>(count);
}

// INVALID_ARGUMENT for a negative size, too high a rank or an element count beyond int64_t.
absl::Status CheckShape(DimSpan shape);

// In elements. All zero for an empty shape.
Dims RowMajorStrides(DimSpan shape);

// 0, 1, ..., count - 1
Dims Sequence(int64_t count);

// "[2,3]"
std::string ToString(DimSpan dims);

constexpr int64_t CeilDiv(int64_t a, int64_t b) { return a / b + (a % b != 0 ? 1 : 0); }
constexpr int64_t RoundUp(int64_t value, int64_t multiple) {
  return CeilDiv(value, multiple) * multiple;
}

struct TensorType {
  int rank() const { return static_cast<int>(shape.size()); }
  int64_t element_count() const { return ElementCount(shape); }
  // The type must have passed CheckType.
  size_t byte_size() const { return element_count() * ByteWidth(dtype); }
  friend bool operator==(const TensorType&, const TensorType&) = default;

  DType dtype = DType::kInvalid;
  Dims shape;
};

// CheckShape, a valid dtype, and RESOURCE_EXHAUSTED for a byte size beyond int64_t.
absl::Status CheckType(const TensorType& type);

// "f32[2,3]"
std::string ToString(const TensorType& type);

}  // namespace keen

#endif  // KEEN_LIB_SUPPORT_TENSOR_TYPE_H_
