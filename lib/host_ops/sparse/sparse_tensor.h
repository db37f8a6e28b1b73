// A tensor as a list of its stored elements: a row of coordinates and a value for each, and a
// shape.
#ifndef KEEN_LIB_HOST_OPS_SPARSE_SPARSE_TENSOR_H_
#define KEEN_LIB_HOST_OPS_SPARSE_SPARSE_TENSOR_H_

#include <algorithm>
#include <compare>

#include "lib/host_ops/row_splits.h"

namespace keen::host_ops {

// The values of an input, which no client can change between their check and their use.
HostTensor Settled(const Tensor& input);
// The integers of an input that must be a vector. `name` is what a message calls it.
Dims IntegerList(absl::string_view name, const Tensor& input);

inline std::strong_ordering CompareCoordinates(DimSpan a, DimSpan b) {
  return std::lexicographical_compare_three_way(a.begin(), a.end(), b.begin(), b.end());
}

// A matrix of i64, with a row for each element.
class Coordinates {
 public:
  explicit Coordinates(const Tensor& input);
  // Uninitialised.
  Coordinates(int64_t count, int64_t rank) : Coordinates(Allocate(DType::kI64, {count, rank})) {}

  int64_t count() const { return count_; }
  int64_t rank() const { return rank_; }
  const HostTensor& matrix() const { return matrix_; }
  DimSpan operator[](int64_t i) const { return {row(i), static_cast<size_t>(rank())}; }

  // For results.
  int64_t* row(int64_t i) const { return data_ + i * rank_; }
  void Set(int64_t i, DimSpan coordinates) const {
    int64_t* next = row(i);
    for (const int64_t coordinate : coordinates) *next++ = coordinate;
  }

  // The positions of the elements, sorted by their coordinates along `axes`. Ties keep their order.
  Dims OrderBy(DimSpan axes) const;
  Dims Order() const { return OrderBy(Sequence(rank())); }
  Coordinates Take(DimSpan positions) const;

 private:
  explicit Coordinates(HostTensor matrix);

  HostTensor matrix_;
  int64_t* data_;
  int64_t count_;
  int64_t rank_;
};

// The elements of a vector at some positions. Where one is negative, the result is left unset.
HostTensor TakeElements(const HostTensor& values, DimSpan positions);

// The three parts agree in the number of elements and the rank, and no size is negative. As in
// TensorFlow, an op asks for more only if it depends on it, and the sizes' product may overflow.
class SparseTensor {
 public:
  SparseTensor(const Tensor& indices, const Tensor& values, const Tensor& shape);
  // From three inputs in a row, by their flat position.
  SparseTensor(const HostCall& call, int first)
      : SparseTensor(*call.inputs[first], *call.inputs[first + 1], *call.inputs[first + 2]) {}

  int64_t count() const { return indices_.count(); }
  int64_t rank() const { return indices_.rank(); }
  const Coordinates& indices() const { return indices_; }
  const Dims& shape() const { return shape_; }
  // Of numbers or strings.
  HostTensor Values() const;

  void RequireRank(int lowest) const;
  // Every element is within the shape.
  void RequireInBounds() const;
  // The elements are in row-major order, and none repeats.
  void RequireOrdered() const;

 private:
  Coordinates indices_;
  Tensor values_;
  Dims shape_;
};

// The row-major number of an element, by its first coordinates. It wraps if they are far outside.
inline int64_t FlatIndex(DimSpan coordinates, DimSpan shape) {
  uint64_t index = 0;
  for (size_t axis = 0; axis < shape.size(); ++axis)
    index = index * shape[axis] + coordinates[axis];
  return static_cast<int64_t>(index);
}

// The reverse. No size is 0.
inline void Unflatten(int64_t index, DimSpan shape, int64_t* coordinates) {
  for (size_t axis = shape.size(); axis-- > 1; index /= shape[axis])
    coordinates[axis] = index % shape[axis];
  if (!shape.empty()) coordinates[0] = index;
}

inline void ReturnSparse(HostCall& call, const Coordinates& indices, HostTensor values,
                         DimSpan shape) {
  call.Return(indices.matrix());
  call.Return(std::move(values));
  call.Return(IntegerVector(DType::kI64, shape));
}

}  // namespace keen::host_ops

#endif  // KEEN_LIB_HOST_OPS_SPARSE_SPARSE_TENSOR_H_
