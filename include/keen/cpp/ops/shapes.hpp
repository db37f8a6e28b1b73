// Functions that change the shape or the order of axes, and keep the elements.
#ifndef KEEN_CPP_OPS_SHAPES_HPP_
#define KEEN_CPP_OPS_SHAPES_HPP_

#include <algorithm>
#include <numeric>
#include <string>
#include <utility>

#include "keen/cpp/ops/elementwise.hpp"

namespace keen {
inline namespace v1 {

// The size of an axis as a scalar of i32. Unlike `x.size(axis)`, it is right in a traced function
// whose sizes are not known.
inline Tensor SizeOf(const Tensor& x, int axis) {
  if (x.rank() >= 0) {
    axis = detail::AxisOf("SizeOf", x, axis);
    if (x.size(axis) >= 0) return DynamicInt(x.size(axis)).ToTensor(TF_INT32);
  }
  const Tensor first = IntList({axis});
  return Op("StridedSlice",
            {Op("Shape", {x}).Result(), first, IntList({int64_t{axis} + 1}), IntList({1})})
      .Int("shrink_axis_mask", 1)
      .Result();
}

// `x.shape()`, with SizeOf for each size that is not known.
inline DynamicShape ShapeOf(const Tensor& x) {
  detail::KnownRank("ShapeOf", x);
  DynamicShape shape = x.shape();
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis].Is(-1)) shape[axis] = SizeOf(x, static_cast<int>(axis));
  }
  return shape;
}

