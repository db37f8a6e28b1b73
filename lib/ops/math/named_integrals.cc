// Dawson's, Fresnel's and Spence's integrals, and the exponential one.
#include <numbers>

#include "lib/ops/builder/approximation.h"
#include "lib/ops/builder/real_math.h"
#include "lib/ops/builder/series.h"
#include "lib/ops/families.h"

namespace keen::ops {
namespace {

using std::numbers::pi;

// From here on, an asymptotic series whose least term is about exp(-x) suits a long double.
constexpr int kAsymptotic = 49;

// The sum of x^k / k! / (k + offset) from k = 1, for x up to `kAsymptotic`.
long double ExponentialSum(long double x, long double offset) {
  long double sum = 0;
  long double power = 1;
  for (int k = 1; k < 4 * kAsymptotic; ++k) {
    power *= x / k;
    sum += power / (k + offset);
  }
  return sum;
}

// 1 + first t + first (first + 1) t^2 + ..., for t up to 1 / `kAsymptotic`.
long double AsymptoticSum(long double t, long double first) {
  long double sum = 1;
  for (int k = kAsymptotic; k-- > 0;) sum = 1 + (first + k) * t * sum;
  return sum;
}

// Dawson's integral, over x.
long double DawsonRatio(long double x) {
  return std::exp(-x * x) * (1 + ExponentialSum(x * x, 0.5L) / 2);
}

Value Dawson(Value x) {
  const auto doubled = [](long double z) { return 2 * z * z * DawsonRatio(z); };
  static const auto* const to_two = new Approximation(0, 2, DawsonRatio);
  static const auto* const to_four = new Approximation(2, 4, doubled);
  static const auto* const to_seven = new Approximation(4, 7, doubled);
  static const auto* const beyond =
      new Approximation(0, 1.0 / kAsymptotic, [](long double t) { return AsymptoticSum(t, 0.5L); });
  const Value size = Abs(x);
  const Value reciprocal = 1 / x;
  const Value factor = Select(size <= 4, (*to_four)(size),
                              Select(size <= 7, (*to_seven)(size), (*beyond)(Square(reciprocal))));
  return WithSlope(Select(size <= 2, x * (*to_two)(size), 0.5 * reciprocal * factor), x,
                   [x](Value y) { return 1 - 2 * x * y; });
}

// Ei, which TensorFlow defines only for x >= 0.
Value ExponentialIntegral(Value x) {
  constexpr double kLimit = 8;
  constexpr double kFar = 24;
  // Ei(x) x exp(-x), given 1 / x.
  const auto factor = [](long double t) {
    if (t * kAsymptotic < 1) return AsymptoticSum(t, 1);
    return (std::numbers::egamma_v<long double> - std::log(t) + ExponentialSum(1 / t, 0)) / t *
           std::exp(-1 / t);
  };
  static const auto* const middle = new Approximation(1 / kFar, 1 / kLimit, factor);
  static const auto* const far = new Approximation(0, 1 / kFar, factor);
  const Value series = PowerSeries(x, kLimit, [](int k) {
    return k == 0 ? std::numbers::egamma_v<long double> : 1 / (k * Factorial(k));
  });
  const Value t = 1 / x;
  const Value large = Exp(x) * t * Select(x <= kFar, (*middle)(t), (*far)(t));
  return WithSlope(Select(x <= kLimit, Log(x) + series, large), x,
                   [x](Value) { return Exp(x) / x; });
}

// The integral of the sine or the cosine of pi t^2 / 2.
Value Fresnel(Value x, bool is_sine) {
  constexpr double kLimit = 1.6;
  constexpr double kLastPhase = pi / 2 * kLimit * kLimit;
  // The auxiliary functions are f = F / (pi x) and g = G / (pi x) / (2 phase), where F and G are
  // smooth in 1 / phase^2.
  static const auto approximate = [](bool is_g) {
    return new Approximation(0, 1 / (kLastPhase * kLastPhase), [is_g](long double t) {
      const auto term = [&](long double square) -> LongComplex {
        return (is_g ? 2 * square : 1) / (1 + square * square * t);
      };
      return GaussianMean(term).real();
    });
  };
  static const Approximation* const factor_of_f = approximate(false);
  static const Approximation* const factor_of_g = approximate(true);

  const Value size = Abs(x);
  const Value square = Square(x);
  const Value phase = (pi / 2) * square;
  const int odd = is_sine ? 1 : 0;
  const Value series = PowerSeries(-Square(phase), kLastPhase * kLastPhase, [odd](int k) {
    return 1 / (Factorial(2 * k + odd) * (4 * k + 2 * odd + 1));
  });
  const Value t = 1 / Square(phase);
  const Value f = (*factor_of_f)(t);
  const Value g = (*factor_of_g)(t) / (2 * phase);
  const Value reduced = (pi / 2) * Select(IsInf(square), 0, square - 4 * Round(0.25 * square));
  const Value sine = Sin(reduced);
  const Value cosine = Cos(reduced);
  const Value far = 0.5 - (is_sine ? f * cosine + g * sine : g * cosine - f * sine) / (pi * size);
  const Value y = Select(size <= kLimit, size * (is_sine ? phase * series : series), far);
  return WithSlope(WithSignOf(x, y), x,
                   [phase, is_sine](Value) { return is_sine ? Sin(phase) : Cos(phase); });
}

// The dilogarithm of 1 - x. Inversion and reflection lead x to [1/2, 1].
Value Spence(Value x) {
  static const auto* const over_log = new Approximation(-0.7, 0, [](long double log) {
    constexpr int kTerms = 72;
    const long double z = -std::expm1(log);
    long double sum = 0;
    for (int k = kTerms; k > 0; --k) sum = (sum + 1.0L / (k * k)) * z;
    return sum / log;
  });
  const Value is_inverted = x > 1;
  const Value fraction = Select(is_inverted, 1 / x, x);
  const Value is_reflected = fraction < 0.5;
  const Value log = Log(x);
  const Value own_log = -Abs(log);
  const Value near_log = Select(is_reflected, Log1p(-fraction), own_log);
  const Value near = near_log * (*over_log)(near_log);
  const Value within =
      Select(is_reflected, pi * pi / 6 - MultiplyOrZero(own_log, near_log) - near, near);
  const Value y = Select(x < 0, NAN, Select(is_inverted, -within - 0.5 * Square(log), within));
  return WithSlope(y, x, [x](Value) {
    const Value apart = Select(x == 1, 2, x);
    return Select(x == 1, 0.5 * x - 1.5, Log(apart) / (1 - apart));
  });
}

}  // namespace

void DefineNamedIntegralOps(OpRegistry& registry) {
  const auto define = [&](absl::string_view name, const UnaryFormula& formula) {
    registry.Define(name)
        .Type("T", kFloatTypes)
        .Lacks("T", kHalfTypes)
        .Input("x: T [...s]")
        .Output("y: T [...s]")
        .Expand(Unary(formula));
  };
  define("Dawsn", Dawson);
  define("Expint", ExponentialIntegral);
  define("FresnelCos", [](Value x) { return Fresnel(x, /*is_sine=*/false); });
  define("FresnelSin", [](Value x) { return Fresnel(x, /*is_sine=*/true); });
  define("Spence", Spence);
}

}  // namespace keen::ops
