#include "lib/ops/builder/shapes.h"

#include <limits>
#include <utility>

#include "lib/ops/builder/require.h"

namespace keen::ops {

void RequireRank(absl::string_view name, DimSpan shape, int lowest, int highest) {
  const int rank = static_cast<int>(shape.size());
  if (rank >= lowest && rank <= highest) return;
  const char* bound = rank < lowest ? " or more" : " or less";
  Require(false, name, " has shape ", shape, "; expected rank ", rank < lowest ? lowest : highest,
          lowest == highest ? "" : bound);
}

void RequireShape(absl::string_view name, DimSpan shape, DimSpan expected) {
  Require(shape == expected, name, " has shape ", shape, "; expected ", expected);
}

int NormalizeAxis(int64_t axis, int rank) {
  Require(rank != 0, "a scalar has no axis ", axis);
  Require(axis >= -rank && axis < rank, "axis ", axis, " is out of range for rank ", rank,
          "; expected ", -rank, " to ", rank - 1);
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

std::optional<Dims> TryBroadcastShapes(DimSpan a, DimSpan b) {
  if (a.size() < b.size()) std::swap(a, b);
  Dims shape(a.begin(), a.end());
  for (size_t axis = 0; axis < b.size(); ++axis) {
    int64_t& size = shape[a.size() - b.size() + axis];
    if (size == 1) size = b[axis];
    if (b[axis] != size && b[axis] != 1) return std::nullopt;
  }
  return shape;
}

Dims BroadcastShapes(DimSpan a, DimSpan b) {
  if (std::optional<Dims> shape = TryBroadcastShapes(a, b)) return *std::move(shape);
  Fail(absl::StatusCode::kInvalidArgument, "shapes ", a, " and ", b, " do not broadcast");
}

Dims Join(std::initializer_list<DimSpan> lists) {
  Dims joined;
  for (DimSpan list : lists) joined.insert(joined.end(), list.begin(), list.end());
  return joined;
}

int64_t AddSizes(int64_t a, int64_t b) {
  int64_t sum = 0;
  Require(!__builtin_add_overflow(a, b, &sum), "the size ", a, " + ", b, " is above 2^63 - 1");
  return sum;
}

int64_t MultiplySizes(int64_t a, int64_t b) {
  int64_t product = 0;
  Require(!__builtin_mul_overflow(a, b, &product), "the size ", a, " * ", b, " is above 2^63 - 1");
  return product;
}

int64_t ProductOfSizes(DimSpan sizes) {
  RequireOk(CheckShape(sizes));
  return ElementCount(sizes);
}

DType IndexTypeFor(int64_t size) {
  return size <= std::numeric_limits<int32_t>::max() ? DType::kI32 : DType::kI64;
}

}  // namespace keen::ops
