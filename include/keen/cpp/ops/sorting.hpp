// Functions that put elements in order.
#ifndef KEEN_CPP_OPS_SORTING_HPP_
#define KEEN_CPP_OPS_SORTING_HPP_

#include <string>

#include "keen/cpp/ops/pieces.hpp"

namespace keen {
inline namespace v1 {

// Elements, and their places along an axis as i64: `auto [values, indices] = TopK(x, 5)`.
struct ValuesAndIndices {
  Tensor values;
  Tensor indices;
};

// The `k` largest elements along an axis, the largest first. Equal ones keep their order.
inline ValuesAndIndices TopK(const Tensor& x, const DynamicInt& k, int axis = -1) {
  detail::AxisOf("TopK", x, axis);
  const Tensors top = Op("TopKV2", {SwapAxes(x, axis, -1), k.ToTensor(TF_INT32)}).Results(2);
  return {SwapAxes(top[0], axis, -1), SwapAxes(Cast(top[1], TF_INT64), axis, -1)};
}

namespace detail {

inline ValuesAndIndices Sorted(const char* function, const Tensor& x, int axis, bool descending) {
  const Tensor size = SizeOf(x, AxisOf(function, x, axis));
  if (descending) return TopK(x, size, axis);
  // Negating would be wrong for unsigned integers, and one flip alone would reverse equal elements.
  const ValuesAndIndices top = TopK(Flip(x, axis), size, axis);
  return {Flip(top.values, axis), Cast(size, TF_INT64) - 1 - Flip(top.indices, axis)};
}

}  // namespace detail

inline Tensor Sort(const Tensor& x, int axis = -1, bool descending = false) {
  return detail::Sorted("Sort", x, axis, descending).values;
}

// The indices that sort `x`, as i64. Equal elements keep their order.
inline Tensor ArgSort(const Tensor& x, int axis = -1, bool descending = false) {
  return detail::Sorted("ArgSort", x, axis, descending).indices;
}

}  // namespace v1
}  // namespace keen

#endif  // KEEN_CPP_OPS_SORTING_HPP_
