// The error function, its complement and their inverses.
#include <array>
#include <cmath>
#include <numbers>

#include "lib/ops/builder/approximation.h"
#include "lib/ops/builder/real_math.h"
#include "lib/ops/families.h"

namespace keen::ops {
namespace {

constexpr double kSlopeAtZero = 2 * std::numbers::inv_sqrtpi;

// Unlike Minimum, this is one machine instruction. It keeps a NaN in `x`.
Value AtMost(Value x, double limit) { return Select(x > limit, limit, x); }

// GELU runs this, so it has no exponential and one division. The quotient is a minimax fit of the
// relative error of erf(x) / x for x^2 in [0, 15], by Lawson's iteration. Beyond, erf rounds to 1.
Value ErfOfF32(Value x) {
  constexpr std::array kNumerator = {1.1283791,    0.18869832,   0.052564174,
                                     0.0037029446, 0.0002853662, 2.0889067e-06};
  constexpr std::array kDenominator = {1.0,         0.50056237,   0.11344052,
                                       0.014843097, 0.0011507963, 3.8516777e-05};
  const Value square = AtMost(Square(x), 15);
  const Value y =
      AtMost(x * (Polynomial(square, kNumerator) / Polynomial(square, kDenominator)), 1);
  return Select(y < -1, -1, y);
}

// For |x| <= 1.
Value ErfNearZero(Value x) {
  static const auto* const correction = new Approximation(
      0, 1, [](long double square) { return std::erf(std::sqrt(square)) / std::sqrt(square) - 1; });
  return x * (1 + (*correction)(Square(x)));
}

// For a >= 0. As Shepherd and Laframboise found, (1 + 2a) exp(a^2) erfc(a) has a short series in
// (a - k) / (a + k).
Value ErfcOfPositive(Value a) {
  static constexpr double kShift = 4;
  constexpr double kVanishing = 28;
  static const auto* const scaled =
      new Approximation(-1, (kVanishing - kShift) / (kVanishing + kShift), [](long double t) {
        const long double x = kShift * (1 + t) / (1 - t);
        return (1 + 2 * x) * std::erfc(x) * std::exp(x * x) * (1 + std::fma(x, x, -(x * x)));
      });
  a = AtMost(a, kVanishing);
  // Rounding a^2 would cost a^2 ulp, so the exponent has an exact part and a small one.
  const Value head = Round(a * 64) * (1.0 / 64);
  const Value factor = (*scaled)((a - kShift) / (a + kShift)) / (1 + 2 * a);
  return Exp(-Square(head)) * (Exp((head - a) * (head + a)) * factor);
}

// The same with one exponential and one division, since Keras's GELU runs it. It is 1 at 0.
Value ErfcOfPositiveF32(Value a) {
  static constexpr double kShift = 2.5;
  static constexpr double kVanishing = 10.1;
  static const auto* const slope =
      new Approximation(kShift / (kVanishing + kShift), 1, [](long double t) {
        const long double x = kShift / t - kShift;
        return (std::erfc(x) * std::exp(x * x) / t - 1) / (1 - t) + 1;
      });
  a = AtMost(a, kVanishing);
  const Value t = kShift / (a + kShift);
  const Value factor = t * (t + (1 - t) * (*slope)(t));
  const Value head = Round(a * 256) * (1.0 / 256);
  const Value rest = Polynomial((head - a) * (head + a), {1, 1, 1.0 / 2, 1.0 / 6});
  return Exp(-Square(head)) * (rest * factor);
}

Value ErfOfF64(Value x) {
  return Select(Abs(x) < 1, ErfNearZero(x), WithSignOf(x, 1 - ErfcOfPositive(Abs(x))));
}

Value Erf(Value x) {
  return WithSlope(x.dtype() == DType::kF32 ? ErfOfF32(x) : ErfOfF64(x), x,
                   [x](Value) { return kSlopeAtZero * Exp(-Square(x)); });
}

Value Erfc(Value x) {
  const bool is_f32 = x.dtype() == DType::kF32;
  const Value tail = (is_f32 ? ErfcOfPositiveF32 : ErfcOfPositive)(Abs(x));
  const Value y = Select(x < 0, 2 - tail, tail);
  return WithSlope(is_f32 ? y : Select(Abs(x) < 0.5, 1 - ErfNearZero(x), y), x,
                   [x](Value) { return -kSlopeAtZero * Exp(-Square(x)); });
}

// The y at which erfc(y) = exp(-w), by Newton's method on the logarithms.
long double SolveErfc(long double w) {
  long double y = std::sqrt(w);
  for (int step = 0; step < 8; ++step) {
    const long double tail = std::erfc(y);
    y += (std::log(tail) + w) * tail * std::exp(y * y) / kSlopeAtZero;
  }
  return y;
}

// erfinv(x), given `rest` = 1 - |x|, which may be far too small to show in `x`. The variable of the
// central series, -log(1 - x^2), is that of Giles's "Approximating the erfinv function".
Value InverseErf(Value x, Value rest) {
  static const auto* const central = new Approximation(0, 4, [](long double w) {
    const long double a = std::sqrt(-std::expm1(-w));
    return SolveErfc(w + std::log1p(a)) / a;
  });
  // From rest = 0.01 to the least f64.
  static const auto* const tail = new Approximation(1.5, 6.625, [](long double log_w) {
    return SolveErfc(std::exp(log_w)) / std::exp(log_w / 2);
  });
  const Value is_tail = rest < 0.01;
  const Value w = -Log(Select(is_tail, rest, rest * (2 - rest)));
  const Value far = Select(rest == 0, INFINITY, Sqrt(w) * (*tail)(Log(w)));
  return Select(is_tail, WithSignOf(x, far), x * (*central)(w));
}

Value Erfinv(Value x) {
  return WithSlope(InverseErf(x, 1 - Abs(x)), x,
                   [](Value y) { return (1 / kSlopeAtZero) * Exp(Square(y)); });
}

// The quantile of the standard normal distribution.
Value Ndtri(Value p) {
  using std::numbers::sqrt2;
  return WithSlope(sqrt2 * InverseErf(2 * p - 1, 2 * Minimum(p, 1 - p)), p,
                   [](Value y) { return (2 * sqrt2 / kSlopeAtZero) * Exp(0.5 * Square(y)); });
}

}  // namespace

void DefineErrorFunctionOps(OpRegistry& registry) {
  const auto define = [&](absl::string_view name) {
    return registry.Define(name).Type("T", kFloatTypes).Input("x: T [...s]").Output("y: T [...s]");
  };
  define("Erf").Expand(WideUnary(Erf));
  define("Erfc").Expand(WideUnary(Erfc));
  define("Erfinv").Lacks("T", kHalfTypes).Expand(Unary(Erfinv));
  define("Ndtri").Lacks("T", kHalfTypes).Expand(Unary(Ndtri));
}

}  // namespace keen::ops
