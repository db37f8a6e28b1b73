// Functions that put elements in order.
#ifndef KEEN_CPP_OPS_SORTING_HPP_
#define KEEN_CPP_OPS_SORTING_HPP_

#include "keen/cpp/ops/shapes.hpp"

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
  // Negating would be wrong for unsigned integers and for the lowest signed one.
  const auto reversed = [](const Tensor& y) { return IsInteger(y.dtype()) ? ~y : -y; };
  const ValuesAndIndices top = TopK(reversed(x), size, axis);
  return {reversed(top.values), top.indices};
}

}  // namespace detail

// NaN comes last in both directions.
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
