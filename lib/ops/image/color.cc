// Colour spaces and contrast.
#include <array>

#include "lib/ops/families.h"

namespace keen::ops {
namespace {

std::array<Value, 3> Components(Value images) {
  RequireRank("images", images.shape(), 1, kMaxRank);
  if (images.size(-1) != 3) {
    Fail(absl::StatusCode::kFailedPrecondition, "images has shape ", images.shape(),
         "; expected 3 channels on the last axis");
  }
  return {SliceAxis(images, -1, 0, 1), SliceAxis(images, -1, 1, 1), SliceAxis(images, -1, 2, 1)};
}

// Divisors that would be 0 are 1, which keeps the gradient of a grey pixel finite.
Value RgbToHsv(Value images) {
  const auto [r, g, b] = Components(images);
  const Value value = Select((r >= g) & (r >= b), r, Select(g >= b, g, b));
  const Value range = value - Minimum(Minimum(r, g), b);
  const Value saturation = Select(value > 0, range / Select(value > 0, value, 1), 0);
  const Value unit = 1 / Select(range > 0, range, 1) * (1.0 / 6);
  const Value angle =
      Select(r == value, unit * (g - b),
             Select(g == value, unit * (b - r) + 2.0 / 6, unit * (r - g) + 4.0 / 6));
  const Value hue = Select(range > 0, Select(angle < 0, angle + 1, angle), 0);
  return Concatenate({hue, saturation, value}, -1);
}

Value HsvToRgb(Value images) {
  const auto [hue, saturation, value] = Components(images);
  const auto channel = [&](Value ramp) {
    return (1 - saturation + saturation * Minimum(Maximum(ramp, 0), 1)) * value;
  };
  const Value sextant = hue * 6;
  return Concatenate(
      {channel(Abs(sextant - 3) - 1), channel(2 - Abs(sextant - 2)), channel(2 - Abs(sextant - 4))},
      -1);
}

void AdjustContrast(OpContext& op) {
  const Value images = Widen(op.input(0));
  RequireRank("images", images.shape(), 3, kMaxRank);
  RequireShape("contrast_factor", op.input(1).shape(), {});
  const Value mean = Mean(images, Dims{-3, -2}, kKeepDims);
  op.Return((images - mean) * op.input(1) + mean);
}

}  // namespace

void DefineColorOps(OpRegistry& registry) {
  const auto define = [&](absl::string_view name, DTypeSet dtypes) {
    return registry.Define(name)
        .Type("T", dtypes, DType::kF32)
        .Input("images: T")
        .Output("output: T");
  };
  define("RGBToHSV", kFloatTypes).Expand(WideUnary(RgbToHsv));
  define("HSVToRGB", kFloatTypes).Expand(WideUnary(HsvToRgb));
  define("AdjustContrastv2", {DType::kF16, DType::kF32})
      .Input("contrast_factor: f32")
      .Expand(AdjustContrast);
}

}  // namespace keen::ops
