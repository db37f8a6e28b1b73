#include "lib/ops/builder/derivative_rules.h"

#include <algorithm>
#include <cstdlib>

#include "lib/ir/verifier.h"
#include "lib/ops/builder/complex.h"
#include "lib/ops/builder/derivative.h"
#include "lib/ops/builder/elementwise.h"
#include "lib/ops/builder/layout.h"
#include "lib/ops/builder/reduction.h"
#include "lib/ops/builder/require.h"
#include "lib/ops/builder/scan.h"
#include "lib/ops/builder/scatter.h"
#include "lib/ops/builder/shapes.h"

namespace keen::ops {
namespace {

// A function whose derivative is f' has the gradient g * conj(f'), and conj(f'(x)) = f'(conj(x)).
Value Factor(Value x) { return Conj(Widen(x)); }

std::optional<Value> UnaryRule(Opcode opcode, Value x, Value y, Value g) {
  switch (opcode) {
    case Opcode::kSqrt:
      return 0.5 * g / y;
    case Opcode::kExp:
      return g * y;
    case Opcode::kExpm1:
      return g * Exp(x);
    case Opcode::kLog:
      return g / x;
    case Opcode::kLog1p:
      return g / (1 + x);
    case Opcode::kTanh:
      return g * (1 - Square(y));
    case Opcode::kSin:
      return g * Cos(x);
    case Opcode::kCos:
      return -g * Sin(x);
    default:
      return std::nullopt;
  }
}

// The logarithm that a power's exponent is differentiated with: 0 where there is none.
Value LogOrZero(Value x) { return Log(Select(IsComplex(x.dtype()) ? x != 0 : x > 0, x, 1)); }

std::optional<Value> BinaryRule(Opcode opcode, Value x, Value y, Value z, Value g, bool is_first) {
  switch (opcode) {
    case Opcode::kMul:
      return g * (is_first ? y : x);
    case Opcode::kDiv:
      return is_first ? g / y : g * (-z / y);
    case Opcode::kRem:
      return is_first ? g : g * Round((z - x) / y);
    case Opcode::kPow:
      return is_first ? g * y * Pow(x, y - 1) : g * z * LogOrZero(x);
    case Opcode::kMax:
    case Opcode::kMin: {
      const Value first_wins = opcode == Opcode::kMax ? x >= y : x <= y;
      return is_first ? Select(first_wins, g, 0) : Select(first_wins, 0, g);
    }
    default:
      return std::nullopt;
  }
}

std::optional<Value> ElementwiseRule(Opcode opcode, Values operands, Value result, Value g, int i) {
  const Value x = operands[0];
  switch (opcode) {
    case Opcode::kAdd:
    case Opcode::kConvert:
      return g;
    case Opcode::kNeg:
      return -g;
    case Opcode::kSub:
      return i == 0 ? g : -g;
    case Opcode::kSelect:
      return i == 1 ? Select(x, g, 0) : Select(x, 0, g);
    case Opcode::kAbs:
      return Widen(g) * Sign(Widen(x));
    default:
      if (operands.size() == 1) return UnaryRule(opcode, Factor(x), Factor(result), Widen(g));
      return BinaryRule(opcode, Factor(x), Factor(operands[1]), Factor(result), Widen(g), i == 0);
  }
}

Value PadWithZeros(Value x, DimSpan before, DimSpan whole) {
  Dims after;
  for (int axis = 0; axis < x.rank(); ++axis)
    after.push_back(whole[axis] - before[axis] - x.size(axis));
  return Pad(x, x.builder().Constant({x.dtype(), {}}, 0), before, after);
}

// Puts `step - 1` zeros between neighbours along `axis`.
Value Dilate(Value x, int axis, int64_t step) {
  const Dims grouped = {ElementCount(x.shape().first(axis + 1)), 1,
                        ElementCount(x.shape().subspan(axis + 1))};
  Dims shape = x.type().shape;
  shape[axis] = MultiplySizes(shape[axis], step);
  const Value spread = PadWithZeros(Reshape(x, grouped), {0, 0, 0}, {grouped[0], step, grouped[2]});
  return SliceAxis(Reshape(spread, shape), axis, 0, shape[axis] - (step - 1));
}

Value SliceRule(const Primitive& slice, DimSpan whole, Value g) {
  Dims lowest = slice.offsets;
  Dims starts(g.rank(), 0);
  Dims directions(g.rank(), 1);
  for (int axis = 0; axis < g.rank(); ++axis) {
    if (slice.strides[axis] > 0) continue;
    starts[axis] = g.size(axis) - 1;
    directions[axis] = -1;
    lowest[axis] += starts[axis] * slice.strides[axis];
  }
  g = Slice(g, starts, g.shape(), directions);
  for (int axis = 0; axis < g.rank(); ++axis) {
    if (g.size(axis) == 1 || std::abs(slice.strides[axis]) == 1) continue;
    g = Dilate(g, axis, std::abs(slice.strides[axis]));
  }
  return PadWithZeros(g, lowest, whole);
}

// Each element looks its gradient up, so the starts stay an argument of the program.
Value DynamicSliceRule(Value starts, DimSpan whole, Value g) {
  for (int axis = g.rank(); axis-- > 0;) {
    const int64_t size = g.size(axis);
    if (size == whole[axis]) continue;
    TensorType line{IndexTypeFor(whole[axis]), Dims(g.rank(), 1)};
    line.shape[axis] = whole[axis];
    const Value start = Minimum(Maximum(SliceAxis(starts, 0, axis, 1), 0), whole[axis] - size);
    const Value position = g.builder().Iota(line, axis) - Convert(start, line.dtype);
    Dims shape = g.type().shape;
    shape[axis] = whole[axis];
    if (size != 1) g = TakeAlongAxis(g, Broadcast(position, shape), axis);
    g = Select((position >= 0) & (position < size), g, 0);
  }
  return g;
}

// For the two primitives that place a `window` in something else.
Value PlacementRule(const Primitive& primitive, DimSpan window, Value g, bool is_of_window) {
  if (is_of_window) return Slice(g, primitive.offsets, window, Dims(g.rank(), 1));
  const Value hole = g.builder().Constant({g.dtype(), Join({window})}, 0);
  return g.builder().Emit({Opcode::kUpdateSlice, g.type(), {}, primitive.offsets}, {g, hole});
}

// `g` times the product of all other rows. It halves the rows as a product would, and never
// divides, so zeros and infinities are no special case at any order.
Value TimesOtherRows(Value rows, Value g) {
  if (rows.size(0) == 1) return g;
  const int64_t half = rows.size(0) / 2;
  const int64_t odd = rows.size(0) % 2;
  const Value upper = SliceAxis(rows, 0, 0, half);
  const Value lower = SliceAxis(rows, 0, half, half);
  g = TimesOtherRows(Concatenate({upper * lower, SliceAxis(rows, 0, 2 * half, odd)}, 0), g);
  const Value of_pairs = SliceAxis(g, 0, 0, half);
  return Concatenate({of_pairs * lower, of_pairs * upper, SliceAxis(g, 0, half, odd)}, 0);
}

Dims Inverse(DimSpan permutation) {
  Dims inverse(permutation.size());
  for (int64_t axis = 0; axis < permutation.size(); ++axis) inverse[permutation[axis]] = axis;
  return inverse;
}

Value ProductRule(Value x, DimSpan axes, Value g) {
  const Dims order = Join({axes, ReducedShape(Sequence(x.rank()), axes)});
  const int64_t width = g.element_count();
  const Value rows = Reshape(Transpose(x, order), {x.element_count() / width, width});
  g = TimesOtherRows(rows, Reshape(g, {1, width}));
  return Transpose(Reshape(g, Permute(x.shape(), order)), Inverse(order));
}

Value ReductionRule(const Primitive& primitive, Value x, Value result, Value g) {
  Dims kept = x.type().shape;
  for (int64_t axis : primitive.axes) kept[axis] = 1;
  if (primitive.opcode == Opcode::kReduceSum) return Broadcast(Reshape(g, kept), x.shape());
  g = Widen(g);
  if (primitive.opcode == Opcode::kReduceProd) return ProductRule(Widen(x), primitive.axes, g);
  // The elements that tie for an extreme share its gradient.
  const Value wins = Convert(x == Reshape(result, kept), g.dtype());
  return wins * (Reshape(g, kept) / Sum(wins, primitive.axes, kKeepDims));
}

Value Transposed(Value x) {
  const std::optional<Value> original = Untransposed(x);
  return original ? *original : TransposeMatrices(x);
}

Value TransposeRule(const Primitive& transpose, Value result, Value g) {
  // Swapping a product's factors is free, and transposing its result is not.
  const Definition product = g.builder().DefinitionOf(g);
  const auto is_as_wide = [&](Value factor) { return factor.dtype() == g.dtype(); };
  if (product.Is(Opcode::kDot) && std::ranges::all_of(product.operands, is_as_wide) &&
      Untransposed(result)) {
    const Value lhs = Transposed(product.operands[1]);
    return MatMul(lhs, Transposed(product.operands[0]));
  }
  return Transpose(g, Inverse(transpose.axes));
}

Value DotRule(Values factors, Value g, int i) {
  const Value other = Convert(Transposed(factors[1 - i]), g.dtype());
  return i == 0 ? MatMul(g, other) : MatMul(other, g);
}

Value AffineViewRule(const Primitive& view, DimSpan from, Value g) {
  Builder& builder = g.builder();
  const int64_t count = ElementCount(from);
  const Value positions = AffineView(Reshape(builder.Iota({IndexTypeFor(count), {count}}, 0), from),
                                     g.shape(), view.offsets, view.strides);
  const Value updates = Reshape(Widen(g), {g.element_count()});
  return Reshape(ScatterAlongAxis(builder.Constant({updates.dtype(), {count}}, 0),
                                  Reshape(positions, updates.shape()), updates, 0, Combiner::kAdd),
                 from);
}

Value MovementRule(const Primitive& primitive, Values operands, Value result, Value g, int i) {
  const DimSpan shape = operands[i].shape();
  switch (primitive.opcode) {
    case Opcode::kBroadcast:
      return Unbroadcast(g, shape);
    case Opcode::kReshape:
    case Opcode::kShard:
      return Reshape(g, shape);
    case Opcode::kTranspose:
      return TransposeRule(primitive, result, g);
    case Opcode::kSlice:
      return SliceRule(primitive, shape, g);
    case Opcode::kDynamicSlice:
      return DynamicSliceRule(operands[1], shape, g);
    case Opcode::kAffineView:
      return AffineViewRule(primitive, shape, g);
    case Opcode::kGather:
      return GatherGradient(primitive.axes[0], operands, g);
    case Opcode::kUpdateSlice:
      return PlacementRule(primitive, operands[1].shape(), g, i == 1);
    case Opcode::kPad:
      return Unbroadcast(PlacementRule(primitive, operands[0].shape(), g, i == 0), shape);
    default:
      Fail(absl::StatusCode::kUnimplemented, "the primitive ", InfoOf(primitive.opcode).mnemonic,
           " has no derivative");
  }
}

}  // namespace

std::optional<Value> OperandGradient(const Primitive& primitive, Values operands, Value result,
                                     Value gradient, int i) {
  switch (FamilyOf(primitive.opcode)) {
    case Family::kElementwise:
      return ElementwiseRule(primitive.opcode, operands, result, gradient, i);
    case Family::kScan:
      return ScanGradient(primitive, operands, result, gradient, i);
    case Family::kScatter:
      return ScatterGradient(primitive, operands, result, gradient, i);
    case Family::kReduction:
      return ReductionRule(primitive, operands[0], result, gradient);
    case Family::kContraction:
      return DotRule(operands, gradient, i);
    default:
      return MovementRule(primitive, operands, result, gradient, i);
  }
}

std::optional<Value> Untransposed(Value x) {
  const Definition definition = x.builder().DefinitionOf(x);
  if (!definition.Is(Opcode::kTranspose) || x.rank() < 2) return std::nullopt;
  const int rank = x.rank();
  if (definition.primitive->axes != Join({Sequence(rank - 2), {rank - 1, rank - 2}}))
    return std::nullopt;
  return definition.operands[0];
}

}  // namespace keen::ops
