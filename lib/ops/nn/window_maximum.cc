#include "lib/ops/nn/window_maximum.h"

#include "lib/ops/families.h"

namespace keen::ops {
namespace {

Value PixelsOfTaps(Builder& builder, const WindowAxes& axes) {
  const Dims image = Join({{1}, Each(axes, &WindowAxis::input), {1}});
  const int64_t count = ProductOfSizes(image);
  return Windows(Reshape(builder.Iota({IndexTypeFor(count + 1), {count}}, 0), image), axes, -1);
}

}  // namespace

Value WithoutNans(Value scores, DType dtype) {
  if (!IsFloat(dtype)) return scores;
  const double least = -LargestFinite(dtype);
  return Select(scores > least, scores, least);
}

Winners::Winners(Value scores, const WindowAxes& axes)
    : tap_axes_(TapAxes(axes)), pixels_(PixelsOfTaps(scores.builder(), axes)), pixel_(pixels_) {
  const Value is_greatest = scores == Max(scores, tap_axes_, kKeepDims);
  const Value candidates = Select(is_greatest, pixels_, -1);
  // As an unsigned number, -1 comes last.
  const DType as_unsigned = pixels_.dtype() == DType::kI32 ? DType::kU32 : DType::kU64;
  pixel_ = Bitcast(Min(Bitcast(candidates, as_unsigned), tap_axes_), pixels_.dtype());
}

Value Winners::is_winner() const { return pixels_ == ForEachTap(pixel_); }

Value Winners::Route(Value per_window) const {
  return Select(is_winner(), ForEachTap(per_window), 0);
}

Value Winners::Pick(Value windows) const { return Sum(Select(is_winner(), windows, 0), tap_axes_); }

}  // namespace keen::ops
