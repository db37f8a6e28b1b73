#include "lib/c_api/selection.h"

#include <algorithm>
#include <string>
#include <utility>

#include "keen/cpp/ops/indexing.hpp"

namespace keen::c_api {
namespace {

using namespace detail;
using Kind = SubscriptEntry::Kind;

// Runs StridedSlice, or TensorStridedSliceUpdate if there is a `value`. Arrays take whole axes.
Tensor StridedSlice(const Tensor& x, const std::vector<SubscriptEntry>& indices,
                    const Tensor* value = nullptr) {
  DynamicShape begin;
  DynamicShape end;
  Shape strides;
  int64_t no_begin = 0;
  int64_t no_end = 0;
  int64_t ellipsis = 0;
  int64_t new_axes = 0;
  int64_t positions = 0;
  for (const SubscriptEntry& index : indices) {
    const int64_t bit = int64_t{1} << strides.size();
    if (index.kind == Kind::kPosition) positions |= bit;
    if (index.kind == Kind::kNewAxis) new_axes |= bit;
    if (index.kind == Kind::kEllipsis) ellipsis |= bit;
    if (!index.range.start) no_begin |= bit;
    if (!index.range.stop && index.kind != Kind::kPosition) no_end |= bit;
    begin.push_back(index.range.start.value_or(0));
    end.push_back(index.range.stop.value_or(0));
    strides.push_back(index.range.step);
  }
  Op op(value != nullptr ? "TensorStridedSliceUpdate" : "StridedSlice",
        {x, begin.ToTensor(), end.ToTensor(), IntList(strides)});
  if (value != nullptr) op.Input(*value);
  return op.Int("begin_mask", no_begin)
      .Int("end_mask", no_end)
      .Int("ellipsis_mask", ellipsis)
      .Int("new_axis_mask", new_axes)
      .Int("shrink_axis_mask", positions)
      .Result();
}

void CheckMask(const Tensor& mask, const Tensor& x, int first_axis) {
  for (int axis = 0; axis < mask.rank(); ++axis) {
    const int64_t size = x.size(first_axis + axis);
    if (size == mask.size(axis) || size < 0 || mask.size(axis) < 0) continue;
    Refuse("Index", "a mask of shape " + ToString(mask.shape()) + " does not match " +
                        ToString(x.shape()) + " from axis " + std::to_string(first_axis));
  }
}

// A subscript as two steps: a strided slice, and then picking from that by the arrays of indices.
class Selection {
 public:
  Selection(const Tensor& x, const std::vector<SubscriptEntry>& subscript) : x_(x) {
    const int named_axes = CountAxes(subscript);
    int axis = 0;
    int sliced_axis = 0;
    int runs = 0;  // of neighbouring arrays and positions
    bool is_in_run = false;
    for (const SubscriptEntry& index : subscript) {
      const bool is_array = index.kind == Kind::kArray || index.kind == Kind::kMask;
      const bool was_in_run = std::exchange(is_in_run, is_array || index.kind == Kind::kPosition);
      if (is_in_run && !was_in_run) ++runs;
      const int axes = index.kind == Kind::kEllipsis ? x.rank() - named_axes : AxesOf(index);
      if (is_array) {
        AddArrays(index, axis, sliced_axis);
      } else {
        slice_.push_back(index);
      }
      axis += axes;
      if (index.kind != Kind::kPosition) sliced_axis += index.kind == Kind::kNewAxis ? 1 : axes;
    }
    if (runs == 1 && !arrays_.empty()) place_ = static_cast<int>(axes_[0]);
  }

  Tensor Read() const {
    Tensor sliced = Sliced();
    if (arrays_.empty()) return sliced;
    if (arrays_.size() == 1 && place_ == axes_[0]) return Gather(sliced, arrays_[0], place_);
    const Tensor base = ToFront(sliced, axes_);
    const Tensor points = Points();
    const DynamicShape shape = ResultShape(base, points);
    // The op refuses an empty tensor, even if it is to pick no element.
    if (base.numel() == 0 && Product(shape).Is(0)) return Reshape(base, shape);
    return FromFront(Op("GatherNd", {base, points}).Result(), PlacesOf(points));
  }

  Tensor Write(const Tensor& value) const {
    if (arrays_.empty())
      return is_whole() ? Fit(value, ShapeOf(x_)) : StridedSlice(x_, slice_, &value);
    const Tensor base = ToFront(Sliced(), axes_);
    const Tensor points = Points();
    const Tensor updates = ToFront(Fit(value, ResultShape(base, points)), PlacesOf(points));
    if (base.numel() == 0 && updates.numel() == 0) return x_;
    const Tensor updated =
        FromFront(Op("TensorScatterUpdate", {base, points, updates}).Result(), axes_);
    return is_whole() ? updated : StridedSlice(x_, slice_, &updated);
  }

 private:
  static int AxesOf(const SubscriptEntry& index) {
    if (index.kind == Kind::kNewAxis || index.kind == Kind::kEllipsis) return 0;
    return index.kind == Kind::kMask ? index.array.rank() : 1;
  }

