// Ops that round floats to the numbers that quantizing them would keep. Their gradients pass
// straight through the rounding.
#include "lib/ir/verifier.h"
#include "lib/ops/math/quantization.h"

namespace keen::ops {
namespace {

enum class RangeFrom : uint8_t { kAttrs, kScalars, kChannels };

Value IsInside(Value x, const Interval& range) { return (x >= range.low) & (x <= range.high); }

// One call of a FakeQuant op or of its gradient. Its range is shifted so that 0 is a level.
class FakeQuant {
 public:
  // `argument` is that of the numbers, which the range follows.
  FakeQuant(OpContext& op, RangeFrom source, int argument)
      : source_(source),
        x_(op.input(argument)),
        levels_(LevelsOf(op)),
        given_(GivenRange(op, argument)),
        step_((given_.high - given_.low) / levels_.steps()),
        range_(NudgedRange()) {}

  Value Forward() const {
    const Value factor = levels_.steps() / (given_.high - given_.low);
    const Value zero = Floor(-range_.low * factor + 0.5);
    const Value offset = range_.Clamp(x_) - range_.low;
    const Value level = source_ == RangeFrom::kScalars ? offset / step_ : offset * factor;
    return Select(IsUnset(), 0, Floor(level - zero + 0.5) * step_);
  }

  // Of the numbers, and then of the range if that is an input.
  std::vector<Value> Backward(Value gradient) const {
    const auto where = [&](Value condition) { return gradient * Convert(condition, DType::kF32); };
    const Value inside = where(IsUnset() | IsInside(x_, range_));
    if (source_ == RangeFrom::kAttrs) return {inside};
    const Dims axes = Sequence(x_.rank() - given_.low.rank());
    const auto total = [&](Value is_beyond) { return Sum(where(is_beyond & ~IsUnset()), axes); };
    return {inside, total(x_ < range_.low), total(x_ > range_.high)};
  }

 private:
  static Levels LevelsOf(const OpContext& op) {
    const int64_t bits = op.attr<int64_t>("num_bits");
    Require(bits >= 2 && bits <= 16, "num_bits is ", bits, "; expected 2 to 16");
    Levels levels = Levels::OfBits(bits, /*is_signed=*/false);
    if (op.attr<bool>("narrow_range")) ++levels.lowest;
    return levels;
  }

  Interval GivenRange(OpContext& op, int argument) const {
    if (source_ == RangeFrom::kAttrs) {
      const float low = op.attr<float>("min");
      const float high = op.attr<float>("max");
      Require(low < high, "min is ", low, " and max is ", high, "; expected a smaller min");
      return {op.builder().Literal(DType::kF32, low), op.builder().Literal(DType::kF32, high)};
    }
    if (source_ == RangeFrom::kChannels) {
      RequireRank("inputs", x_.shape(), 1, kMaxRank);
      return RangeInput(op, argument + 1, x_, x_.rank() - 1);
    }
    for (const int bound : {argument + 1, argument + 2})
      RequireRank(op.input_name(bound), op.input(bound).shape(), 0, 0);
    return RangeInput(op, argument + 1, x_, -1);
  }

  Interval NudgedRange() const {
    const Value exact = levels_.lowest - given_.low / step_;
    const Value zero = RoundHalfAway(Minimum(Maximum(exact, levels_.lowest), levels_.highest));
    return {(levels_.lowest - zero) * step_, (levels_.highest - zero) * step_};
  }

  // As a range is before any training.
  Value IsUnset() const { return (given_.low == 0) & (given_.high == 0); }

