#include "lib/ops/builder/layout.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "lib/ir/affine_map.h"
#include "lib/ir/verifier.h"
#include "lib/ops/builder/require.h"
#include "lib/ops/builder/shapes.h"

namespace keen::ops {
namespace {

Dims Copy(DimSpan dims) { return {dims.begin(), dims.end()}; }

// The row-major strides, but 0 for axes of size 1.
Dims MovingStrides(DimSpan shape) {
  Dims strides = RowMajorStrides(shape);
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 1) strides[axis] = 0;
  }
  return strides;
}

TensorType WithShape(Value x, DimSpan shape) { return {x.dtype(), Copy(shape)}; }

}  // namespace

Value Reshape(Value x, DimSpan shape) {
  if (x.shape() == shape) return x;
  Require(ProductOfSizes(shape) == x.element_count(), "cannot reshape ", x.shape(), " to ", shape,
          ": the element counts differ");
  return x.builder().Emit({Opcode::kReshape, WithShape(x, shape)}, {x});
}

Value ExpandDims(Value x, int64_t axis) {
  Dims shape = x.type().shape;
  shape.insert(shape.begin() + NormalizeAxis(axis, x.rank() + 1), 1);
  return Reshape(x, shape);
}

Value Broadcast(Value x, DimSpan shape) {
  if (x.shape() == shape) return x;
  const int64_t count = ProductOfSizes(shape);
  Require(TryBroadcastShapes(x.shape(), shape) == Copy(shape), "cannot broadcast ", x.shape(),
          " to ", shape);
  if (count == x.element_count()) return Reshape(x, shape);
  return x.builder().Emit({Opcode::kBroadcast, WithShape(x, shape)}, {x});
}

Value Transpose(Value x, DimSpan permutation) {
  Dims axes;
  for (int64_t axis : permutation) axes.push_back(NormalizeAxis(axis, x.rank()));
  Require(axes.size() == x.rank() && std::ranges::is_permutation(axes, Sequence(x.rank())),
          permutation, " is not a permutation of the axes of ", x.shape());
  Dims long_axes;
  for (int64_t axis : axes) {
    if (x.size(axis) != 1) long_axes.push_back(axis);
  }
  const Dims shape = Permute(x.shape(), axes);
  if (std::ranges::is_sorted(long_axes)) return Reshape(x, shape);
  return x.builder().Emit({Opcode::kTranspose, WithShape(x, shape), axes}, {x});
}

Value TransposeMatrices(Value x) {
  return Transpose(x, Join({Sequence(std::max(x.rank() - 2, 0)), {-1, -2}}));
}

Value Slice(Value x, DimSpan starts, DimSpan shape, DimSpan strides) {
  if (x.shape() == shape && std::ranges::count(strides, 1) == x.rank()) return x;
  return x.builder().Emit({Opcode::kSlice, WithShape(x, shape), {}, Copy(starts), Copy(strides)},
                          {x});
}

Value SliceAxis(Value x, int64_t axis, int64_t start, int64_t size) {
  axis = NormalizeAxis(axis, x.rank());
  Dims starts(x.rank(), 0);
  Dims shape = x.type().shape;
  starts[axis] = start;
  shape[axis] = size;
  return Slice(x, starts, shape, Dims(x.rank(), 1));
}

Value DynamicSlice(Value x, DimSpan starts, DimSpan shape) {
  if (x.shape() == shape) return x;
  const Value argument = x.builder().Literal({DType::kI64, {x.rank()}}, starts);
  return x.builder().Emit({Opcode::kDynamicSlice, WithShape(x, shape)}, {x, argument});
}

Value AffineView(Value x, DimSpan shape, DimSpan starts, DimSpan steps) {
  const Primitive view{Opcode::kAffineView, WithShape(x, shape), {}, Copy(starts), Copy(steps)};
  const Value result = x.builder().Emit(view, {x});
  if (result.element_count() != x.element_count() || x.is_empty()) return result;
  return AffineMap::Of(view, x.shape()).FlatStrides(x.shape()) == MovingStrides(shape)
             ? Reshape(x, shape)
             : result;
}

Value TakeAlongAxis(Value x, Value indices, int64_t axis) {
  return x.builder().Emit(
      {Opcode::kGather, WithShape(x, indices.shape()), {NormalizeAxis(axis, x.rank())}},
      {x, indices});
}

Value Pad(Value x, Value fill, DimSpan before, DimSpan after) {
  TensorType type = x.type();
  for (int axis = 0; axis < x.rank(); ++axis) {
    Require(before[axis] >= 0 && after[axis] >= 0, "axis ", axis, " is padded by ", before[axis],
            " and ", after[axis], "; expected no negative amount");
    type.shape[axis] = AddSizes(AddSizes(before[axis], after[axis]), x.size(axis));
  }
  if (type == x.type()) return x;
  return x.builder().Emit({Opcode::kPad, std::move(type), {}, Copy(before)}, {x, fill});
}

Value Concatenate(Values pieces, int64_t axis) {
  const Value first = pieces.front();
  axis = NormalizeAxis(axis, first.rank());
  if (pieces.size() == 1) return first;
  TensorType type = first.type();
  const Dims across = ReducedShape(first.shape(), {axis});
  for (Value piece : pieces.subspan(1)) {
    Require(piece.rank() == first.rank() && ReducedShape(piece.shape(), {axis}) == across,
            "shapes ", first.shape(), " and ", piece.shape(), " may differ only on axis ", axis);
    type.shape[axis] = AddSizes(type.shape[axis], piece.size(axis));
  }
  return first.builder().Emit({Opcode::kConcatenate, std::move(type), {axis}}, pieces);
}

Value Stack(Values pieces, int64_t axis) {
  std::vector<Value> expanded;
  for (Value piece : pieces) {
    Require(piece.shape() == pieces[0].shape(), "shapes ", pieces[0].shape(), " and ",
            piece.shape(), " differ");
    expanded.push_back(ExpandDims(piece, axis));
  }
  return Concatenate(expanded, axis);
}

}  // namespace keen::ops
