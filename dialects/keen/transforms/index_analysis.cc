#include "dialects/keen/transforms/index_analysis.h"

#include "dialects/keen/ir/primitive.h"
#include "lib/primitives/verifier.h"

namespace keen::ir {
namespace {

// The strides that walk the same memory in shape `to`, if there are any.
std::optional<Dims> ReshapeStrides(DimSpan from, DimSpan strides, DimSpan to) {
  Dims reshaped(to.size(), 0);
  int source = static_cast<int>(from.size());
  int64_t remaining = 1;  // elements of the current evenly spaced run that no axis has taken yet
  int64_t stride = 0;
  for (size_t axis = to.size(); axis-- > 0;) {
    while (remaining % to[axis] != 0) {
      if (from[--source] == 1) continue;
      if (remaining == 1) stride = strides[source];
      if (strides[source] != stride * remaining) return std::nullopt;
      remaining *= from[source];
    }
    reshaped[axis] = stride;
    stride *= to[axis];
    remaining /= to[axis];
  }
  return reshaped;
}

bool ApplyView(const Primitive& primitive, DimSpan from, StridedView& view) {
  const Dims& to = primitive.type.shape;
  switch (primitive.opcode) {
    case Opcode::kBroadcast:
      for (size_t axis = 0; axis < from.size(); ++axis) {
        if (from[axis] == 1) view.strides[axis] = 0;
      }
      view.strides.insert(view.strides.begin(), to.size() - from.size(), 0);
      return true;
    case Opcode::kTranspose:
      view.strides = Permute(view.strides, primitive.axes);
      return true;
    case Opcode::kSlice:
      for (size_t axis = 0; axis < from.size(); ++axis) {
        view.offset += primitive.offsets[axis] * view.strides[axis];
        view.strides[axis] *= to[axis] > 1 ? primitive.strides[axis] : 0;
      }
      return true;
    case Opcode::kReshape: {
      const std::optional<Dims> strides = ReshapeStrides(from, view.strides, to);
      if (strides) view.strides = *strides;
      return strides.has_value();
    }
    default:
      return false;
  }
}

}  // namespace

RowLayout RowLayout::Of(DimSpan shape, DimSpan reduced_axes) {
  RowLayout layout;
  for (int64_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 1) continue;
    const bool is_reduced = llvm::is_contained(reduced_axes, axis);
    if (layout.runs.empty() || layout.runs.back().is_reduced != is_reduced)
      layout.runs.push_back({1, is_reduced});
    layout.runs.back().size = ElementCount({layout.runs.back().size, shape[axis]});
  }
  return layout;
}

RowLayout RowLayout::OfBroadcast(DimSpan from, DimSpan to) {
  const size_t added = to.size() - from.size();
  Dims stretched;
  for (size_t axis = 0; axis < to.size(); ++axis) {
    if (axis < added || from[axis - added] == 1) stretched.push_back(axis);
  }
  return Of(to, stretched);
}

int64_t RowLayout::Product(bool is_reduced) const {
  Dims sizes;
  for (const Run& run : runs) sizes.push_back(run.is_reduced == is_reduced ? run.size : 1);
  return ElementCount(sizes);
}

std::optional<StridedView> ResolveViews(mlir::Value value,
                                        llvm::function_ref<bool(mlir::Value)> is_stored) {
  llvm::SmallVector<PrimitiveOp> views;
  for (; !is_stored(value); value = views.back()->getOperand(0)) {
    if (FamilyOf(value) != Family::kView || TypeOf(value).element_count() == 0) return std::nullopt;
    views.push_back(value.getDefiningOp<PrimitiveOp>());
  }
  StridedView view{value, 0, RowMajorStrides(TypeOf(value).shape)};
  for (const PrimitiveOp op : llvm::reverse(views)) {
    if (!ApplyView(Describe(op), TypeOf(op->getOperand(0)).shape, view)) return std::nullopt;
  }
  return view;
}

}  // namespace keen::ir
