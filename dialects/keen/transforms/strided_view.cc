#include "dialects/keen/transforms/strided_view.h"

#include "dialects/keen/ir/primitive.h"
#include "lib/ir/affine_map.h"

namespace keen::ir {
namespace {

using Axis = StridedView::Axis;

Axis Even(int64_t size, int64_t stride) { return size > 1 ? Axis{{size, stride}} : Axis(); }

bool Reshape(DimSpan shape, StridedView& view) {
  Axis digits;
  for (const Axis& axis : view.axes) {
    for (const StridedView::Digit& digit : axis) {
      if (!digits.empty() && digits.back().stride == digit.extent * digit.stride) {
        digits.back() = {digits.back().extent * digit.extent, digit.stride};
      } else {
        digits.push_back(digit);
      }
    }
  }
  view.axes.assign(shape.size(), {});
  for (size_t axis = shape.size(); axis-- > 0;) {
    for (int64_t missing = shape[axis]; missing > 1;) {
      StridedView::Digit& last = digits.back();
      const int64_t taken = std::min(missing, last.extent);
      if (missing % taken != 0 || last.extent % taken != 0) return false;
      view.axes[axis].insert(view.axes[axis].begin(), {taken, last.stride});
      missing /= taken;
      last = {last.extent / taken, last.stride * taken};
      if (last.extent == 1) digits.pop_back();
    }
  }
  return true;
}

// An axis of several digits can only be moved whole.
bool ApplyMap(const AffineMap& map, DimSpan from, DimSpan to, StridedView& view) {
  std::vector<Axis> axes(to.size());
  Dims strides(to.size(), 0);
  for (size_t source = 0; source < from.size(); ++source) {
    const Axis& digits = view.axes[source];
    if (digits.size() == 1) view.offset += map.offsets[source] * digits[0].stride;
    for (size_t axis = 0; axis < to.size(); ++axis) {
      const int64_t step = map.Step(axis, source);
      if (step == 0) continue;
      if (digits.size() == 1) strides[axis] += step * digits[0].stride;
      if (digits.size() <= 1) continue;
      if (step != 1 || to[axis] != from[source] || !axes[axis].empty()) return false;
      axes[axis] = digits;
    }
    const auto is_moved = [&](int64_t axis) { return map.Step(axis, source) != 0; };
    if (digits.size() > 1 && llvm::none_of(Sequence(to.size()), is_moved)) return false;
  }
  for (size_t axis = 0; axis < to.size(); ++axis) {
    if (axes[axis].empty()) {
      axes[axis] = Even(to[axis], strides[axis]);
    } else if (strides[axis] != 0) {
      return false;
    }
  }
  view.axes = std::move(axes);
  return true;
}

}  // namespace

StridedView StridedView::Dense(DimSpan shape) {
  StridedView view;
  for (const auto [size, stride] : llvm::zip(shape, RowMajorStrides(shape)))
    view.axes.push_back(Even(size, stride));
  return view;
}

bool StridedView::Apply(const Primitive& view, DimSpan from) {
  if (view.opcode == Opcode::kReshape) return Reshape(view.type.shape, *this);
  return view.opcode != Opcode::kDynamicSlice &&
         ApplyMap(AffineMap::Of(view, from), from, view.type.shape, *this);
}

bool StridedView::SuitsDot(unsigned operand) const {
  return operand == 0 || llvm::all_of(llvm::ArrayRef(axes).take_back(2),
                                      [](const Axis& axis) { return axis.size() <= 1; });
}

std::optional<StridedView> ResolveViews(mlir::Value value, IsStored is_stored) {
  llvm::SmallVector<PrimitiveOp> views;
  for (; !is_stored(value); value = views.back()->getOperand(0)) {
    if (FamilyOf(value) != Family::kView || TypeOf(value).element_count() == 0) return std::nullopt;
    views.push_back(value.getDefiningOp<PrimitiveOp>());
  }
  StridedView view = StridedView::Dense(TypeOf(value).shape);
  view.source = value;
  for (const PrimitiveOp op : llvm::reverse(views)) {
    if (!view.Apply(Describe(op), TypeOf(op->getOperand(0)).shape)) return std::nullopt;
  }
  return view;
}

std::optional<StridedView> ResolveDotOperand(mlir::OpOperand& use, IsStored is_stored) {
  std::optional<StridedView> view = ResolveViews(use.get(), is_stored);
  return view && view->SuitsDot(use.getOperandNumber()) ? view : std::nullopt;
}

}  // namespace keen::ir
