#include "lib/compiler/vector/transcendentals.h"

#include <array>
#include <cmath>
#include <limits>
#include <numbers>

#include "lib/compiler/vector/shuffles.h"

namespace keen::compiler {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

struct Format {
  DType integer;
  int mantissa_bits;
  // ln 2 in two parts. The first is short, so that its product with an exponent is exact.
  double ln2_high;
  double ln2_low;
  // Where exp is neither denormal nor infinite.
  double exp_min;
  double exp_max;
  // Terms at which each series is within half an ulp over its reduced range.
  int exp_terms;
  int log_terms;
  int sine_terms;
};

const Format& FormatOf(Val x) {
  static constexpr Format kF32{DType::kI32, 23, 0x1.62ep-1, 0x1.0bfbe8p-15, -87.33654, 88.72283,
                               6,           4,  5};
  static constexpr Format kF64{DType::kI64,
                               52,
                               0x1.62e42feep-1,
                               0x1.a39ef35793c76p-33,
                               -708.3964185322641,
                               709.782712893384,
                               12,
                               10,
                               8};
  return x.dtype == DType::kF32 ? kF32 : kF64;
}

Val Bits(Val x) { return x.simd->Bitcast(x, FormatOf(x).integer); }
Val FromBits(Val bits, Val like) { return bits.simd->Bitcast(bits, like.dtype); }
Val Abs(Val x) { return Apply(Opcode::kAbs, x); }
Val HasSignBit(Val x) { return Bits(x) < Bits(x).Like(0); }
Val WithSignOf(Val magnitude, Val x) {
  return FromBits(Bits(magnitude) | (Bits(x) & Bits(x.Like(-0.0))), x);
}

double InverseFactorial(int n) { return n == 0 ? 1 : InverseFactorial(n - 1) / n; }

// The sum of coefficient(i) * x^i for i < terms.
Val Polynomial(Val x, int terms, llvm::function_ref<double(int)> coefficient) {
  Val sum = x.Like(coefficient(terms - 1));
  for (int i = terms - 2; i >= 0; --i) sum = MultiplyAdd(sum, x, x.Like(coefficient(i)));
  return sum;
}

struct Rounded {
  Val value;
  Val low_bits;  // an integer whose low bits are those of `value`
};

// Adding 1.5 * 2^mantissa leaves no room for a fraction. For products well below that.
Rounded RoundProduct(Val x, double factor) {
  const Val magic = x.Like(std::ldexp(1.5, FormatOf(x).mantissa_bits));
  const Val shifted = MultiplyAdd(x, x.Like(factor), magic);
  return {shifted - magic, Bits(shifted)};
}

// exp(x) = 2^n * (1 + fraction)
struct ExpParts {
  Val exponent_bits;  // n, where a float has its exponent
  Val fraction;
};

ExpParts SplitExp(Val x) {
  const Format& format = FormatOf(x);
  const Rounded n = RoundProduct(x, std::numbers::log2e);
  const Val r = MultiplyAdd(n.value, x.Like(-format.ln2_low),
                            MultiplyAdd(n.value, x.Like(-format.ln2_high), x));
  const Val series = Polynomial(r, format.exp_terms, [](int i) { return InverseFactorial(i + 2); });
  return {n.low_bits << format.mantissa_bits, MultiplyAdd(series, r * r, r)};
}

// For |x| <= 40, beyond which the 1 or the exp is lost in rounding.
Val ModerateExpm1(Val x) {
  const ExpParts parts = SplitExp(x);
  const Val power = FromBits(parts.exponent_bits + Bits(x.Like(1)), x);
  return MultiplyAdd(power, parts.fraction, power - x.Like(1));
}

// With x = 2^n * (1 + f) and s = f / (2 + f), log(1 + f) = 2 atanh(s) = f - s * (f - tail).
// `x` is no denormal, or the machine reads those as zero.
Val LogOfNormal(Val x) {
  const Format& format = FormatOf(x);
  const Val exponent = (Bits(x) - Bits(x.Like(std::numbers::sqrt2 / 2))) >> format.mantissa_bits;
  const Val f = FromBits(Bits(x) - (exponent << format.mantissa_bits), x) - x.Like(1);
  const Val s = f / (f + x.Like(2));
  const Val tail =
      s * s * Polynomial(s * s, format.log_terms, [](int i) { return 2.0 / (2 * i + 3); });
  const Val n = x.simd->Cast(x.simd->Cast(exponent, DType::kI32), x.dtype);
  const Val low = MultiplyAdd(s, tail - f, n * x.Like(format.ln2_low));
  const Val finite = MultiplyAdd(n, x.Like(format.ln2_high), f + low);
  const Val positive = Select(x < x.Like(kInfinity), finite, x);
  return Select(x <= x.Like(0), Select(x < x.Like(0), x.Like(kNan), x.Like(-kInfinity)), positive);
}

// sin(x + quarter_turns * pi/2)
Val ShiftedSine(Val x, int quarter_turns, Opcode exact) {
  // pi/2 in three parts, of which the first two have exact products with any n below 2^20.
  constexpr std::array kHalfPi = {0x1.921fb544p0, 0x1.0b4611a6p-34, 0x1.3198a2e037073p-69};
  constexpr double kMaxReducible = 0x1p19;
  Simd& simd = *x.simd;
  const Format& format = FormatOf(x);
  Val wide = simd.Cast(x, DType::kF64);
  const Rounded n = RoundProduct(wide, 2 / std::numbers::pi);
  for (double part : kHalfPi) wide = MultiplyAdd(n.value, wide.Like(-part), wide);
  const Val r = simd.Cast(wide, x.dtype);

  const auto alternating = [](int i, int power) {
    return (i % 2 == 0 ? 1 : -1) * InverseFactorial(power);
  };
  const Val sine = r * Polynomial(r * r, format.sine_terms + 1,
                                  [&](int i) { return alternating(i, 2 * i + 1); });
  const Val cosine =
      Polynomial(r * r, format.sine_terms + 1, [&](int i) { return alternating(i, 2 * i); });
  Val quadrant = simd.Cast(n.low_bits, format.integer);
  quadrant = quadrant + quadrant.Like(quarter_turns);
  const auto has_bit = [&](int bit) {
    return simd.Cast(quadrant & quadrant.Like(bit), DType::kBool);
  };
  const Val magnitude = Select(has_bit(1), cosine, sine);
  const Val result = Select(has_bit(2), -magnitude, magnitude);

  const Val is_huge = Abs(x) > x.Like(kMaxReducible);
  const Val any_is_huge = ReduceLanes(is_huge, [](Val a, Val b) { return a | b; });
  return simd.If(any_is_huge, [&] { return Vals{Select(is_huge, Apply(exact, x), result)}; },
                 {result})[0];
}

}  // namespace

