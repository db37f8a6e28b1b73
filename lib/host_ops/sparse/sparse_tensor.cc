#include "lib/host_ops/sparse/sparse_tensor.h"

#include "lib/support/elements.h"

namespace keen::host_ops {

HostTensor Settled(const Tensor& input) { return Unwrap(Unwrap(input.Snapshot()).Evaluate()); }

Dims IntegerList(absl::string_view name, const Tensor& input) {
  Require(input.type.rank() == 1 && kIndexTypes.Contains(input.type.dtype), name, " is ",
          input.type, "; expected a vector of integers");
  return IntegersOf(Unwrap(input.Evaluate()));
}

Coordinates::Coordinates(const Tensor& input) : Coordinates(Settled(input)) {}

Coordinates::Coordinates(HostTensor matrix) : matrix_(std::move(matrix)) {
  Require(matrix_.type.dtype == DType::kI64 && matrix_.type.rank() == 2, "indices are ",
          matrix_.type, "; expected a matrix of i64");
  data_ = matrix_.data<int64_t>();
  count_ = matrix_.type.shape[0];
  rank_ = matrix_.type.shape[1];
}

Dims Coordinates::OrderBy(DimSpan axes) const {
  const auto precedes = [axes, data = row(0), rank = rank()](int64_t a, int64_t b) {
    for (const int64_t axis : axes) {
      if (data[a * rank + axis] != data[b * rank + axis])
        return data[a * rank + axis] < data[b * rank + axis];
    }
    return a < b;
  };
  Dims order = Sequence(count());
  if (!std::ranges::is_sorted(order, precedes)) std::ranges::sort(order, precedes);
  return order;
}

Coordinates Coordinates::Take(DimSpan positions) const {
  Coordinates taken(std::ssize(positions), rank());
  for (int64_t i = 0; i < taken.count(); ++i) taken.Set(i, (*this)[positions[i]]);
  return taken;
}

HostTensor TakeElements(const HostTensor& values, DimSpan positions) {
  HostTensor taken = Allocate(values.type.dtype, {std::ssize(positions)});
  const auto take_words = [&]<typename Word>(Word* to) {
    const Word* from = values.data<Word>();
    for (size_t i = 0; i < positions.size(); ++i) {
      if (positions[i] >= 0) to[i] = from[positions[i]];
    }
  };
  if (const size_t width = ByteWidth(values.type.dtype); width == sizeof(uint32_t)) {
    take_words(taken.data<uint32_t>());
  } else if (width == sizeof(uint64_t)) {
    take_words(taken.data<uint64_t>());
  } else {
    for (int64_t i = 0; i < std::ssize(positions); ++i) {
      if (positions[i] >= 0) SetElement(taken, i, ElementAt(values, positions[i]));
    }
  }
  return taken;
}

SparseTensor::SparseTensor(const Tensor& indices, const Tensor& values, const Tensor& shape)
    : indices_(indices), values_(values), shape_(IntegerList("the sparse shape", shape)) {
  Require(values.type.shape == Dims{count()}, "values are ", values.type, ", but indices are ",
          indices.type, "; expected a value for each row");
  Require(std::ssize(shape_) == rank(), "the sparse shape is ", shape_, ", but indices are ",
          indices.type, "; expected a size for each column");
  Require(std::ranges::all_of(shape_, [](int64_t size) { return size >= 0; }),
          "the sparse shape is ", shape_, "; expected no negative size");
}

HostTensor SparseTensor::Values() const {
  Require(!IsObjectType(values_.type.dtype), "values are ", values_.type,
          "; expected numbers or strings");
  return Unwrap(values_.Evaluate());
}

void SparseTensor::RequireRank(int lowest) const {
  ops::RequireRank("the sparse tensor", shape_, lowest, kMaxRank);
}

void SparseTensor::RequireInBounds() const {
  for (int64_t i = 0; i < count(); ++i) {
    const DimSpan at = indices_[i];
    Require(std::ranges::equal(at, shape_, std::less<uint64_t>()), "indices[", i, "] is ", at,
            ", which is not within ", shape_);
  }
}

void SparseTensor::RequireOrdered() const {
  for (int64_t i = 1; i < count(); ++i) {
    Require(std::is_lt(CompareCoordinates(indices_[i - 1], indices_[i])), "indices[", i, "] is ",
            indices_[i], ", after ", indices_[i - 1], "; expected row-major order without repeats");
  }
}

}  // namespace keen::host_ops