  // Checks the subscript, and gives the number of axes that it names.
  int CountAxes(const std::vector<SubscriptEntry>& subscript) const {
    int axes = 0;
    int entries = 0;
    int ellipses = 0;
    for (const SubscriptEntry& index : subscript) {
      if (index.range.step == 0) Refuse("Index", "the step of a Range is 0");
      axes += AxesOf(index);
      entries += std::max(AxesOf(index), 1);
      if (index.kind == Kind::kEllipsis && ++ellipses > 1)
        Refuse("Index", "the ellipsis appears twice");
      if (entries > kMaxIndices)
        Refuse("Index", "with one for each axis of a mask, there are more than " +
                            std::to_string(kMaxIndices) + " indices");
    }
    if (x_.rank() >= 0 && axes > x_.rank()) {
      Refuse("Index", "got indices for " + std::to_string(axes) + " axes, but the shape is " +
                          ToString(x_.shape()));
    }
    return axes;
  }

  // A mask stands for one array for each of its axes.
  void AddArrays(const SubscriptEntry& index, int axis, int sliced_axis) {
    KnownRank("Index", x_);
    if (index.kind == Kind::kMask) {
      CheckMask(index.array, x_, axis);
      for (const Tensor& array : Unstack(Op("Where", {index.array}).Result(), 1))
        arrays_.push_back(array);
    } else {
      arrays_.push_back(FromStart(index.array, ShapeOf(x_)[axis]));
    }
    for (int i = 0; i < AxesOf(index); ++i) {
      axes_.push_back(sliced_axis + i);
      slice_.push_back({Kind::kRange});
    }
  }

  bool is_whole() const {
    return std::all_of(slice_.begin(), slice_.end(), [](const SubscriptEntry& index) {
      return index.kind != Kind::kNewAxis && !index.range.start && !index.range.stop &&
             index.range.step == 1;
    });
  }
  Tensor Sliced() const { return is_whole() ? x_ : StridedSlice(x_, slice_); }

  // The arrays, broadcast together and stacked along a last axis.
  Tensor Points() const {
    DynamicShape shape;
    for (const Tensor& array : arrays_) shape = CommonShape(shape, ShapeOf(array));
    Tensors columns;
    for (const Tensor& array : arrays_) columns.push_back(BroadcastTo(array, shape));
    return Stack(columns, -1);
  }
  // `base` has the axes that the arrays index at its front.
  DynamicShape ResultShape(const Tensor& base, const Tensor& points) const {
    const DynamicShape point_shape = ShapeOf(points);
    DynamicShape shape = ShapeOf(base);
    shape.erase(shape.begin(), shape.begin() + static_cast<int>(axes_.size()));
    shape.insert(shape.begin() + place_, point_shape.begin(), point_shape.end() - 1);
    return shape;
  }
  // The axes of the result that come from the arrays.
  std::vector<int64_t> PlacesOf(const Tensor& points) const {
    return Iota(points.rank() - 1, place_);
  }

  // As in NumPy, the value may have more leading axes of size 1.
  static Tensor Fit(Tensor value, const DynamicShape& shape) {
    while (value.rank() > static_cast<int>(shape.size()) && value.size(0) == 1)
      value = Squeeze(value, 0);
    return BroadcastTo(value, shape);
  }

  // Moves ascending axes to the front, and back.
  static Tensor ToFront(Tensor x, const std::vector<int64_t>& axes) {
    for (int i = 0; i < static_cast<int>(axes.size()); ++i)
      x = MoveAxis(x, static_cast<int>(axes[i]), i);
    return x;
  }
  static Tensor FromFront(Tensor x, const std::vector<int64_t>& axes) {
    for (int i = static_cast<int>(axes.size()) - 1; i >= 0; --i)
      x = MoveAxis(x, i, static_cast<int>(axes[i]));
    return x;
  }

  const Tensor& x_;
  std::vector<SubscriptEntry> slice_;
  Tensors arrays_;
  std::vector<int64_t> axes_;  // of the slice, one for each array
  int place_ = 0;  // of the arrays' axes in the result; the front, if other indices part them
};

}  // namespace

Tensor Select(const Tensor& x, const std::vector<SubscriptEntry>& subscript) {
  return Selection(x, subscript).Read();
}

Tensor UpdateSelection(const Tensor& x, const std::vector<SubscriptEntry>& subscript,
                       const Tensor& value) {
  if (value.dtype() != x.dtype())
    Refuse("Index",
           "the value is " + DTypeName(value.dtype()) + "; expected " + DTypeName(x.dtype()));
  // One value under one mask needs no list of the places, so it fuses with the ops around it.
  if (subscript.size() == 1 && subscript[0].kind == Kind::kMask && value.rank() == 0 &&
      subscript[0].array.rank() <= x.rank()) {
    Tensor mask = subscript[0].array;
    CheckMask(mask, x, 0);
    while (mask.rank() < x.rank()) mask = ExpandDims(mask, -1);
    return Where(mask, value, x);
  }
  return Selection(x, subscript).Write(value);
}

}  // namespace keen::c_api