  RangeFrom source_;
  Value x_;
  Levels levels_;
  Interval given_;
  Value step_;
  Interval range_;
};

void DefineFakeQuant(OpRegistry& registry, const std::string& name, RangeFrom source) {
  const absl::string_view range_shape = source == RangeFrom::kChannels ? " [c]" : " []";
  const auto define = [&](const std::string& full_name, bool is_gradient) {
    const absl::string_view shape = source == RangeFrom::kChannels ? " [...s, c]" : " [...s]";
    OpDefBuilder op = registry.Define(full_name);
    if (is_gradient) op.Input(absl::StrCat("gradients: f32", shape));
    op.Input(absl::StrCat("inputs: f32", shape));
    if (source == RangeFrom::kAttrs) {
      op.Attr("min", -6.0F).Attr("max", 6.0F);
    } else {
      op.Input(absl::StrCat("min: f32", range_shape)).Input(absl::StrCat("max: f32", range_shape));
    }
    const absl::string_view output = !is_gradient                  ? "outputs"
                                     : source == RangeFrom::kAttrs ? "backprops"
                                                                   : "backprops_wrt_input";
    return op.Attr("num_bits", int64_t{8})
        .Attr("narrow_range", false)
        .Output(absl::StrCat(output, ": f32", shape));
  };
  define(name, false)
      .Gradient([source](GradientContext& op) {
        int argument = 0;
        for (const Value gradient : FakeQuant(op, source, 0).Backward(op.gradient(0)))
          op.SetGradient(argument++, gradient);
      })
      .Expand([source](OpContext& op) { op.Return(FakeQuant(op, source, 0).Forward()); });

  OpDefBuilder backward = define(name + "Gradient", true);
  if (source != RangeFrom::kAttrs) {
    backward.Output(absl::StrCat("backprop_wrt_min: f32", range_shape))
        .Output(absl::StrCat("backprop_wrt_max: f32", range_shape));
  }
  backward.NoGradient().Expand([source](OpContext& op) {
    RequireSameShape(op, 0, 1);
    for (const Value gradient : FakeQuant(op, source, 1).Backward(op.input(0))) op.Return(gradient);
  });
}

Interval RangeToQuantize(const OpContext& op) {
  const Value x = op.input(0);
  const int64_t axis = ChannelAxis(op, x);
  if (!op.attr<bool>("range_given")) {
    const Dims axes = ReducedShape(Sequence(x.rank()), axis < 0 ? Dims() : Dims{axis});
    return {Min(x, axes, kKeepDims), Max(x, axes, kKeepDims)};
  }
  return RangeInput(op, 1, x, axis);
}

void QuantizeAndDequantize(OpContext& op) {
  const bool is_signed = op.attr<bool>("signed_input");
  const int64_t bits =
      op.has_attr("num_bits") ? op.attr<int64_t>("num_bits") : op.constant(3).OfRank(0).Int();
  const int most_bits = is_signed ? 61 : 62;
  Require(bits >= 1 && bits <= most_bits, "num_bits is ", bits, "; expected 1 to ", most_bits);
  Levels levels = Levels::OfBits(bits, is_signed);
  if (is_signed && op.attr<bool>("narrow_range")) ++levels.lowest;

  const Interval range = RangeToQuantize(op);
  const auto [factor, is_from_low] = SymmetricScale::Of(range, levels);
  const Value step = Select(is_from_low, range.low / levels.lowest, range.high / levels.highest);
  const Interval widened = {Select(is_from_low, range.low, levels.lowest * step),
                            Select(is_from_low, levels.highest * step, range.high)};
  const Value x = op.input(0);
  const Value level = (op.attr<bool>("range_given") ? widened.Clamp(x) : x) * factor;
  const bool rounds_up =
      op.has_attr("round_mode") && op.attr<std::string>("round_mode") == "HALF_UP";
  op.Return((rounds_up ? Floor(level + 0.5) : Round(level)) * step);
}

// Of the numbers at `argument`, and of the range after them, which gets zeros.
std::vector<Value> ClippedGradients(const OpContext& op, int argument, Value gradient) {
  const Value x = op.input(argument);
  const Interval range = RangeInput(op, argument + 1, x, ChannelAxis(op, x));
  return {gradient * Convert(IsInside(x, range), x.dtype()), FullLike(op.input(argument + 1), 0),
          FullLike(op.input(argument + 2), 0)};
}

void DefineQuantizeAndDequantize(OpRegistry& registry) {
  const auto define = [&](absl::string_view version) {
    const bool has_bits_input = version == "V3";
    OpDefBuilder op = registry.Define(absl::StrCat("QuantizeAndDequantize", version));
    op.Attr("signed_input", true);
    if (!has_bits_input) op.Attr("num_bits", int64_t{8});
    op.Attr("range_given", has_bits_input).Type("T", kFloatTypes).Lacks("T", kHalfTypes);
    if (!has_bits_input) op.Choice("round_mode", {"HALF_TO_EVEN", "HALF_UP"});
    return op.Attr("narrow_range", false)
        .Attr("axis", int64_t{-1})
        .Input("input: T [...s]")
        .Input("input_min: T")
        .Input("input_max: T")
        .Output("output: T [...s]");
  };
  const auto pass = [](GradientContext& op) { op.SetGradient(0, op.gradient(0)); };
  define("V2").Gradient(pass).Expand(QuantizeAndDequantize);
  define("V3").ConstantInput("num_bits: i32").Gradient(pass).Expand(QuantizeAndDequantize);
  define("V4")
      .Gradient([](GradientContext& op) {
        int argument = 0;
        for (const Value gradient : ClippedGradients(op, 0, op.gradient(0)))
          op.SetGradient(argument++, gradient);
      })
      .Expand(QuantizeAndDequantize);

  registry.Define("QuantizeAndDequantizeV4Grad")
      .Type("T", kFloatTypes)
      .Lacks("T", kHalfTypes)
      .Attr("axis", int64_t{-1})
      .Input("gradients: T [...s]")
      .Input("input: T [...s]")
      .Input("input_min: T [...range]")
      .Input("input_max: T [...range]")
      .Output("input_backprop: T [...s]")
      .Output("input_min_backprop: T [...range]")
      .Output("input_max_backprop: T [...range]")
      .Expand([](OpContext& op) {
        RequireSameShape(op, 0, 1);
        for (const Value gradient : ClippedGradients(op, 1, op.input(0))) op.Return(gradient);
      });
}

}  // namespace

void DefineFakeQuantizationOps(OpRegistry& registry) {
  DefineFakeQuant(registry, "FakeQuantWithMinMaxArgs", RangeFrom::kAttrs);
  DefineFakeQuant(registry, "FakeQuantWithMinMaxVars", RangeFrom::kScalars);
  DefineFakeQuant(registry, "FakeQuantWithMinMaxVarsPerChannel", RangeFrom::kChannels);
  DefineQuantizeAndDequantize(registry);
}

}  // namespace keen::ops