Val Exp(Val x) {
  const Format& format = FormatOf(x);
  const ExpParts parts = SplitExp(x);
  const Val scaled = FromBits(Bits(parts.fraction + x.Like(1)) + parts.exponent_bits, x);
  // Adding infinity keeps a NaN.
  const Val above_min = Select(x <= x.Like(format.exp_max), scaled, x + x.Like(kInfinity));
  return Select(x < x.Like(format.exp_min), x.Like(0), above_min);
}

Val Expm1(Val x) {
  const Val moderate = Select(Equal(x, x.Like(0)), x, ModerateExpm1(x));
  return Select(Abs(x) > x.Like(40), Exp(x) - x.Like(1), moderate);
}

Val Tanh(Val x) {
  const Val e = ModerateExpm1(Lesser(x.Like(20), Abs(x)) * x.Like(2));
  return WithSignOf(e / (e + x.Like(2)), x);
}

// A GPU keeps the denormals of f64, so there they are first scaled into the normal range.
Val Log(Val x) {
  if (x.dtype != DType::kF64 || !x.simd->target().is_gpu) return LogOfNormal(x);
  const int shift = FormatOf(x).mantissa_bits;
  const Val is_tiny = x < x.Like(std::numeric_limits<double>::min());
  const Val log = LogOfNormal(Select(is_tiny, x * x.Like(std::ldexp(1.0, shift)), x));
  return Select(is_tiny, log - x.Like(shift * std::numbers::ln2), log);
}

// The quotient puts back what rounding 1 + x lost.
Val Log1p(Val x) {
  const Val sum = x + x.Like(1);
  const Val log = LogOfNormal(sum);
  const Val corrected =
      Select(Abs(log) < x.Like(kInfinity), log + (x - (sum - x.Like(1))) / sum, log);
  return Select(Equal(sum, x.Like(1)), x, corrected);
}

Val Sin(Val x) { return ShiftedSine(x, 0, Opcode::kSin); }
Val Cos(Val x) { return ShiftedSine(x, 1, Opcode::kCos); }

// exp(y log x) multiplies the error of the log by y, which f64 can absorb for f32. f64 has nothing
// wider, and calls libm.
Val Pow(Val x, Val y) {
  if (x.dtype == DType::kF64) return Apply(Opcode::kPow, x, y);
  Simd& simd = *x.simd;
  const Val power = simd.Cast(
      Exp(simd.Cast(y, DType::kF64) * LogOfNormal(simd.Cast(Abs(x), DType::kF64))), x.dtype);
  const Val magnitude = Select(Equal(Abs(x), x.Like(1)) & ~IsNan(y), x.Like(1), power);
  const auto is_integer = [](Val value) {
    return Equal(RoundToInteger(Opcode::kRound, value), value);
  };
  const Val is_negative = HasSignBit(x) & is_integer(y) & ~is_integer(y * y.Like(0.5));
  const Val is_complex = (x < x.Like(0)) & (x > x.Like(-kInfinity)) & ~is_integer(y);
  const Val general = Select(is_complex, x.Like(kNan), Select(is_negative, -magnitude, magnitude));
  return Select(Equal(y, y.Like(0)) | Equal(x, x.Like(1)), x.Like(1), general);
}

Val RoundToInteger(Opcode rounding, Val x) {
  if (x.simd->target().has_fma_and_conversions) return Apply(rounding, x);
  const Val magic = x.Like(std::ldexp(1.0, FormatOf(x).mantissa_bits));
  Val nearest = Select(Abs(x) < magic, WithSignOf(Abs(x) + magic - magic, x), x);
  if (rounding == Opcode::kFloor) nearest = Select(nearest > x, nearest - x.Like(1), nearest);
  if (rounding == Opcode::kCeil)
    nearest = WithSignOf(Select(nearest < x, nearest + x.Like(1), nearest), x);
  return nearest;
}

}  // namespace keen::compiler
