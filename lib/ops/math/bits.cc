// Ops on the bits of numbers.
#include <functional>

#include "lib/ops/families.h"
#include "lib/ops/shapes/shape_context.h"

namespace keen::ops {
namespace {

int BitWidth(DType dtype) { return 8 * static_cast<int>(ByteWidth(dtype)); }

DType UnsignedLike(DType dtype) {
  return ParseDType(absl::StrCat("u", BitWidth(dtype))).value_or(dtype);
}

Value BitsOf(Value x) { return Bitcast(x, UnsignedLike(x.dtype())); }

// Adds neighbouring fields of 1, 2 and 4 bits, and then the bytes.
Value CountOnesOfU32(Value x) {
  x = x - ((x >> 1) & 0x55555555);
  x = (x & 0x33333333) + ((x >> 2) & 0x33333333);
  return (((x + (x >> 4)) & 0x0f0f0f0f) * 0x01010101) >> 24;
}

Value PopulationCount(Value x) {
  const Value bits = BitsOf(x);
  const Value low = CountOnesOfU32(Convert(bits, DType::kU32));
  if (bits.dtype() != DType::kU64) return low;
  return low + CountOnesOfU32(Convert(bits >> 32, DType::kU32));
}

// The same little-endian bytes, in order, as unsigned integers of another width.
Value Regroup(Value bits, DType dtype) {
  const int from = BitWidth(bits.dtype());
  const int to = BitWidth(dtype);
  const int64_t count = bits.element_count();
  if (from == to) return bits;
  if (from > to) {
    const Value position = bits.builder().Iota({DType::kI32, {from / to}}, 0);
    return Convert(Reshape(bits, {count, 1}) >> Convert(position * to, bits.dtype()), dtype);
  }
  const int pieces = to / from;
  const Value rows = Reshape(bits, {count / pieces, pieces});
  Value joined = Convert(SliceAxis(rows, 1, 0, 1), dtype);
  for (int i = 1; i < pieces; ++i)
    joined = joined | Convert(SliceAxis(rows, 1, i, 1), dtype) << i * from;
  return joined;
}

// A narrower type adds a last axis, and a wider one takes it away.
PartialShape BitcastShape(const PartialShape& shape, DType from, DType to) {
  const int64_t pieces =
      std::max(BitWidth(from), BitWidth(to)) / std::max(std::min(BitWidth(from), BitWidth(to)), 1);
  if (pieces == 1) return shape;
  if (BitWidth(from) > BitWidth(to)) return WithNewAxis(shape, -1, pieces);
  Require(!RankOf(shape).Is(0) && SizeAt(shape, -1).value_or(pieces) == pieces, "cannot read ",
          from, ToString(shape), " as ", to, "; expected a last axis of ", pieces);
  return Subshape(shape, 0, -1);
}

void BitcastRule(ShapeContext& op) {
  op.Return(BitcastShape(op.shape(0), op.input(0).dtype, op.outputs()[0].dtype));
}

void BitcastOp(OpContext& op) {
  Value x = op.input(0);
  const DType dtype = op.output_dtype();
  const TensorType stored =
      StoredType({dtype, BitcastShape({true, x.type().shape}, x.dtype(), dtype).sizes});
  if (IsComplex(x.dtype())) x = op.builder().PairsOf(x);
  if (x.dtype() != stored.dtype)
    x = Bitcast(Regroup(BitsOf(x), UnsignedLike(stored.dtype)), stored.dtype);
  x = Reshape(x, stored.shape);
  op.Return(IsComplex(dtype) ? op.builder().NameComplex(x) : x);
}

// In integers, since arithmetic on floats would flush denormals.
Value NextAfter(Value x, Value target) {
  const bool is_wide = x.dtype() == DType::kF64;
  const DType dtype = is_wide ? DType::kI64 : DType::kI32;
  const double sign_bit = is_wide ? -0x1p63 : -0x1p31;
  // Numbers the floats in order, with both zeros at 0.
  const auto place = [&](Value bits) { return Select(bits < 0, sign_bit - bits, bits); };
  const Value bits = Bitcast(x, dtype);
  const Value target_bits = Bitcast(target, dtype);
  const Value from = place(bits);
  const Value to = place(target_bits);
  const Value inner_or_outer = Select((from < to) == (from > 0), bits + 1, bits - 1);
  const Value next = Select(from == 0, (target_bits & sign_bit) | 1, inner_or_outer);
  const Value y = Bitcast(Select(from == to, target_bits, next), x.dtype());
  return Select(IsNan(x) | IsNan(target), NAN, y);
}

}  // namespace

void DefineBitOps(OpRegistry& registry) {
  const auto define = [&](absl::string_view name) {
    return registry.Define(name)
        .Type("T", kIntegerTypes)
        .NoGradient()
        .Shapes(BroadcastInputs)
        .Input("x: T");
  };
  define("Invert").Output("y: T").Expand(Unary(std::bit_not()));
  define("PopulationCount").Output("y: u8").Expand(Unary(PopulationCount));
  const auto binary = [&](absl::string_view name, const BinaryFormula& formula) {
    define(name).Input("y: T").Output("z: T").Expand(Binary(formula));
  };
  binary("BitwiseAnd", std::bit_and());
  binary("BitwiseOr", std::bit_or());
  binary("BitwiseXor", std::bit_xor());
  binary("LeftShift", [](Value x, Value y) { return x << y; });
  binary("RightShift", [](Value x, Value y) { return x >> y; });

  registry.Define("NextAfter")
      .Type("T", kFloatTypes - kHalfTypes, DType::kF32)
      .Input("x1: T")
      .Input("x2: T")
      .Output("output: T")
      .Shapes(BroadcastInputs)
      .Gradient([](GradientContext& op) {
        op.SetGradient(0, op.gradient(0));
        op.SetGradient(1, FullLike(op.input(1), 0));
      })
      .Expand(Binary(NextAfter));
  registry.Define("Bitcast")
      .Type("T", kNumberTypes | kQuantizedTypes)
      .Lacks("T", kQuantizedTypes)
      .Type("type", kNumberTypes | kQuantizedTypes)
      .Lacks("type", kQuantizedTypes)
      .Input("input: T")
      .Output("output: type")
      .Shapes(BitcastRule)
      .NoGradient()
      .Expand(BitcastOp);
}

}  // namespace keen::ops
