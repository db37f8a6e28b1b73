// Reading and writing images [batch, height, width, channels] at computed rows or columns.
#ifndef KEEN_LIB_OPS_IMAGE_RESAMPLER_H_
#define KEEN_LIB_OPS_IMAGE_RESAMPLER_H_

#include "lib/ops/builder/builder.h"

namespace keen::ops {

// One axis of an image, which has `size` pixels and is sampled at `count` places. Tables, of
// positions and of weights, have an entry for each place, and broadcast against samples.
class Resampler {
 public:
  // `shape` gives the sizes of the other axes.
  Resampler(Builder& builder, DimSpan shape, int axis, int64_t size, int64_t count);

  int64_t size() const { return size_; }
  int64_t count() const { return count_; }
  // The table of 0, 1, 2 and so on, in f32.
  Value places() const;

  // Samples at whole `positions`, which are clamped. A table with a leading axis of taps gives
  // samples whose axis 1 is that one.
  Value Take(Value image, Value positions) const;
  // The transpose: adds each sample to the pixel at its position.
  Value Put(Value image, Value positions, Value samples) const;

  // Between samples and an image with `count` pixels on the axis.
  Value ToImage(Value samples) const;
  Value ToSamples(Value image) const;
  // The shape of the image that is sampled.
  Dims source_shape() const { return ShapeWith(size_); }

 private:
  Dims ShapeWith(int64_t pixels) const;
  Value Lines(Value image) const;
  Value Indices(Value positions) const;

  Dims shape_;
  int axis_;
  int64_t size_;
  int64_t count_;
  // Samples are [outer, count * group, inner]. Pixels too narrow for a vector are a `group` of
  // table entries each, so that vectors run along the whole row.
  int64_t outer_;
  int64_t group_;
  int64_t inner_;
  Value entries_;
};

// The nearest whole number to a position that is not negative. Ties go up.
Value NearestPixel(Value position);
// The point that lies `fraction` of the way from `a` to `b`.
Value Lerp(Value a, Value b, Value fraction);

}  // namespace keen::ops

#endif  // KEEN_LIB_OPS_IMAGE_RESAMPLER_H_
