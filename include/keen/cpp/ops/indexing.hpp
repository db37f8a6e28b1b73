// NumPy's indexing, for reading and for updates.
#ifndef KEEN_CPP_OPS_INDEXING_HPP_
#define KEEN_CPP_OPS_INDEXING_HPP_

#include "keen/cpp/ops/selection.hpp"

namespace keen {
inline namespace v1 {

inline Tensor Tensor::operator[](const Subscript& subscript) const {
  return detail::Selection(*this, subscript).Read();
}

inline Tensor Tensor::With(const Subscript& subscript, const Operand& value) const {
  const Tensor tensor = value.Beside(dtype());
  if (tensor.dtype() != dtype()) {
    detail::Refuse(
        "With", "the value is " + DTypeName(tensor.dtype()) + "; expected " + DTypeName(dtype()));
  }
  // One value under one mask needs no list of the places, so it fuses with the ops around it.
  if (subscript.size() == 1 && subscript[0].kind == Index::Kind::kMask && tensor.rank() == 0 &&
      subscript[0].array.rank() <= rank()) {
    Tensor mask = subscript[0].array;
    detail::CheckMask(mask, *this, 0);
    while (mask.rank() < rank()) mask = ExpandDims(mask, -1);
    return Where(mask, tensor, *this);
  }
  return detail::Selection(*this, subscript).Write(tensor);
}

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
