#include "lib/ops/nn/convolution.h"

#include "lib/ops/builder/derivative.h"
#include "lib/ops/nn/image_geometry.h"

namespace keen::ops {
namespace {

// The operands of a convolution, each as a matrix for each group.
class Matrices {
 public:
  explicit Matrices(const Convolution& convolution)
      : c_(convolution),
        rows_(ProductOfSizes(WindowedShape(c_.batch, c_.axes, 1))),
        taps_(ProductOfSizes(Each(c_.axes, &WindowAxis::taps))),
        depth_(MultiplySizes(taps_, c_.inputs)) {}

  Value Product(Value image, Value filter) const {
    const Value result = is_depthwise() ? Sum(DepthwisePatches(image) * DepthwiseFilter(filter), 1)
                         : has_thin_groups()
                             ? ProductAcrossGroups(image, filter)
                             : Swapped(MatMul(Patches(image), Grouped(filter, depth_)));
    return Reshape(result, WindowedShape(c_.batch, c_.axes, c_.groups * c_.outputs));
  }

  // The gradient of each tap of each window.
  Value PatchGradient(Value filter, Value gradient) const {
    const Dims shape = Join({{c_.batch},
                             Each(c_.axes, &WindowAxis::count),
                             Each(c_.axes, &WindowAxis::taps),
                             {c_.groups * c_.inputs}});
    if (is_depthwise())
      return Reshape(Sum(DepthwiseResult(gradient) * DepthwiseFilter(filter), -1), shape);
    const Value patches =
        MatMul(Grouped(gradient, rows_), TransposeMatrices(Grouped(filter, depth_)));
    return Reshape(Transpose(Reshape(patches, {c_.groups, rows_, taps_, c_.inputs}), {1, 2, 0, 3}),
                   shape);
  }

  Value FilterGradient(Value image, Value gradient) const {
    const Value result =
        is_depthwise()
            ? SumByLines(DepthwisePatches(image) * DepthwiseResult(gradient))
            : Swapped(MatMul(TransposeMatrices(Patches(image)), Grouped(gradient, rows_)));
    return Reshape(result,
                   Join({Each(c_.axes, &WindowAxis::taps), {c_.inputs, c_.groups * c_.outputs}}));
  }

  // The filter that takes the outputs to the inputs, with its taps in reverse.
  Value Mirrored(Value filter) const {
    const Value reversed =
        Slice(Reshape(filter, {taps_, c_.inputs, c_.groups, c_.outputs}), {taps_ - 1, 0, 0, 0},
              {taps_, c_.inputs, c_.groups, c_.outputs}, {-1, 1, 1, 1});
    return Reshape(Transpose(reversed, {0, 3, 2, 1}),
                   Join({Each(c_.axes, &WindowAxis::taps), {c_.outputs, c_.groups * c_.inputs}}));
  }

 private:
  bool is_depthwise() const { return c_.inputs == 1 && c_.groups > 1; }

  // A matmul for each would leave most lanes idle.
  bool has_thin_groups() const { return c_.groups >= 8 && c_.outputs <= 4 && rows_ > 0; }

  // With the groups last, as a depthwise convolution has them.
  Value ProductAcrossGroups(Value image, Value filter) const {
    const int64_t line = c_.axes.back().count;
    const int64_t pixels = ProductOfSizes(image.shape().first(image.rank() - 1));
    const Value turned =
        Reshape(TransposeMatrices(Reshape(image, {pixels, c_.groups, c_.inputs})), image.shape());
    const Value windows =
        Reshape(Windows(turned, c_.axes), {rows_ / line, line, taps_, c_.inputs, c_.groups});
    const Value weights =
        Transpose(Reshape(filter, {taps_, c_.inputs, c_.groups, c_.outputs}), {3, 1, 0, 2});
    const Value products =
        ExpandDims(Transpose(windows, {0, 1, 3, 2, 4}), 1) * ExpandDims(weights, 1);
    return Transpose(Sum(products, Dims{3, 4}), {0, 2, 3, 1});
  }

  static Value Swapped(Value x) { return Transpose(x, {1, 0, 2}); }
  // [groups, rows, outputs], of the filter or the result.
  Value Grouped(Value x, int64_t rows) const {
    return Swapped(Reshape(x, {rows, c_.groups, c_.outputs}));
  }
  // [groups, rows, depth]
  Value Patches(Value image) const {
    const Value windows = Reshape(Windows(image, c_.axes), {rows_, taps_, c_.groups, c_.inputs});
    return Reshape(Transpose(windows, {2, 0, 1, 3}), {c_.groups, rows_, depth_});
  }

  // Over the first axis. Summing each line of windows first lets all taps read it from the cache.
  Value SumByLines(Value products) const {
    if (products.is_empty()) return Sum(products, 0);
    const int64_t line = c_.axes.back().count;
    return Sum(Sum(Reshape(products, Join({{rows_ / line, line}, products.shape().subspan(1)})), 1),
               0);
  }

  // These broadcast to [rows, taps, groups, outputs].
  Value DepthwisePatches(Value image) const {
    return Reshape(Windows(image, c_.axes), {rows_, taps_, c_.groups, 1});
  }
  Value DepthwiseFilter(Value filter) const {
    return Reshape(filter, {taps_, c_.groups, c_.outputs});
  }
  Value DepthwiseResult(Value result) const {
    return Reshape(result, {rows_, 1, c_.groups, c_.outputs});
  }

  const Convolution& c_;
  const int64_t rows_;
  const int64_t taps_;
  const int64_t depth_;
};

}  // namespace

Value Convolution::Forward(Value image, Value filter) const {
  return WithDerivative(Matrices(*this).Product(image, filter), {image, filter},
                        [self = *this, image, filter](Value gradient, Value) {
                          return std::vector{self.InputGradient(filter, gradient),
                                             self.FilterGradient(image, gradient)};
                        });
}

// Without strides this is a convolution too. With them, the gradients of the patches are only
// taps / strides times as many as the pixels, and are computed first.
Value Convolution::InputGradient(Value filter, Value gradient) const {
  const bool has_strides = std::ranges::max(Each(axes, &WindowAxis::stride)) > 1;
  if (has_strides || gradient.is_empty())
    return OverlapAdd(Matrices(*this).PatchGradient(filter, gradient), axes);
  Convolution mirror = *this;
  std::swap(mirror.inputs, mirror.outputs);
  for (WindowAxis& axis : mirror.axes) {
    std::swap(axis.input, axis.count);
    axis.before = axis.span() - 1 - axis.before;
  }
  return mirror.Forward(gradient, Matrices(*this).Mirrored(filter));
}

Value Convolution::FilterGradient(Value image, Value gradient) const {
  return Matrices(*this).FilterGradient(image, gradient);
}

}  // namespace keen::ops
