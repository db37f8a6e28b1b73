// exp, log and their kin for f32 and f64: a range reduction, then a Taylor polynomial long enough
// for the type. Special values are as in C, and errors within a few ulp.
//
// `V` is the code generator's Val or the kernel interpreter's HostValue, so both give the same
// bits.
#ifndef KEEN_LIB_COMPILER_KERNEL_FORMULAS_H_
#define KEEN_LIB_COMPILER_KERNEL_FORMULAS_H_

#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <utility>

#include "lib/ir/opcode.h"

namespace keen::compiler::formulas {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

struct Format {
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

inline constexpr Format kF32{23, 0x1.62ep-1, 0x1.0bfbe8p-15, -87.33654, 88.72283, 6, 4, 5};
inline constexpr Format kF64{
    52, 0x1.62e42feep-1, 0x1.a39ef35793c76p-33, -708.3964185322641, 709.782712893384, 12, 10, 8};

inline constexpr auto kInverseFactorials = [] {
  std::array<double, 20> table{1};
  for (size_t n = 1; n < table.size(); ++n) table[n] = table[n - 1] / static_cast<double>(n);
  return table;
}();

// The interpreter's loops are vectorised only if nothing in them is a call.
#pragma clang attribute push(__attribute__((always_inline)), apply_to = function)

constexpr const Format& FormatOf(DType dtype) { return dtype == DType::kF32 ? kF32 : kF64; }

template <typename V>
V WithSignOf(V magnitude, V x) {
  return FromBits(Bits(magnitude) | (Bits(x) & Bits(x.Like(-0.0))), x);
}

// The sum of coefficient(i) * x^i for i < terms.
template <typename V, typename Coefficient>
V Polynomial(V x, int terms, Coefficient coefficient) {
  V sum = x.Like(coefficient(terms - 1));
  for (int i = terms - 2; i >= 0; --i) sum = MultiplyAdd(sum, x, x.Like(coefficient(i)));
  return sum;
}

// The whole number nearest to x * factor, and an integer with the same low bits. Adding
// 1.5 * 2^mantissa leaves no room for a fraction. For products well below that.
template <typename V>
auto RoundProduct(V x, double factor) {
  const V magic = x.Like(static_cast<double>(int64_t{3} << (FormatOf(x.dtype).mantissa_bits - 1)));
  const V shifted = MultiplyAdd(x, x.Like(factor), magic);
  return std::pair{shifted - magic, Bits(shifted)};
}

// With exp(x) = 2^n * (1 + fraction): n, where a float has its exponent, and the fraction.
template <typename V>
auto SplitExp(V x) {
  const Format& format = FormatOf(x.dtype);
  const auto [n, low_bits] = RoundProduct(x, std::numbers::log2e);
  const V r = MultiplyAdd(n, x.Like(-format.ln2_low), MultiplyAdd(n, x.Like(-format.ln2_high), x));
  const V series = Polynomial(r, format.exp_terms, [](int i) { return kInverseFactorials[i + 2]; });
  return std::pair{low_bits << format.mantissa_bits, MultiplyAdd(series, r * r, r)};
}

// For |x| <= 40, beyond which the 1 or the exp is lost in rounding.
template <typename V>
V ModerateExpm1(V x) {
  const auto [exponent_bits, fraction] = SplitExp(x);
  const V power = FromBits(exponent_bits + Bits(x.Like(1)), x);
  return MultiplyAdd(power, fraction, power - x.Like(1));
}

template <typename V>
V Exp(V x) {
  const Format& format = FormatOf(x.dtype);
  const auto [exponent_bits, fraction] = SplitExp(x);
  const V scaled = FromBits(Bits(fraction + x.Like(1)) + exponent_bits, x);
  // Adding infinity keeps a NaN.
  const V above_min = Select(x <= x.Like(format.exp_max), scaled, x + x.Like(kInfinity));
  return Select(x < x.Like(format.exp_min), x.Like(0), above_min);
}

template <typename V>
V Expm1(V x) {
  const V moderate = Select(Equal(x, x.Like(0)), x, ModerateExpm1(x));
  return Select(Abs(x) > x.Like(40), Exp(x) - x.Like(1), moderate);
}

template <typename V>
V Tanh(V x) {
  const V e = ModerateExpm1(Lesser(x.Like(20), Abs(x)) * x.Like(2));
  return WithSignOf(e / (e + x.Like(2)), x);
}

// With x = 2^n * (1 + f) and s = f / (2 + f), log(1 + f) = 2 atanh(s) = f - s * (f - tail).
// `x` is no denormal, or the machine reads those as zero.
template <typename V>
V LogOfNormal(V x) {
  const Format& format = FormatOf(x.dtype);
  const auto exponent = (Bits(x) - Bits(x.Like(std::numbers::sqrt2 / 2))) >> format.mantissa_bits;
  const V f = FromBits(Bits(x) - (exponent << format.mantissa_bits), x) - x.Like(1);
  const V s = f / (f + x.Like(2));
  const V tail =
      s * s * Polynomial(s * s, format.log_terms, [](int i) { return 2.0 / (2 * i + 3); });
  const V n = CastLike(ToI32(exponent), x);
  const V low = MultiplyAdd(s, tail - f, n * x.Like(format.ln2_low));
  const V finite = MultiplyAdd(n, x.Like(format.ln2_high), f + low);
  const V positive = Select(x < x.Like(kInfinity), finite, x);
  return Select(x <= x.Like(0), Select(x < x.Like(0), x.Like(kNan), x.Like(-kInfinity)), positive);
}

// The quotient puts back what rounding 1 + x lost.
template <typename V>
V Log1p(V x) {
  const V sum = x + x.Like(1);
  const V log = LogOfNormal(sum);
  const V corrected =
      Select(Abs(log) < x.Like(kInfinity), log + (x - (sum - x.Like(1))) / sum, log);
  return Select(Equal(sum, x.Like(1)), x, corrected);
}

// `function` is kSin or kCos, which is the sine a quarter turn later.
template <typename V>
V SineOrCosine(Opcode function, V x) {
  // pi/2 in three parts, of which the first two have exact products with any n below 2^20.
  constexpr std::array kHalfPi = {0x1.921fb544p0, 0x1.0b4611a6p-34, 0x1.3198a2e037073p-69};
  constexpr double kMaxReducible = 0x1p19;
  const Format& format = FormatOf(x.dtype);

  auto wide = ToF64(x);
  const auto [n, low_bits] = RoundProduct(wide, 2 / std::numbers::pi);
  for (const double part : kHalfPi) wide = MultiplyAdd(n, wide.Like(-part), wide);
  const V r = CastLike(wide, x);

  const auto alternating = [](int i, int power) {
    return (i % 2 == 0 ? 1 : -1) * kInverseFactorials[power];
  };
  const V sine = r * Polynomial(r * r, format.sine_terms + 1,
                                [&](int i) { return alternating(i, 2 * i + 1); });
  const V cosine =
      Polynomial(r * r, format.sine_terms + 1, [&](int i) { return alternating(i, 2 * i); });

  auto quadrant = CastLike(low_bits, Bits(x));
  quadrant = quadrant + quadrant.Like(function == Opcode::kCos ? 1 : 0);
  const auto lacks_bit = [&](int bit) {
    return Equal(quadrant & quadrant.Like(bit), quadrant.Like(0));
  };
  const V magnitude = Select(lacks_bit(1), sine, cosine);
  const V result = Select(lacks_bit(2), magnitude, -magnitude);
  return FromLibmWhere(Abs(x) > x.Like(kMaxReducible), function, x, result);
}

// For f32. exp(y log x) multiplies the error of the log by y, which f64 can absorb.
template <typename V>
V Pow(V x, V y) {
  const V power = CastLike(Exp(ToF64(y) * LogOfNormal(ToF64(Abs(x)))), x);
  const V magnitude = Select(Equal(Abs(x), x.Like(1)) & ~IsNan(y), x.Like(1), power);

  const auto is_integer = [](V value) { return Equal(Round(value), value); };
  const auto is_negative =
      (Bits(x) < Bits(x).Like(0)) & is_integer(y) & ~is_integer(y * y.Like(0.5));
  const auto is_complex = (x < x.Like(0)) & (x > x.Like(-kInfinity)) & ~is_integer(y);
  const V general = Select(is_complex, x.Like(kNan), Select(is_negative, -magnitude, magnitude));
  return Select(Equal(y, y.Like(0)) | Equal(x, x.Like(1)), x.Like(1), general);
}

// The total of a scan once it has taken in `x`, and `y` if it has two operands.
template <typename V>
V ScanStep(Opcode scan, V total, V x, V y) {
  if (scan == Opcode::kScanSum) return total + x;
  if (scan == Opcode::kScanProd) return total * x;
  return total * x + y;
}

// log(exp(total) + exp(x))
template <typename V>
V LogAddExp(V total, V x) {
  const V gap = Select(Equal(x, total), x.Like(0), Abs(x - total));
  return Greater(x, total) + Log1p(Exp(-gap));
}

#pragma clang attribute pop

}  // namespace keen::compiler::formulas

#endif  // KEEN_LIB_COMPILER_KERNEL_FORMULAS_H_
