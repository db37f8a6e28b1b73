#include "lib/ops/image/resampler.h"

#include <algorithm>

#include "lib/ops/builder/elementwise.h"
#include "lib/ops/builder/layout.h"
#include "lib/ops/builder/scatter.h"
#include "lib/ops/builder/shapes.h"

namespace keen::ops {
namespace {

constexpr int64_t kMinVectorLength = 8;

int64_t GroupFor(int64_t inner) { return inner > 0 && inner < kMinVectorLength ? inner : 1; }

}  // namespace

Resampler::Resampler(Builder& builder, DimSpan shape, int axis, int64_t size, int64_t count)
    : shape_(shape.begin(), shape.end()),
      axis_(axis),
      size_(size),
      count_(count),
      outer_(ProductOfSizes(shape.first(axis))),
      group_(GroupFor(ProductOfSizes(shape.subspan(axis + 1)))),
      inner_(ProductOfSizes(shape.subspan(axis + 1)) / group_),
      entries_(builder.Iota(
          {IndexTypeFor(MultiplySizes(std::max(size, count), group_)), {count * group_, 1}}, 0)) {}

Value Resampler::places() const {
  return Convert(group_ == 1 ? entries_ : entries_ / group_, DType::kF32);
}

Value Resampler::Take(Value image, Value positions) const {
  const Value indices = Reshape(Indices(positions), {positions.element_count(), 1});
  const Value samples =
      TakeAlongAxis(Lines(image), Broadcast(indices, {outer_, indices.size(0), inner_}), 1);
  return Reshape(samples,
                 Join({{outer_}, positions.shape().first(positions.rank() - 1), {inner_}}));
}

Value Resampler::Put(Value image, Value positions, Value samples) const {
  return Reshape(ScatterAlongAxis(Lines(image), Indices(positions), samples, 1, Combiner::kAdd),
                 image.shape());
}

Value Resampler::ToImage(Value samples) const { return Reshape(samples, ShapeWith(count_)); }

Value Resampler::ToSamples(Value image) const {
  return Reshape(image, {outer_, count_ * group_, inner_});
}

Dims Resampler::ShapeWith(int64_t pixels) const {
  Dims shape = shape_;
  shape[axis_] = pixels;
  return shape;
}

Value Resampler::Lines(Value image) const {
  return Reshape(image, {outer_, size_ * group_, inner_});
}

Value Resampler::Indices(Value positions) const {
  const Value pixels = Minimum(Maximum(Convert(positions, entries_.dtype()), 0), size_ - 1);
  return group_ == 1 ? pixels : pixels * group_ + Rem(entries_, group_);
}

Value NearestPixel(Value position) {
  const Value below = Floor(position);
  return Select(position - below >= 0.5, below + 1, below);
}

Value Lerp(Value a, Value b, Value fraction) { return a + (b - a) * fraction; }

}  // namespace keen::ops
