#include "lib/ops/builder/complex.h"

#include <array>
#include <vector>

#include "lib/ir/verifier.h"
#include "lib/ops/builder/complex_math.h"
#include "lib/ops/builder/derivative.h"
#include "lib/ops/builder/derivative_rules.h"
#include "lib/ops/builder/elementwise.h"
#include "lib/ops/builder/layout.h"
#include "lib/ops/builder/reduction.h"
#include "lib/ops/builder/shapes.h"

namespace keen::ops {
namespace {

Value Pairs(Value z) { return z.builder().PairsOf(z); }

Value Part(Value z, int part) {
  if (const std::optional<Value> known = z.builder().KnownPart(z, part)) return *known;
  return Reshape(SliceAxis(Pairs(z), -1, part, 1), z.shape());
}

// Emits `primitive` on a real view of each complex operand.
Value EmitOn(Value (*view)(Value), const Primitive& primitive, Values operands) {
  std::vector<Value> viewed;
  for (Value operand : operands)
    viewed.push_back(IsComplex(operand.dtype()) ? view(operand) : operand);
  return operands[0].builder().Emit(primitive, viewed);
}

// For a primitive that can carry the last axis along.
Value OnPairs(Primitive primitive, Values operands) {
  if (primitive.opcode == Opcode::kTranspose) primitive.axes.push_back(primitive.type.rank());
  if (!primitive.offsets.empty()) primitive.offsets.push_back(0);
  if (!primitive.strides.empty()) primitive.strides.push_back(1);
  primitive.type = PairsType(primitive.type);
  return operands[0].builder().NameComplex(EmitOn(Pairs, primitive, operands));
}

// For a primitive that treats the two parts alike and apart.
Value OnEachPart(Primitive primitive, Values operands) {
  primitive.type.dtype = PartType(primitive.type.dtype);
  const Value real = EmitOn(Real, primitive, operands);
  return Complex(real, EmitOn(Imag, primitive, operands));
}

Value LowerConvert(Value x, DType dtype) {
  if (!IsComplex(dtype)) return Convert(Real(x), dtype);
  if (IsComplex(x.dtype())) return x.builder().NameComplex(Convert(Pairs(x), PartType(dtype)));
  const Value real = Convert(x, PartType(dtype));
  return Complex(real, FullLike(real, 0));
}

// No reduction primitive mixes parts, so this multiplies halves until one row is left.
Value LowerMatmul(const Primitive& primitive, Value z) {
  if (z.is_empty()) return z.builder().Constant(primitive.type, 1);
  const int64_t width = primitive.type.element_count();
  const Dims order = Join({primitive.axes, ReducedShape(Sequence(z.rank()), primitive.axes)});
  Value rows = Reshape(Transpose(z, order), {z.element_count() / width, width});
  while (rows.size(0) > 1) {
    const int64_t half = rows.size(0) / 2;
    const Value products = SliceAxis(rows, 0, 0, half) * SliceAxis(rows, 0, half, half);
    rows = Concatenate({products, SliceAxis(rows, 0, 2 * half, rows.size(0) % 2)}, 0);
  }
  return Reshape(rows, primitive.type.shape);
}

Value LowerDot(Value z, Value w) {
  const auto [a, b] = Parts(z);
  const auto [c, d] = Parts(w);
  return Complex(MatMul(a, c) - MatMul(b, d), MatMul(a, d) + MatMul(b, c));
}

// The real formulas select and scale, so the function is differentiated as a whole.
Value LowerFunction(const Primitive& primitive, Values operands) {
  const Value result = ComplexFunction(primitive.opcode, operands);
  if (!IsComplex(result.dtype())) return result;
  return WithDerivative(
      result, operands,
      [primitive, inputs = std::vector(operands.begin(), operands.end())](Value gradient, Value y) {
        std::vector<Value> gradients = inputs;
        for (int i = 0; i < inputs.size(); ++i) {
          gradients[i] =
              OperandGradient(primitive, inputs, y, gradient, i).value_or(FullLike(inputs[i], 0));
        }
        return gradients;
      });
}

}  // namespace

DType PartType(DType dtype) {
  if (!IsComplex(dtype)) return dtype;
  return dtype == DType::kC64 ? DType::kF32 : DType::kF64;
}

TensorType PairsType(const TensorType& type) {
  return {PartType(type.dtype), Join({type.shape, {2}})};
}

TensorType StoredType(const TensorType& type) {
  return IsComplex(type.dtype) ? PairsType(type) : type;
}

Value Complex(Value real, Value imaginary) {
  const Dims shape = BroadcastShapes(real.shape(), imaginary.shape());
  const std::array parts = {Broadcast(real, shape), Broadcast(imaginary, shape)};
  return real.builder().NameComplex(Stack(parts, -1), parts);
}

Value Real(Value z) { return IsComplex(z.dtype()) ? Part(z, 0) : z; }
Value Imag(Value z) { return IsComplex(z.dtype()) ? Part(z, 1) : FullLike(z, 0); }
Value Conj(Value z) { return IsComplex(z.dtype()) ? Complex(Real(z), -Imag(z)) : z; }

Value LowerComplex(const Primitive& primitive, Values operands) {
  switch (primitive.opcode) {
    case Opcode::kBroadcast:
    case Opcode::kReshape:
    case Opcode::kTranspose:
    case Opcode::kSlice:
    case Opcode::kUpdateSlice:
    case Opcode::kConcatenate:
    case Opcode::kReduceSum:
      return OnPairs(primitive, operands);
    case Opcode::kNeg:
    case Opcode::kAdd:
    case Opcode::kSub:
    case Opcode::kSelect:
    case Opcode::kDynamicSlice:
    case Opcode::kAffineView:
    case Opcode::kGather:
    case Opcode::kPad:
      return OnEachPart(primitive, operands);
    case Opcode::kConvert:
      return LowerConvert(operands[0], primitive.type.dtype);
    case Opcode::kReduceProd:
      return LowerMatmul(primitive, operands[0]);
    case Opcode::kDot:
      return LowerDot(operands[0], operands[1]);
    default:
      return LowerFunction(primitive, operands);
  }
}

}  // namespace keen::ops
