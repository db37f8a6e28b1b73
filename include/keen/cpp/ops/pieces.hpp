// Functions that join, cut, repeat and pick the parts of tensors.
#ifndef KEEN_CPP_OPS_PIECES_HPP_
#define KEEN_CPP_OPS_PIECES_HPP_

#include <string>
#include <utility>
#include <vector>

#include "keen/cpp/ops/shapes.hpp"

namespace keen {
inline namespace v1 {

namespace detail {

// The number of results of an op that cuts a tensor.
inline int PieceCount(const char* function, int64_t count) {
  constexpr int kMaxResults = 65536;
  if (count < 1 || count > kMaxResults) {
    Refuse(function, "got " + std::to_string(count) + " pieces; expected 1 to " +
                         std::to_string(kMaxResults));
  }
  return static_cast<int>(count);
}

inline void CheckPieces(const char* function, const Tensors& pieces) {
  PieceCount(function, static_cast<int64_t>(pieces.size()));
  for (const Tensor& piece : pieces) piece.CheckedHandle(function);
}

}  // namespace detail

// Joins tensors along an axis that they have.
inline Tensor Concat(const Tensors& pieces, int axis = 0) {
  detail::CheckPieces("Concat", pieces);
  if (pieces.size() == 1) return pieces[0];
  return Op("ConcatV2").InputList(pieces).Input(Tensor(axis)).Result();
}

// Joins tensors of one shape along a new axis.
inline Tensor Stack(const Tensors& pieces, int axis = 0) {
  detail::CheckPieces("Stack", pieces);
  return Op("Pack").InputList(pieces).Int("axis", axis).Result();
}

// Cuts an axis into `count` equal pieces.
template <typename Integer, typename = detail::IfInteger<Integer>>
Tensors Split(const Tensor& x, Integer count, int axis = 0) {
  const int pieces = detail::PieceCount("Split", static_cast<int64_t>(count));
  return Op("Split", {Tensor(axis), x}).Int("num_split", pieces).Results(pieces);
}
// Cuts an axis into pieces of these sizes, of which one may be -1 for the rest.
inline Tensors Split(const Tensor& x, const DynamicShape& sizes, int axis = 0) {
  const int pieces = detail::PieceCount("Split", static_cast<int64_t>(sizes.size()));
  return Op("SplitV", {x, sizes.ToTensor(), Tensor(axis)}).Int("num_split", pieces).Results(pieces);
}

// The inverse of Stack. In a traced function, the size of the axis must be known.
inline Tensors Unstack(const Tensor& x, int axis = 0) {
  const int64_t size = x.size(detail::AxisOf("Unstack", x, axis));
  if (size < 0) {
    detail::Refuse("Unstack", "the size of axis " + std::to_string(axis) + " of " +
                                  ToString(x.shape()) + " is not known while tracing");
  }
  if (size == 0) return {};
  const int pieces = detail::PieceCount("Unstack", size);
  return Op("Unpack", {x}).Int("num", pieces).Int("axis", axis).Results(pieces);
}

// The box of `size` whose first corner is `begin`. A size of -1 reaches to the end.
inline Tensor Slice(const Tensor& x, const DynamicShape& begin, const DynamicShape& size) {
  return Op("Slice", {x, begin.ToTensor(), size.ToTensor()}).Result();
}

// Replaces an axis by the axes of `indices`, which are not negative.
inline Tensor Gather(const Tensor& x, const Tensor& indices, int axis = 0) {
  return Op("GatherV2", {x, indices, Tensor(axis)}).Result();
}

// Reverses the order of the elements along these axes.
inline Tensor Flip(const Tensor& x, const Axes& axes) {
  return Op("ReverseV2", {x, IntList(axes)}).Result();
}

// Moves the elements `shift` places along an axis. Those that leave one end enter at the other.
inline Tensor Roll(const Tensor& x, const DynamicInt& shift, int axis) {
  return Op("Roll", {x, shift.ToTensor(), Tensor(axis)}).Result();
}

// Adds elements before and after each axis: `Pad(matrix, {{0, 0}, {1, 2}})`.
inline Tensor Pad(const Tensor& x, const std::vector<std::pair<DynamicInt, DynamicInt>>& widths,
                  const Operand& value = 0) {
  DynamicShape flat;
  for (const auto& [before, after] : widths) flat.insert(flat.end(), {before, after});
  const Tensor paddings = Reshape(flat.ToTensor(), {widths.size(), 2});
  return Op("PadV2", {x, paddings, value.Beside(x.dtype())}).Result();
}

// Repeats the whole of `x` along each axis. The counts line up with the last axes.
inline Tensor Tile(Tensor x, DynamicShape counts) {
  const size_t rank = detail::KnownRank("Tile", x);
  if (counts.size() < rank) counts.insert(counts.begin(), rank - counts.size(), 1);
  for (size_t axes = rank; axes < counts.size(); ++axes) x = ExpandDims(x, 0);
  return Op("Tile", {x, counts.ToTensor()}).Result();
}

// Repeats each element `count` times in a row along an axis.
inline Tensor Repeat(const Tensor& x, const DynamicInt& count, int axis) {
  axis = detail::AxisOf("Repeat", x, axis);
  DynamicShape shape = ShapeOf(x);
  shape.insert(shape.begin() + axis + 1, count);
  return Flatten(BroadcastTo(ExpandDims(x, axis + 1), shape), axis, axis + 1);
}

}  // namespace v1
}  // namespace keen

#endif  // KEEN_CPP_OPS_PIECES_HPP_
