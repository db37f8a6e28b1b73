// Conversion between floats and the quantized dtypes. Kernels have none of those, so these ops
// record their arithmetic on the integers that have the same bytes.
#include "lib/ops/math/quantization.h"

#include "lib/host_ops/checked_call.h"
#include "lib/host_ops/families.h"
#include "lib/ops/shapes/shape_context.h"
#include "lib/runtime/eager/inner_op.h"

namespace keen {
namespace {

using namespace ops;

DType IntegerTypeOf(DType quantized) {
  switch (quantized) {
    case DType::kQI8:
      return DType::kI8;
    case DType::kQU8:
      return DType::kU8;
    case DType::kQI16:
      return DType::kI16;
    case DType::kQU16:
      return DType::kU16;
    default:
      return DType::kI32;
  }
}

// `expand` sees the attribute T, and the first input or output, as integers.
std::function<void(HostCall&)> OnIntegers(Expander expand) {
  const auto inner = std::make_shared<InnerOp>([expand = std::move(expand)](OpDef& op) {
    op.attrs[op.FindAttr("T")].allowed_dtypes = kIntegerTypes;
    op.expand = expand;
  });
  return [inner](HostCall& call) {
    const auto retyped = [&](const Tensor& tensor, DType dtype) {
      HostTensor value = Unwrap(tensor.Evaluate());
      value.type.dtype = dtype;
      return Tensor::FromHost(std::move(value), call.device);
    };
    const OpDef& op = *call.signature.op;
    const DType quantized = call.signature.attr<DType>("T");
    AttrValues attrs = call.signature.attrs;
    attrs[op.FindAttr("T")] = IntegerTypeOf(quantized);
    Tensor input = *call.inputs[0];
    const bool takes_quantized = input.type.dtype == quantized;
    if (takes_quantized) input = retyped(input, IntegerTypeOf(quantized));
    RequireOk(inner->Unnamed(Dispatch(call.site, call.device, inner->Of(op), attrs,
                                      {&input, call.inputs[1], call.inputs[2]}, kMaxArgumentCount,
                                      call.outputs)));
    if (!takes_quantized) call.outputs[0] = retyped(call.outputs[0], quantized);
  };
}

struct Scheme {
  explicit Scheme(const OpContext& op)
      : mode(op.attr<std::string>("mode")),
        axis(ChannelAxis(op, op.input(0))),
        range(RangeInput(op, 1, op.input(0), axis)) {
    const DType dtype = op.attr<DType>("T");
    levels = Levels::OfBits(8 * static_cast<int64_t>(ByteWidth(dtype)), IsSigned(dtype));
    if (mode == "SCALED" && op.attr<bool>("narrow_range")) ++levels.lowest;
  }

  Value Width() const { return Convert(range.high - range.low, DType::kF64); }

