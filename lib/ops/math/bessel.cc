// The Bessel functions of orders 0 and 1. Small arguments take a power series. Large ones take the
// leading term of the asymptotic series, with a factor that is smooth in 1 / x.
#include <array>
#include <numbers>

#include "lib/ops/builder/approximation.h"
#include "lib/ops/builder/real_math.h"
#include "lib/ops/builder/series.h"
#include "lib/ops/families.h"

namespace keen::ops {
namespace {

using std::numbers::pi;
constexpr long double kLongPi = std::numbers::pi_v<long double>;

// Where the power series end.
constexpr double kLimitOfI = 8;
constexpr double kLimitOfK = 2;
constexpr double kLimitOfJAndY = 3;

// (x/2)^n times the sum of weight(k) (sign x^2/4)^k / k! / (k+n)!
Value AscendingSeries(int n, Value x, int sign, double limit,
                      absl::FunctionRef<long double(int k)> weight) {
  const Value sum = PowerSeries(Square(x) * (sign / 4.0), limit * limit / 4, [&](int k) {
    return weight(k) / (Factorial(k) * Factorial(k + n));
  });
  return n == 0 ? sum : 0.5 * x * sum;
}

// I if `sign` is 1, and J if it is -1.
Value FirstKindNearZero(int n, Value x, int sign, double limit) {
  return AscendingSeries(n, x, sign, limit, [](int) { return 1.0L; });
}

// What K and Y have besides their poles.
Value SecondKindNearZero(int n, Value x, int sign, double limit) {
  const auto mean_digamma = [n](int k) {
    long double sum = n / (2.0L * (k + 1)) - std::numbers::egamma_v<long double>;
    for (int i = 1; i <= k; ++i) sum += 1.0L / i;
    return sum;
  };
  return Log(0.5 * x) * FirstKindNearZero(n, x, sign, limit) -
         AscendingSeries(n, x, sign, limit, mean_digamma);
}

// K(z) exp(z) sqrt(2 z / pi), given 1 / z.
LongComplex HankelFactor(int n, LongComplex reciprocal) {
  return GaussianMean([&](long double square) {
    const LongComplex root = std::sqrt(1.0L + square / 2 * reciprocal);
    return n == 0 ? 1.0L / root : 2 * square * root;
  });
}

// I(x) exp(-x) sqrt(x), given 1 / x, by the trapezoidal rule over half a period.
long double FactorOfI(int n, long double reciprocal) {
  const int steps = 24 + static_cast<int>(5 / std::sqrt(reciprocal));
  long double sum = 0;
  for (int i = 0; i < steps; ++i) {
    const long double sine = std::sin(kLongPi * (i + 0.5L) / (2 * steps));
    const long double drop = 2 * sine * sine;
    sum += std::exp(-drop / reciprocal) * (1 - n * drop);
  }
  return sum / steps / std::sqrt(reciprocal);
}

// One for each order.
using Factors = std::array<Approximation, 2>;

const Factors* Approximate(double high, long double (*function)(int n, long double)) {
  return new Factors{Approximation(0, high, [&](long double t) { return function(0, t); }),
                     Approximation(0, high, [&](long double t) { return function(1, t); })};
}

Value BesselI(int n, Value x, bool is_scaled) {
  static const Factors* const factors = Approximate(1 / kLimitOfI, FactorOfI);
  const Value size = Abs(x);
  const Value near = FirstKindNearZero(n, size, 1, kLimitOfI);
  const Value far = (*factors)[n](1 / size) / Sqrt(size);
  const Value y = is_scaled ? Select(size <= kLimitOfI, near * Exp(-size), far)
                            : Select(size <= kLimitOfI, near, far * Exp(size));
  return n == 0 ? y : WithSignOf(x, y);
}

Value BesselK(int n, Value x, bool is_scaled) {
  static const Factors* const factors = Approximate(1 / kLimitOfK, [](int order, long double t) {
    return HankelFactor(order, t).real() * std::sqrt(kLongPi / 2);
  });
  const Value series = SecondKindNearZero(n, x, 1, kLimitOfK);
  const Value near = n == 0 ? -series : series + 1 / x;
  const Value far = (*factors)[n](1 / x) / Sqrt(x);
  return Select(x <= 0, INFINITY,
                is_scaled ? Select(x <= kLimitOfK, near * Exp(x), far)
                          : Select(x <= kLimitOfK, near, far * Exp(-x)));
}

// J + i Y, for large x.
Value Hankel(int n, Value x) {
  constexpr double kHigh = 1 / (kLimitOfJAndY * kLimitOfJAndY);
  static const Factors* const even = Approximate(kHigh, [](int order, long double t) {
    return HankelFactor(order, {0, std::sqrt(t)}).real();
  });
  static const Factors* const odd = Approximate(kHigh, [](int order, long double t) {
    return HankelFactor(order, {0, std::sqrt(t)}).imag() / std::sqrt(t);
  });
  const Value reciprocal = 1 / x;
  const Value p = (*even)[n](Square(reciprocal));
  const Value q = (*odd)[n](Square(reciprocal)) * reciprocal;
  // The phase is x - (2 n + 1) pi / 4, whose rounding would cost digits.
  const Value sine = Sin(x);
  const Value cosine = Cos(x);
  const Value along = n == 0 ? sine + cosine : sine - cosine;
  const Value across = n == 0 ? sine - cosine : -sine - cosine;
  const Value amplitude = std::numbers::inv_sqrtpi / Sqrt(x);
  return Complex(amplitude * (p * along - q * across), amplitude * (p * across + q * along));
}

Value BesselJ(int n, Value x, bool /*is_scaled*/) {
  const Value size = Abs(x);
  const Value y = Select(size <= kLimitOfJAndY, FirstKindNearZero(n, size, -1, kLimitOfJAndY),
                         Real(Hankel(n, size)));
  return n == 0 ? y : WithSignOf(x, y);
}

Value BesselY(int n, Value x, bool /*is_scaled*/) {
  const Value series = SecondKindNearZero(n, x, -1, kLimitOfJAndY);
  const Value near = (2 / pi) * (n == 0 ? series : series - 1 / x);
  return Select(x <= 0, -INFINITY, Select(x <= kLimitOfJAndY, near, Imag(Hankel(n, x))));
}

struct Kind {
  // With its derivative, which follows from the other order.
  Value operator()(int n, Value x) const {
    return WithSlope(formula(n, x, scaling != 0), x, [*this, n, x](Value y) {
      Value slope = signs[n] * (*this)(1 - n, x);
      if (n == 1) {
        const Value is_removable = (x == 0) & (y == 0);
        slope = slope - Select(is_removable, 0.5, y / Select(is_removable, 1, x));
      }
      return scaling == 0 ? slope : slope + scaling * Sign(x) * y;
    });
  }

  const char* letter;
  Value (*formula)(int n, Value x, bool is_scaled);
  std::array<int, 2> signs;  // of the other order, in the derivative of each
  int scaling = 0;           // the function is multiplied by exp(scaling |x|)
};

constexpr Kind kKinds[] = {
    {"I", BesselI, {1, 1}},   {"I", BesselI, {1, 1}, -1},  {"J", BesselJ, {-1, 1}},
    {"K", BesselK, {-1, -1}}, {"K", BesselK, {-1, -1}, 1}, {"Y", BesselY, {-1, 1}},
};

}  // namespace

void DefineBesselOps(OpRegistry& registry) {
  for (const Kind& kind : kKinds) {
    for (const int n : {0, 1}) {
      registry.Define(absl::StrCat("Bessel", kind.letter, n, kind.scaling == 0 ? "" : "e"))
          .Type("T", kFloatTypes)
          .Lacks("T", DType::kBF16)
          .Input("x: T [...s]")
          .Output("y: T [...s]")
          .Expand(WideUnary([&kind, n](Value x) { return kind(n, x); }));
    }
  }
}

}  // namespace keen::ops