namespace detail {

inline DynamicInt Product(const DynamicShape& sizes) {
  int64_t known = 1;
  Tensor unknown;
  for (const DynamicInt& size : sizes) {
    if (!size.is_number()) {
      unknown = unknown.is_null() ? size.ToTensor() : unknown * size.ToTensor();
    } else if (__builtin_mul_overflow(known, size.number(), &known)) {
      throw Error(TF_INVALID_ARGUMENT, "the product of the sizes does not fit in 64 bits");
    }
  }
  return unknown.is_null() ? DynamicInt(known) : DynamicInt(unknown * known);
}

inline DynamicInt Total(const DynamicShape& sizes) {
  int64_t known = 0;
  Tensor unknown;
  for (const DynamicInt& size : sizes) {
    if (!size.is_number()) {
      unknown = unknown.is_null() ? size.ToTensor() : unknown + size.ToTensor();
    } else if (__builtin_add_overflow(known, size.number(), &known)) {
      throw Error(TF_INVALID_ARGUMENT, "the sum of the sizes does not fit in 64 bits");
    }
  }
  return unknown.is_null() ? DynamicInt(known) : DynamicInt(unknown + known);
}

// `shape` with `sizes` in place of its axes from `first` to `last`.
inline DynamicShape Spliced(DynamicShape shape, int first, int last, const DynamicShape& sizes) {
  shape.insert(shape.erase(shape.begin() + first, shape.begin() + last + 1), sizes.begin(),
               sizes.end());
  return shape;
}

// The shape that both broadcast to, if they do. BroadcastTo reports it if they do not.
inline DynamicShape CommonShape(DynamicShape a, DynamicShape b) {
  if (a.size() < b.size()) a.swap(b);
  auto size = a.rbegin();
  for (auto other = b.rbegin(); other != b.rend(); ++other, ++size) {
    if (other->Is(1) || (size->is_number() && !size->Is(1))) continue;
    *size = size->Is(1) || other->is_number()
                ? *other
                : Where(size->ToTensor() == 1, other->ToTensor(), size->ToTensor());
  }
  return a;
}

inline std::vector<int64_t> Iota(int count, int first = 0) {
  std::vector<int64_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

}  // namespace detail

// One size may be -1, and is then worked out from the others.
inline Tensor Reshape(const Tensor& x, const DynamicShape& shape) {
  return Op("Reshape", {x, shape.ToTensor()}).Result();
}

// Repeats `x` along its axes of size 1, and along new ones at the front.
inline Tensor BroadcastTo(const Tensor& x, const DynamicShape& shape) {
  const Shape own = x.shape();
  const auto is_same = [](const DynamicInt& a, int64_t b) { return b >= 0 && a.Is(b); };
  if (x.rank() >= 0 && std::equal(shape.begin(), shape.end(), own.begin(), own.end(), is_same))
    return x;
  return Op("BroadcastTo", {x, shape.ToTensor()}).Result();
}

// Adds an axis of size 1, which is the result's `axis`.
inline Tensor ExpandDims(const Tensor& x, int axis) {
  return Op("ExpandDims", {x, Tensor(axis)}).Result();
}

// Removes these axes, which have size 1.
inline Tensor Squeeze(const Tensor& x, const Axes& axes) {
  return axes.empty() ? x : Op("Squeeze", {x}).Ints("squeeze_dims", axes).Result();
}
// Removes all axes of size 1.
inline Tensor Squeeze(const Tensor& x) { return Op("Squeeze", {x}).Result(); }

// Merges the axes from `first_axis` to `last_axis`, both included, into one.
inline Tensor Flatten(const Tensor& x, int first_axis = 0, int last_axis = -1) {
  if (first_axis == 0 && last_axis == -1) return Reshape(x, {-1});
  const int first = detail::AxisOf("Flatten", x, first_axis);
  const int last = detail::AxisOf("Flatten", x, last_axis);
  if (first > last) {
    detail::Refuse("Flatten", "axis " + std::to_string(first_axis) + " is after axis " +
                                  std::to_string(last_axis) + " in " + ToString(x.shape()));
  }
  const DynamicShape shape = ShapeOf(x);
  const DynamicInt size = detail::Product({shape.begin() + first, shape.begin() + last + 1});
  return Reshape(x, detail::Spliced(shape, first, last, {size}));
}

// Divides an axis into several, of which one size may be -1.
inline Tensor Unflatten(const Tensor& x, int axis, DynamicShape sizes) {
  axis = detail::AxisOf("Unflatten", x, axis);
  const DynamicShape shape = ShapeOf(x);
  // Reshape could not work the size out if another axis is empty, nor while one is unknown.
  const auto free =
      std::find_if(sizes.begin(), sizes.end(), [](const DynamicInt& size) { return size.Is(-1); });
  if (free != sizes.end() && shape[axis].is_number()) {
    *free = 1;
    const DynamicInt rest = detail::Product(sizes);
    const bool divides = rest.number() > 0 && shape[axis].number() % rest.number() == 0;
    *free = divides ? shape[axis].number() / rest.number() : -1;
  }
  return Reshape(x, detail::Spliced(shape, axis, axis, sizes));
}

// Axis `i` of the result is axis `permutation[i]` of `x`.
inline Tensor Transpose(const Tensor& x, const std::vector<int64_t>& permutation = {1, 0}) {
  return Op("Transpose", {x, IntList(permutation)}).Result();
}

inline Tensor SwapAxes(const Tensor& x, int a, int b) {
  a = detail::AxisOf("SwapAxes", x, a);
  b = detail::AxisOf("SwapAxes", x, b);
  std::vector<int64_t> permutation = detail::Iota(x.rank());
  std::swap(permutation[a], permutation[b]);
  return a == b ? x : Transpose(x, permutation);
}

// Moves one axis, and keeps the order of the others.
inline Tensor MoveAxis(const Tensor& x, int from, int to) {
  from = detail::AxisOf("MoveAxis", x, from);
  to = detail::AxisOf("MoveAxis", x, to);
  std::vector<int64_t> permutation = detail::Iota(x.rank());
  permutation.erase(permutation.begin() + from);
  permutation.insert(permutation.begin() + to, from);
  return from == to ? x : Transpose(x, permutation);
}

}  // namespace v1
}  // namespace keen

#endif  // KEEN_CPP_OPS_SHAPES_HPP_
