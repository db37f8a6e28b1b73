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

struct Hsv {
  Value hue;
  Value saturation;
  Value value;
  Value range;  // from the least component to the greatest
};

// Divisors that would be 0 are 1, which keeps the gradient of a grey pixel finite.
Hsv HsvOf(Value images) {
  const auto [r, g, b] = Components(images);
  const Value value = Select((r >= g) & (r >= b), r, Select(g >= b, g, b));
  const Value range = value - Minimum(Minimum(r, g), b);
  const Value saturation = Select(value > 0, range / Select(value > 0, value, 1), 0);
  const Value unit = 1 / Select(range > 0, range, 1) * (1.0 / 6);
  const Value angle =
      Select(r == value, unit * (g - b),
             Select(g == value, unit * (b - r) + 2.0 / 6, unit * (r - g) + 4.0 / 6));
  return {Select(range > 0, Select(angle < 0, angle + 1, angle), 0), saturation, value, range};
}

// `component` is given each component of the hue's pure colour, which is from 0 to 1.
Value RgbOf(Value hue, const UnaryFormula& component) {
  const auto channel = [&](Value ramp) { return component(Minimum(Maximum(ramp, 0), 1)); };
  const Value sextant = hue * 6;
  return Concatenate(
      {channel(Abs(sextant - 3) - 1), channel(2 - Abs(sextant - 2)), channel(2 - Abs(sextant - 4))},
      -1);
}

Value RgbOf(Value hue, Value saturation, Value value) {
  return RgbOf(hue, [&](Value pure) { return (1 - saturation + saturation * pure) * value; });
}

Value RgbToHsv(Value images) {
  const Hsv hsv = HsvOf(images);
  return Concatenate({hsv.hue, hsv.saturation, hsv.value}, -1);
}

Value HsvToRgb(Value images) {
  const auto [hue, saturation, value] = Components(images);
  return RgbOf(hue, saturation, value);
}

// The colours of an op that adjusts them by a scalar.
Hsv AdjustedColors(const OpContext& op) {
  const Value images = op.input(0);
  RequireRank("images", images.shape(), 3, kMaxRank);
  Require(images.size(-1) == 3, "images has shape ", images.shape(), "; expected 3 channels");
  RequireShape(op.input_name(1), op.input(1).shape(), {});
  return HsvOf(Widen(images));
}

// The least and the greatest component keep their values, even if those are negative.
void AdjustHue(OpContext& op) {
  const Hsv hsv = AdjustedColors(op);
  const Value hue = hsv.hue + op.input(1);
  op.Return(
      RgbOf(hue - Floor(hue), [&](Value pure) { return hsv.value - hsv.range * (1 - pure); }));
}

void AdjustSaturation(OpContext& op) {
  const Hsv hsv = AdjustedColors(op);
  op.Return(RgbOf(hsv.hue, Minimum(Maximum(hsv.saturation * op.input(1), 0), 1), hsv.value));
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
  const auto define = [&](absl::string_view name, DTypeSet dtypes, absl::string_view shape) {
    return registry.Define(name)
        .Type("T", dtypes, DType::kF32)
        .Input(absl::StrCat("images: T ", shape))
        .Output(absl::StrCat("output: T ", shape));
  };
  define("RGBToHSV", kFloatTypes, "[...pixels, 3]").Expand(WideUnary(RgbToHsv));
  define("HSVToRGB", kFloatTypes, "[...pixels, 3]").Expand(WideUnary(HsvToRgb));
  define("AdjustContrastv2", {DType::kF16, DType::kF32}, "[...s]")
      .Input("contrast_factor: f32")
      .Expand(AdjustContrast);
  const auto adjusting = [&](absl::string_view name, absl::string_view amount) {
    return registry.Define(name)
        .Type("T", {DType::kF16, DType::kF32}, DType::kF32)
        .Input("images: T [...batch, height, width, channels]")
        .Input(absl::StrCat(amount, ": f32 []"))
        .Output("output: T [...batch, height, width, channels]")
        .NoGradient();
  };
  adjusting("AdjustHue", "delta").Expand(AdjustHue);
  adjusting("AdjustSaturation", "scale").Expand(AdjustSaturation);
}

}  // namespace keen::ops
