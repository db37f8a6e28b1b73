#include "lib/compiler/vector/elementwise.h"

#include "lib/compiler/vector/transcendentals.h"
#include "mlir/IR/Matchers.h"

namespace keen::compiler {
namespace {

// The maximum or minimum of floats, which is NaN if either is. `choose` is one instruction.
Val Extremum(Val (*choose)(Val, Val), Val a, Val b) {
  llvm::APFloat number(0.0F);
  if (mlir::matchPattern(b.value, mlir::m_ConstantFloat(&number)) && !number.isNaN())
    return number.isZero() ? Select(IsNan(a), a, choose(a, b)) : choose(b, a);
  // Given `a` itself, LLVM would merge the two selects into slower work on masks.
  return Select(IsNan(a), a + a, choose(a, b));
}

// Without the instructions, the next two do what Float16 and BFloat16 in lib/support/scalar.h do.

Val WidenHalf(Val half) {
  Simd& simd = *half.simd;
  if (half.dtype == DType::kF16 && simd.target().has_fma_and_conversions)
    return simd.Cast(half, DType::kF32);
  const Val word = simd.Cast(simd.Bitcast(half, DType::kU16), DType::kI32);
  if (half.dtype == DType::kBF16) return simd.Bitcast(word << 16, DType::kF32);
  const Val magnitude = word & word.Like(0x7fff);
  const Val rebias =
      Select(magnitude >= word.Like(0x7c00), word.Like(0x70000000), word.Like(0x38000000));
  const Val count = simd.Cast(magnitude, DType::kF32);
  const Val subnormal = simd.Bitcast(count * count.Like(0x1p-24), DType::kI32);
  const Val bits = Select(magnitude < word.Like(0x400), subnormal, (magnitude << 13) + rebias);
  return simd.Bitcast(bits | ((word & word.Like(0x8000)) << 16), DType::kF32);
}

Val NarrowToHalf(Val value, DType dtype) {
  Simd& simd = *value.simd;
  if (dtype == DType::kF16 && simd.target().has_fma_and_conversions) return simd.Cast(value, dtype);
  const Val word = simd.Bitcast(value, DType::kU32);
  const auto round_off = [&](Val bits, int count) {
    return (bits + word.Like((1 << (count - 1)) - 1) + ((bits >> count) & word.Like(1))) >> count;
  };
  Val half;
  if (dtype == DType::kBF16) {
    half = Select(IsNan(value), word.Like(0x7fc0), round_off(word, 16));
  } else {
    const Val magnitude = word & word.Like(0x7fffffff);
    const Val subnormal = simd.Bitcast(Apply(Opcode::kAbs, value) + value.Like(0.5), DType::kU32) -
                          word.Like(0x3f000000);
    half = Select(magnitude < word.Like(0x38800000), subnormal,
                  round_off(magnitude - word.Like(0x38000000), 13));
    half = Select(IsNan(value), word.Like(0x7e00),
                  Select(magnitude >= word.Like(0x47800000), word.Like(0x7c00), half));
    half = half | ((word >> 16) & word.Like(0x8000));
  }
  return simd.Bitcast(simd.Cast(half, DType::kU16), dtype);
}

Val Convert(Val value, DType dtype) {
  Simd& simd = *value.simd;
  if (value.dtype == dtype) return value;
  if (IsHalf(value.dtype)) return Convert(WidenHalf(value), dtype);
  if (IsHalf(dtype)) return NarrowToHalf(Convert(value, DType::kF32), dtype);
  if (!IsFloat(value.dtype) || !IsInteger(dtype)) return simd.Cast(value, dtype);

  Val result = simd.Cast(value, dtype);
  const auto bound = [&](const uint64_t& bits) {
    return value.Like(LoadScalar<double>(dtype, &bits));
  };
  result =
      Select(value <= bound(LowestBits(dtype)), simd.Constant(dtype, LowestBits(dtype)), result);
  result =
      Select(value >= bound(HighestBits(dtype)), simd.Constant(dtype, HighestBits(dtype)), result);
  return Select(IsNan(value), result.Like(0), result);
}

// x86 divides only floats in vectors. Where a float holds both integers with a bit to spare, its
// quotient cannot round up to the next whole number.
Val Quotient(Val a, Val b) {
  Simd& simd = *a.simd;
  const size_t bytes = ByteWidth(a.dtype);
  const DType real = bytes < 4 ? DType::kF32 : DType::kF64;
  const Val x = simd.Cast(a, real);
  const Val y = simd.Cast(b, real);
  const Val quotient = simd.Cast(x / y, a.dtype);
  if (bytes < 8) return quotient;
  return SelectRarely(Greater(Abs(x), Abs(y)) >= x.Like(0x1p52), [&] { return a / b; }, quotient);
}

// The machine traps on a zero divisor, and on the least integer over -1.
Val DivideIntegers(Opcode opcode, Val a, Val b) {
  const Val is_zero = Equal(b, b.Like(0));
  const Val negates = IsSigned(b.dtype) ? Equal(b, b.Like(-1)) : is_zero;
  const Val divisor = Select(is_zero | negates, b.Like(1), b);
  // LLVM turns a constant divisor into a multiplication.
  const bool is_direct = a.simd->target().is_gpu || std::max(a.lanes(), b.lanes()) == 0 ||
                         mlir::matchPattern(b.value, mlir::m_Constant());
  if (opcode == Opcode::kRem) return is_direct ? a % divisor : a - Quotient(a, divisor) * divisor;
  const Val quotient = is_direct ? a / divisor : Quotient(a, divisor);
  return Select(is_zero, a.Like(0), Select(negates, -a, quotient));
}

// The bits of fmod. A quotient that has room for a fraction rounds to the true whole number or the
// next, and either leaves a remainder that a fused multiply-add gives exactly. Under a tiny divisor
// that remainder could be flushed.
Val FloatRemainder(Val a, Val b) {
  const SimdTarget& target = a.simd->target();
  if (target.is_gpu || !target.has_fma_and_conversions) return a % b;
  const double most = std::ldexp(1.0, formulas::FormatOf(a.dtype).mantissa_bits);
  const double least_normal = a.dtype == DType::kF32 ? std::numeric_limits<float>::min()
                                                     : std::numeric_limits<double>::min();
  const Val x = Abs(a);
  const Val y = Abs(b);
  const Val quotient = RoundToInteger(Opcode::kFloor, x / y);
  const Val rest = MultiplyAdd(-quotient, y, x);
  const Val exact = Select(x < y, x, Select(rest < x.Like(0), rest + y, rest));
  const Val is_usual = (quotient < x.Like(most)) & (y >= x.Like(2 * most * least_normal));
  return SelectRarely(~is_usual, [&] { return a % b; }, formulas::WithSignOf(exact, a));
}

Val Shift(Opcode opcode, Val value, Val count) {
  const Val most = count.LikeInteger(8 * static_cast<int64_t>(ByteWidth(count.dtype)) - 1);
  return Apply(opcode, value, Greater(Lesser(count, most), count.Like(0)));
}

Val IntegerPower(Val base, Val exponent) {
  Simd& simd = *base.simd;
  const int lanes = std::max(base.lanes(), exponent.lanes());
  const Val bits = simd.Integer(8 * static_cast<int64_t>(ByteWidth(base.dtype)));
  const Vals initial = {simd.Splat(base.Like(1), lanes), simd.Splat(base, lanes), exponent};
  return simd.For(simd.Integer(0), bits, 1, initial, [&](Val, const Vals& state) {
    const Val is_odd = simd.Cast(state[2] & exponent.Like(1), DType::kBool);
    return Vals{Select(is_odd, state[0] * state[1], state[0]), state[1] * state[1], state[2] >> 1};
  })[0];
}

}  // namespace

Val EmitElementwise(Opcode opcode, DType result_dtype, llvm::ArrayRef<Val> operands) {
  const Val a = operands.front();
  const Val b = operands.back();
  const bool is_float = IsFloat(a.dtype);
  switch (opcode) {
    case Opcode::kAbs:
      return is_float ? Apply(opcode, a) : Select(a < a.Like(0), -a, a);
    case Opcode::kFloor:
    case Opcode::kCeil:
    case Opcode::kRound:
      return RoundToInteger(opcode, a);
    case Opcode::kExp:
      return formulas::Exp(a);
    case Opcode::kExpm1:
      return formulas::Expm1(a);
    case Opcode::kLog:
      return Log(a);
    case Opcode::kLog1p:
      return formulas::Log1p(a);
    case Opcode::kTanh:
      return formulas::Tanh(a);
    case Opcode::kSin:
    case Opcode::kCos:
      return formulas::SineOrCosine(opcode, a);
    case Opcode::kDiv:
      return is_float ? a / b : DivideIntegers(opcode, a, b);
    case Opcode::kRem:
      return is_float ? FloatRemainder(a, b) : DivideIntegers(opcode, a, b);
    case Opcode::kPow:
      // f64 has nothing wider to work in, and calls libm.
      if (a.dtype == DType::kF64) return Apply(opcode, a, b);
      return is_float ? formulas::Pow(a, b) : IntegerPower(a, b);
    case Opcode::kMax:
      return is_float ? Extremum(Greater, a, b) : Greater(a, b);
    case Opcode::kMin:
      return is_float ? Extremum(Lesser, a, b) : Lesser(a, b);
    case Opcode::kShl:
    case Opcode::kShr:
      return Shift(opcode, a, b);
    case Opcode::kConvert:
      return Convert(a, result_dtype);
    case Opcode::kBitcast:
      return a.simd->Bitcast(a, result_dtype);
    default:
      return a.simd->Instruction(opcode, operands);
  }
}

}  // namespace keen::compiler
