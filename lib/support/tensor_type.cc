#include "lib/support/tensor_type.h"

#include <algorithm>
#include <numeric>

#include "absl/strings/str_join.h"
#include "lib/support/status.h"

namespace keen {

absl::Status CheckShape(DimSpan shape) {
  if (shape.size() > kMaxRank) {
    return InvalidArgument("rank ", shape.size(), " is above the limit of ", kMaxRank);
  }
  int64_t count = 1;
  bool overflows = false;
  for (int64_t size : shape) {
    if (size < 0) return InvalidArgument("shape ", ToString(shape), " has a negative size");
    overflows |= __builtin_mul_overflow(count, size, &count);
  }
  if (overflows && std::ranges::find(shape, 0) == shape.end()) {
    return InvalidArgument("shape ", ToString(shape), " has more than 2^63 - 1 elements");
  }
  return absl::OkStatus();
}

absl::Status CheckType(const TensorType& type) {
  if (!IsValid(type.dtype)) return InvalidArgument("a tensor cannot be of ", Name(type.dtype));
  KEEN_RETURN_IF_ERROR(CheckShape(type.shape));
  int64_t bytes = 0;
  if (__builtin_mul_overflow(type.element_count(), ByteWidth(type.dtype), &bytes)) {
    return Error(absl::StatusCode::kResourceExhausted, ToString(type),
                 " needs more than 2^63 - 1 bytes");
  }
  return absl::OkStatus();
}

Dims RowMajorStrides(DimSpan shape) {
  Dims strides(shape.size());
  int64_t stride = ElementCount(shape) == 0 ? 0 : 1;
  for (size_t axis = shape.size(); axis-- > 0;) {
    strides[axis] = stride;
    stride *= shape[axis];
  }
  return strides;
}

Dims Sequence(int64_t count) {
  Dims values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

std::string ToString(DimSpan dims) { return absl::StrCat("[", absl::StrJoin(dims, ","), "]"); }

std::string ToString(const TensorType& type) { return Name(type.dtype) + ToString(type.shape); }

}  // namespace keen
