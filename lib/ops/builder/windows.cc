#include "lib/ops/builder/windows.h"

#include <algorithm>

#include "lib/ops/builder/derivative.h"
#include "lib/ops/builder/layout.h"
#include "lib/ops/builder/reduction.h"
#include "lib/ops/builder/shapes.h"

namespace keen::ops {
namespace {

// An affine view that takes in, by padding, whatever it reaches outside its operand.
class PaddedView {
 public:
  explicit PaddedView(Value x) : x_(x), offsets_(x.rank(), 0), least_(offsets_), most_(offsets_) {}

  void StartAt(int source, int64_t offset) { offsets_[source] = offset; }

  // The next axis of the result, and how far one step of it moves along axes of the operand.
  void AddAxis(int64_t size, std::initializer_list<std::pair<int, int64_t>> moves) {
    shape_.push_back(size);
    steps_.resize(steps_.size() + x_.rank(), 0);
    for (const auto& [source, step] : moves) {
      if (size <= 1) continue;
      steps_[steps_.size() - x_.rank() + source] = step;
      int64_t& reach = (step < 0 ? least_ : most_)[source];
      reach = AddSizes(reach, MultiplySizes(std::abs(step), size - 1));
    }
  }

  Value Finish(double fill) {
    Builder& builder = x_.builder();
    if (ProductOfSizes(shape_) == 0) return builder.Constant({x_.dtype(), shape_}, 0);
    Dims before;
    Dims after;
    for (int axis = 0; axis < x_.rank(); ++axis) {
      before.push_back(std::max<int64_t>(AddSizes(least_[axis], -offsets_[axis]), 0));
      after.push_back(
          std::max<int64_t>(AddSizes(most_[axis], offsets_[axis] + 1 - x_.size(axis)), 0));
      offsets_[axis] += before.back();
    }
    return AffineView(Pad(x_, builder.Constant({x_.dtype(), {}}, fill), before, after), shape_,
                      offsets_, steps_);
  }

 private:
  Value x_;
  Dims shape_;
  Dims offsets_;
  Dims steps_;
  Dims least_;  // how far the view goes back from the offsets, and forward
  Dims most_;
};

// Puts `spacing - 1` zeros after each element along `axis`.
Value Spread(Value x, int axis, int64_t spacing) {
  Dims after(x.rank() + 1, 0);
  after[axis + 1] = spacing - 1;
  Dims shape = x.type().shape;
  shape[axis] = MultiplySizes(shape[axis], spacing);
  const Value zero = x.builder().Constant({x.dtype(), {}}, 0);
  return Reshape(Pad(ExpandDims(x, axis + 1), zero, Dims(after.size(), 0), after), shape);
}

// With a stride s, pixel j * s + p is tap q * s + p of window j - q, for each q. So the taps of a
// pixel are a view too, and no product by zero is involved.
Value SumOfTaps(Value windows, WindowAxes axes) {
  const int rank = static_cast<int>(axes.size());
  for (int i = 0; i < rank; ++i) {
    WindowAxis& axis = axes[i];
    if (axis.count == 1) axis.stride = axis.span();
    if (axis.stride == 1 || axis.dilation == 1) continue;
    if (axis.taps > 1) windows = Spread(windows, 1 + rank + i, axis.dilation);
    axis.taps = axis.span();
    axis.dilation = 1;
  }

  PaddedView view(windows);
  Dims covered = {windows.size(0)};
  Dims starts = {0};
  view.AddAxis(windows.size(0), {{0, 1}});
  for (int i = 0; i < rank; ++i) {
    const WindowAxis& axis = axes[i];
    const int64_t skipped = axis.before / axis.stride - (axis.before % axis.stride < 0 ? 1 : 0);
    starts.push_back(axis.before - skipped * axis.stride);
    const int64_t blocks = CeilDiv(AddSizes(starts.back(), axis.input), axis.stride);
    view.StartAt(1 + i, skipped);
    view.AddAxis(blocks, {{1 + i, 1}});
    view.AddAxis(axis.stride, {{1 + rank + i, 1}});
    covered.push_back(MultiplySizes(blocks, axis.stride));
  }
  Dims summed;
  for (int i = 0; i < rank; ++i) {
    const WindowAxis& axis = axes[i];
    view.AddAxis(CeilDiv(axis.taps, axis.stride),
                 {{1 + i, -axis.dilation}, {1 + rank + i, axis.stride}});
    summed.push_back(1 + 2 * rank + i);
  }
  view.AddAxis(windows.size(-1), {{1 + 2 * rank, 1}});
  covered.push_back(windows.size(-1));
  starts.push_back(0);
  return Slice(Reshape(Sum(view.Finish(0), summed), covered), starts,
               Join({{windows.size(0)}, Each(axes, &WindowAxis::input), {windows.size(-1)}}),
               Dims(rank + 2, 1));
}

}  // namespace

int64_t WindowAxis::span() const { return AddSizes(MultiplySizes(taps - 1, dilation), 1); }

Dims Each(const WindowAxes& axes, int64_t WindowAxis::* member) {
  Dims values;
  for (const WindowAxis& axis : axes) values.push_back(axis.*member);
  return values;
}

Value Windows(Value image, const WindowAxes& axes, double fill) {
  const int rank = static_cast<int>(axes.size());
  PaddedView view(image);
  view.AddAxis(image.size(0), {{0, 1}});
  for (int i = 0; i < rank; ++i) {
    view.StartAt(1 + i, -axes[i].before);
    view.AddAxis(axes[i].count, {{1 + i, axes[i].stride}});
  }
  for (int i = 0; i < rank; ++i) view.AddAxis(axes[i].taps, {{1 + i, axes[i].dilation}});
  view.AddAxis(image.size(-1), {{1 + rank, 1}});
  return WithDerivative(view.Finish(fill), {image}, [axes](Value gradient, Value) {
    return std::vector{OverlapAdd(gradient, axes)};
  });
}

Value OverlapAdd(Value windows, const WindowAxes& axes) {
  const TensorType type{
      windows.dtype(),
      Join({{windows.size(0)}, Each(axes, &WindowAxis::input), {windows.size(-1)}})};
  if (windows.is_empty() || ProductOfSizes(type.shape) == 0)
    return windows.builder().Constant(type, 0);
  return WithDerivative(SumOfTaps(windows, axes), {windows}, [axes](Value gradient, Value) {
    return std::vector{Windows(gradient, axes)};
  });
}

Dims TapAxes(const WindowAxes& axes) {
  Dims taps = Sequence(axes.size());
  for (int64_t& axis : taps) axis += 1 + std::ssize(axes);
  return taps;
}

Value ForEachTap(Value per_window) {
  const DimSpan shape = per_window.shape();
  return Reshape(per_window,
                 Join({shape.first(shape.size() - 1), Dims(shape.size() - 2, 1), shape.last(1)}));
}

}  // namespace keen::ops
