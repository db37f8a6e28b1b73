// Convolutions and pools, on images of the shape [batch, height, width, channels].
#ifndef KEEN_CPP_OPS_CONVOLUTION_HPP_
#define KEEN_CPP_OPS_CONVOLUTION_HPP_

#include <string>
#include <vector>

#include "keen/cpp/ops/pieces.hpp"

namespace keen {
inline namespace v1 {

// One number for both axes of an image, or `{height, width}`.
struct HeightWidth {
  HeightWidth(int64_t both) : height(both), width(both) {}
  HeightWidth(int64_t for_height, int64_t for_width) : height(for_height), width(for_width) {}

  // As an op's attribute, which has a number for each axis of the images.
  std::vector<int64_t> ToAttribute() const { return {1, height, width, 1}; }

  int64_t height;
  int64_t width;
};

// What is added around an image.
struct Padding {
  // "VALID" adds nothing. "SAME" adds what makes the result's size that of the image divided by the
  // stride, rounded up; an odd row or column goes at the end.
  Padding(const char* name) : kind(name != nullptr ? name : "") {}
  // The same number of rows and columns on all sides.
  template <typename Integer, typename = detail::IfInteger<Integer>>
  Padding(Integer all) : Padding(all, all) {}
  Padding(int64_t rows, int64_t columns) : Padding(rows, rows, columns, columns) {}
  Padding(int64_t above, int64_t below, int64_t before, int64_t after)
      : kind("EXPLICIT"), top(above), bottom(below), left(before), right(after) {}

  bool is_explicit() const { return kind == "EXPLICIT"; }
  // Sets the op's attributes.
  Op& ApplyTo(Op& op) const {
    if (is_explicit()) op.Ints("explicit_paddings", {0, 0, top, bottom, left, right, 0, 0});
    return op.String("padding", kind);
  }

  std::string kind;
  int64_t top = 0;
  int64_t bottom = 0;
  int64_t left = 0;
  int64_t right = 0;
};

namespace detail {

inline void CheckRank(const char* function, const char* name, const Tensor& x, int rank) {
  if (KnownRank(function, x) == rank) return;
  Refuse(function, name + (" has the shape " + ToString(x.shape())) + "; expected " +
                       std::to_string(rank) + " axes");
}

inline Tensor Pool(const char* name, const Tensor& images, HeightWidth size, HeightWidth stride,
                   const Padding& padding) {
  return padding
      .ApplyTo(Op(name, {images})
                   .Ints("ksize", size.ToAttribute())
                   .Ints("strides", stride.ToAttribute()))
      .Result();
}

}  // namespace detail

// The filter is [height, width, inputs / groups, outputs]. So a filter with fewer inputs than the
// images have channels makes a grouped convolution, and one with a single input a depthwise one.
inline Tensor Conv2D(const Tensor& images, const Tensor& filter, HeightWidth stride = 1,
                     const Padding& padding = "SAME", HeightWidth dilation = 1) {
  return padding
      .ApplyTo(Op("Conv2D", {images, filter})
                   .Ints("strides", stride.ToAttribute())
                   .Ints("dilations", dilation.ToAttribute()))
      .Result();
}

// Conv2D on [batch, length, channels], with a filter [width, inputs / groups, outputs]. Two numbers
// for the padding are what goes before and after.
inline Tensor Conv1D(const Tensor& x, const Tensor& filter, int64_t stride = 1,
                     Padding padding = "SAME", int64_t dilation = 1) {
  detail::CheckRank("Conv1D", "the input", x, 3);
  detail::CheckRank("Conv1D", "the filter", filter, 3);
  if (padding.top != padding.bottom || padding.left != padding.right)
    detail::Refuse("Conv1D", "the padding has four numbers; expected one, or {before, after}");
  if (padding.is_explicit()) padding = {0, 0, padding.top, padding.right};
  return Squeeze(
      Conv2D(ExpandDims(x, 1), ExpandDims(filter, 0), {1, stride}, padding, {1, dilation}), 1);
}

// The gradient of Conv2D with respect to its images, which makes images larger. The filter is
// [height, width, outputs, inputs]. "SAME" multiplies each size by the stride. Otherwise a size
// becomes `(size - 1) * stride + filter size - padding on both sides + output_padding`.
inline Tensor ConvTranspose2D(const Tensor& images, const Tensor& filter, HeightWidth stride = 1,
                              const Padding& padding = "SAME", HeightWidth output_padding = 0) {
  detail::CheckRank("ConvTranspose2D", "the input", images, 4);
  detail::CheckRank("ConvTranspose2D", "the filter", filter, 4);
  const DynamicShape window = ShapeOf(filter);
  DynamicShape shape = ShapeOf(images);
  const auto grow = [&](int axis, int64_t step, int64_t before, int64_t after, int64_t extra) {
    const bool is_same = padding.kind == "SAME";
    if (extra < 0 || extra >= step || (is_same && extra != 0)) {
      detail::Refuse("ConvTranspose2D",
                     "the output padding is " + std::to_string(extra) + " and the stride " +
                         std::to_string(step) +
                         "; expected from 0 to less than the stride, and 0 with \"SAME\"");
    }
    shape[axis] = detail::Product({shape[axis], step});
    if (!is_same)
      shape[axis] = detail::Total({shape[axis], window[axis - 1], extra - step,
                                   detail::Product({detail::Total({before, after}), -1})});
  };
  grow(1, stride.height, padding.top, padding.bottom, output_padding.height);
  grow(2, stride.width, padding.left, padding.right, output_padding.width);
  shape[3] = window[2];
  return padding
      .ApplyTo(Op("Conv2DBackpropInput", {shape.ToTensor(TF_INT32), filter, images})
                   .Ints("strides", stride.ToAttribute()))
      .Result();
}

// The largest element of each window. Padding never wins.
inline Tensor MaxPool(const Tensor& images, HeightWidth size, HeightWidth stride,
                      const Padding& padding = "VALID") {
  return detail::Pool("MaxPool", images, size, stride, padding);
}
// The same over windows that do not overlap.
inline Tensor MaxPool(const Tensor& images, HeightWidth size, const char* padding = "VALID") {
  return MaxPool(images, size, size, padding);
}

// The mean of each window. Padding by numbers counts as zeros, and that of "SAME" does not count.
inline Tensor AvgPool(const Tensor& images, HeightWidth size, HeightWidth stride,
                      const Padding& padding = "VALID") {
  if (!padding.is_explicit()) return detail::Pool("AvgPool", images, size, stride, padding);
  const Tensor padded =
      Pad(images, {{0, 0}, {padding.top, padding.bottom}, {padding.left, padding.right}, {0, 0}});
  return detail::Pool("AvgPool", padded, size, stride, "VALID");
}
// The same over windows that do not overlap.
inline Tensor AvgPool(const Tensor& images, HeightWidth size, const char* padding = "VALID") {
  return AvgPool(images, size, size, padding);
}

}  // namespace v1
}  // namespace keen

#endif  // KEEN_CPP_OPS_CONVOLUTION_HPP_
