// NumPy's indexing, for reading and for updates.
#ifndef KEEN_CPP_OPS_INDEXING_HPP_
#define KEEN_CPP_OPS_INDEXING_HPP_

#include "keen/cpp/ops/pieces.hpp"
#include "keen/cpp/ops/subscript.hpp"

namespace keen {
inline namespace v1 {

inline Tensor Tensor::operator[](const Subscript& subscript) const {
  return Adopt(Checked(KEEN_Select, CurrentContext(), CheckedHandle("Index"),
                       subscript.ToC().data(), subscript.size()));
}

inline Tensor Tensor::With(const Subscript& subscript, const Operand& value) const {
  return Adopt(Checked(KEEN_UpdateSelection, CurrentContext(), CheckedHandle("With"),
                       subscript.ToC().data(), subscript.size(),
                       value.Beside(dtype()).CheckedHandle("With")));
}

namespace detail {

// Adds `size` to negative indices. Those that are out of range stay as they are, for the error.
inline Tensor FromStart(const Tensor& indices, const DynamicInt& size) {
  Tensor wide = Cast(indices, TF_INT64);
  if (!IsSigned(indices.dtype())) return wide;
  const Tensor moved = wide + size.ToTensor();
  return Where((wide < 0) & (moved >= 0), moved, wide);
}

}  // namespace detail

// Picks along one axis by `indices`, such as those of ArgSort or TopK, which have the rank of `x`.
// The other axes broadcast, and negative indices count from the end.
inline Tensor TakeAlongAxis(const Tensor& x, const Tensor& indices, int axis = -1) {
  axis = detail::AxisOf("TakeAlongAxis", x, axis);
  const int last = x.rank() - 1;
  if (indices.rank() != x.rank() || !detail::IsInteger(indices.dtype())) {
    detail::Refuse("TakeAlongAxis",
                   "the indices are " + DTypeName(indices.dtype()) + ToString(indices.shape()) +
                       "; expected integers with as many axes as " + ToString(x.shape()));
  }
  const DynamicShape sizes = ShapeOf(x);
  const DynamicShape counts = ShapeOf(indices);
  const DynamicShape common = detail::CommonShape(sizes, counts);
  const auto lined_up = [&](const Tensor& tensor, const DynamicInt& size) {
    return SwapAxes(BroadcastTo(tensor, detail::Spliced(common, axis, axis, {size})), axis, last);
  };
  const Tensor places = lined_up(detail::FromStart(indices, sizes[axis]), counts[axis]);
  return SwapAxes(Op("GatherV2", {lined_up(x, sizes[axis]), places, Tensor(last)})
                      .Int("batch_dims", last)
                      .Result(),
                  axis, last);
}

}  // namespace v1
}  // namespace keen

#endif  // KEEN_CPP_OPS_INDEXING_HPP_