  std::string mode;
  int64_t axis;
  Interval range;
  Levels levels{};
};

Value ToF32(Value x) { return Convert(x, DType::kF32); }

// A range that holds 0 and is not too narrow.
Interval Widened(const Interval& given, Value least_fraction) {
  const Value low = Minimum(given.low, 0);
  const Value least = Maximum(Maximum(Abs(given.low), Abs(given.high)), 1) * least_fraction;
  return {low, Maximum(Maximum(given.high, low + least), 0)};
}

// Conversion to an integer truncates and saturates.
void Quantize(OpContext& op) {
  Scheme scheme(op);
  const Value x = op.input(0);
  const Levels levels = scheme.levels;
  const bool ties_to_even = op.attr<std::string>("round_mode") == "HALF_TO_EVEN";
  Require(!ties_to_even || scheme.mode == "SCALED", "mode is ", scheme.mode,
          "; expected SCALED for round_mode HALF_TO_EVEN");
  Interval& range = scheme.range;
  range = Widened(range, op.builder().Literal(DType::kF32, op.attr<float>("ensure_minimum_range")));
  if (scheme.mode == "SCALED") {
    const Value factor = SymmetricScale::Of(range, levels).factor;
    range = {levels.lowest / factor, levels.highest / factor};
    const Value level = range.Clamp(x) * factor;
    op.Return(ties_to_even ? Round(level) : RoundHalfAway(level));
  } else if (const Value factor = ToF32(levels.steps() / scheme.Width());
             scheme.mode == "MIN_FIRST") {
    op.Return(RoundHalfAway(x * factor) - (RoundHalfAway(range.low * factor) - levels.lowest));
  } else {
    const Value level = (range.Clamp(x) - range.low) * factor;
    op.Return(levels.lowest < 0 ? RoundHalfAway(level + levels.lowest) : level + 0.5);
  }
  const Dims shape = scheme.axis < 0 ? Dims() : Dims{x.size(scheme.axis)};
  op.Return(Reshape(range.low, shape));
  op.Return(Reshape(range.high, shape));
}

void Dequantize(OpContext& op) {
  const Scheme scheme(op);
  const Value level = ToF32(op.input(0));
  const auto [low, high] = scheme.range;
  const auto [lowest, highest] = scheme.levels;
  if (scheme.mode == "SCALED") {
    const Value step = high / highest;
    return op.Return(level * (IsSigned(op.input(0).dtype()) ? Maximum(low / lowest, step) : step));
  }
  const Value step = ToF32(scheme.Width() / scheme.levels.steps());
  if (scheme.mode == "MIN_COMBINED") return op.Return((level - lowest) * step + low);
  const Value start = Select(low == high, low, RoundHalfAway(low / step) * step);
  op.Return((start - lowest * step) + level * step);
}

void RequireOrderedRange(const HostCall& call) {
  const HostTensor low = host_ops::Input(call, 1);
  const HostTensor high = host_ops::Input(call, 2);
  for (int64_t i = 0; i < std::min(low.type.element_count(), high.type.element_count()); ++i) {
    Require(!(high.At<float>(i) < low.At<float>(i)), "min_range is ", low.At<float>(i),
            "; expected at most max_range, ", high.At<float>(i));
  }
}

void QuantizeShapes(ShapeContext& op) {
  const int64_t axis = op.attr<int64_t>("axis");
  op.Return(op.shape(0));
  const Size channels = op.size(0, axis).is_known() ? op.size(0, axis) : op.size(1, 0);
  op.ReturnAll(axis == -1 ? OfRank(0) : OfSizes({channels}));
}

}  // namespace

void DefineQuantizationOps(OpRegistry& registry) {
  const auto define = [&](absl::string_view name, absl::string_view input) {
    return registry.Define(name)
        .Type("T", kQuantizedTypes)
        .Choice("mode", {"MIN_COMBINED", "MIN_FIRST", "SCALED"})
        .Input(input)
        .Input("min_range: f32")
        .Input("max_range: f32")
        .NoGradient();
  };
  define("QuantizeV2", "input: f32")
      .Choice("round_mode", {"HALF_AWAY_FROM_ZERO", "HALF_TO_EVEN"})
      .Attr("narrow_range", false)
      .Attr("axis", int64_t{-1})
      .Attr("ensure_minimum_range", 0.01F)
      .Output("output: T")
      .Output("output_min: f32")
      .Output("output_max: f32")
      .Shapes(QuantizeShapes)
      .RunOnHost(host_ops::Checked([quantize = OnIntegers(Quantize)](HostCall& call) {
        RequireOrderedRange(call);
        quantize(call);
      }));
  define("Dequantize", "input: T [...s]")
      .Attr("narrow_range", false)
      .Attr("axis", int64_t{-1})
      .Type("dtype", {DType::kBF16, DType::kF32}, DType::kF32)
      .Output("output: dtype [...s]")
      .RunOnHost(host_ops::Checked(OnIntegers(Dequantize)));
}

}  // namespace keen
