// The logarithm of the gamma function, its derivatives, and Hurwitz's zeta function. All compute in
// f64, because reflection to negative arguments cancels digits.
#include <array>
#include <cmath>
#include <numbers>

#include "lib/ops/builder/approximation.h"
#include "lib/ops/families.h"

namespace keen::ops {
namespace {

using std::numbers::pi;

// The Bernoulli numbers B(2), B(4) and so on. They are enough for f64 from `kAsymptotic` up.
constexpr std::array kBernoulli = {1.0L / 6,  -1.0L / 30,     1.0L / 42, -1.0L / 30,
                                   5.0L / 66, -691.0L / 2730, 7.0L / 6,  -3617.0L / 510};
constexpr int kAsymptotic = 10;

// The sum of B(n) / divisor(n) / x^(n - 2) over even n from 2, given 1 / x.
Value BernoulliSeries(Value reciprocal, int (*divisor)(int n)) {
  std::array<double, kBernoulli.size()> coefficients{};
  for (int i = 0; i < kBernoulli.size(); ++i) {
    coefficients[i] = static_cast<double>(kBernoulli[i] / divisor(2 * i + 2));
  }
  return Polynomial(Square(reciprocal), coefficients);
}

Value IsWhole(Value x) { return x == Round(x); }
Value IsEven(Value x) { return IsWhole(0.5 * x); }
Value IsPole(Value x) { return (x <= 0) & IsWhole(x); }
// pi * x, less the nearest multiple of pi.
Value Phase(Value x) { return pi * (x - Round(x)); }

// For x >= -1/2. The recurrence leads small arguments to [1.5, 2.5], so that the zeros at 1 and 2
// are exact. Large ones take Stirling's series.
Value LgammaOfPositive(Value x) {
  static const auto* const near_two = new Approximation(-0.5, 0.5, [](long double offset) {
    const long double z = 2 + offset;
    int sign = 0;
    return lgammal_r(z, &sign) / (z - 2);
  });
  const Value nearest = Round(x);
  const Value offset = x - nearest;
  Value product = Select(nearest == 0, Abs(x) * (x + 1), Select(nearest == 1, x, 1));
  for (int k = 2; k < kAsymptotic; ++k)
    product = Select(nearest > k, product * (offset + k), product);

  const Value is_large = x >= kAsymptotic;
  const Value log = Log(Select(is_large, x, product));
  const Value reciprocal = 1 / x;
  const Value series = reciprocal * BernoulliSeries(reciprocal, [](int n) { return n * (n - 1); });
  return Select(is_large, (x - 0.5) * (log - 1) + (series + (std::log(2 * pi) - 1) / 2),
                offset * (*near_two)(offset) + Select(nearest < 2, -log, log));
}

long double PreciseDigamma(long double x) {
  constexpr int kShift = 2 * kAsymptotic;
  const long double far = x + kShift;
  long double sum = 0;
  for (size_t i = kBernoulli.size(); i-- > 0;)
    sum = (sum + kBernoulli[i] / (2 * i + 2)) / (far * far);
  sum += 0.5L / far;
  for (int k = kShift; k-- > 0;) sum += 1 / (x + k);
  return std::log(far) - sum;
}

// For x > 0. The recurrence leads small arguments to [1, 2], where the function's zero is a factor.
Value DigammaOfPositive(Value x) {
  // The zero is 1.46163214496836234126265954..., which is 1 and these two.
  static constexpr double kZeroHigh = 1.4616321449683622 - 1;
  static constexpr double kZeroLow = 9.549995429965697e-17;
  static const auto* const cofactor = new Approximation(0, 1, [](long double fraction) {
    return PreciseDigamma(1 + fraction) / (fraction - kZeroHigh - kZeroLow);
  });
  const Value whole = Floor(x);
  const Value fraction = x - whole;
  const Value reciprocal = 1 / x;
  Value sum = (fraction - kZeroHigh - kZeroLow) * (*cofactor)(fraction);
  for (int k = 1; k + 1 < kAsymptotic; ++k) sum = Select(whole > k, sum + 1 / (fraction + k), sum);

  const Value series = BernoulliSeries(reciprocal, [](int n) { return n; });
  return Select(x >= kAsymptotic, Log(x) - reciprocal * (0.5 + reciprocal * series),
                Select(whole == 0, sum - reciprocal, sum));
}

// For s > 1 and q > 0: the first terms, then the Euler-Maclaurin formula, all relative to q^-s.
Value ZetaOfPositive(Value s, Value q) {
  const auto term = [&](int k) { return Exp(-s * Log1p(k / q)); };
  const Value start = q + kAsymptotic;
  const Value step = 1 / start;
  Value series = FullLike(s, 0);
  for (int n = 2 * kBernoulli.size(); n > 0; n -= 2) {
    const Value growth = (s + (n - 1)) * step * ((s + n) * step) * (1.0 / ((n + 1) * (n + 2)));
    series = static_cast<double>(kBernoulli[n / 2 - 1]) + growth * series;
  }
  // The integral's factor of `start` is kept out of the sum, which it could overflow.
  const Value weight = term(kAsymptotic);
  Value sum = Select(weight == 0, 0, weight * (0.5 + 0.5 * s * step * series));
  for (int k = kAsymptotic - 1; k > 0; --k) sum = sum + term(k);
  const Value root = Pow(q, -0.5 * s);
  const Value integral = Select(weight == 0, 0, root * start * weight / (s - 1));
  return Select(q == INFINITY, 0, root * (root * (1 + sum) + integral));
}

Value Zeta(Value s, Value q);
Value ZetaSlope(Value s, Value q) { return -StopGradient(s) * Zeta(StopGradient(s) + 1, q); }

// The sum of (q + k)^-s over k >= 0.
Value Zeta(Value s, Value q) {
  // The terms with q + k < 0 are the difference of two sums in the other direction.
  const Value is_negative = q < 0;
  const Value sign = Select(IsEven(s), FullLike(s, 1), -1);
  const Value upwards = ZetaOfPositive(s, Select(is_negative, q - Floor(q), q));
  const Value both =
      upwards + sign * ZetaOfPositive(s, Ceil(q) - q) - sign * ZetaOfPositive(s, 1 - q);
  Value z = Select(is_negative, Select(IsWhole(s), both, NAN), upwards);
  z = Select(IsPole(q), Select(IsEven(s), FullLike(s, INFINITY), NAN), z);
  z = Select(s > 1, z, Select(s == 1, FullLike(s, INFINITY), NAN));
  return WithSlope(z, q, [s, q](Value) { return ZetaSlope(s, q); });
}

// The derivative of Digamma, without the powers that Zeta would take.
Value Trigamma(Value x) {
  const Value is_negative = x < 0;
  const Value a = Select(is_negative, 1 - x, x);
  const Value step = 1 / (a + kAsymptotic);
  Value sum = step * (1 + step * (0.5 + step * BernoulliSeries(step, [](int) { return 1; })));
  for (int k = kAsymptotic; k-- > 0;) sum = sum + 1 / Square(a + k);
  const Value y = Select(is_negative, Square(pi / Sin(Phase(x))) - sum, sum);
  return WithSlope(Select(IsPole(x), INFINITY, y), x,
                   [x](Value) { return -2 * Zeta(FullLike(x, 3), x); });
}

Value Digamma(Value x) {
  const Value is_negative = x < 0;
  const Value direct = DigammaOfPositive(Select(is_negative, 1 - x, x));
  const Value phase = Phase(x);
  const Value y = Select(is_negative, direct - pi * (Cos(phase) / Sin(phase)), direct);
  return WithSlope(Select(IsPole(x), NAN, y), x, [x](Value) { return Trigamma(x); });
}

Value Lgamma(Value x) {
  const Value is_reflected = x < -0.5;
  const Value direct = LgammaOfPositive(Select(is_reflected, -x, x));
  const Value y = Select(is_reflected, Log(pi / Abs(x * Sin(Phase(x)))) - direct, direct);
  return WithSlope(Select(IsPole(x), INFINITY, y), x, [x](Value) { return Digamma(x); });
}

Value Polygamma(Value n, Value x);
Value PolygammaSlope(Value n, Value x) { return Polygamma(StopGradient(n) + 1, x); }

// The derivative of order `n` of Digamma.
Value Polygamma(Value n, Value x) {
  const Value factorial = Round(Exp(LgammaOfPositive(n + 1)));
  const Value higher = Select(IsEven(n), -factorial, factorial) * Zeta(n + 1, x);
  const Value z = Select((n >= 0) & IsWhole(n), Select(n == 0, Digamma(x), higher), NAN);
  return WithSlope(z, x, [n, x](Value) { return PolygammaSlope(n, x); });
}

Value ToF64(Value x) { return Convert(x, DType::kF64); }

}  // namespace

void DefineGammaOps(OpRegistry& registry) {
  const auto unary = [&](absl::string_view name, Value (*formula)(Value)) {
    registry.Define(name)
        .Type("T", kFloatTypes)
        .Lacks("T", DType::kBF16)
        .Input("x: T [...s]")
        .Output("y: T [...s]")
        .Expand(Unary([formula](Value x) { return formula(ToF64(x)); }));
  };
  unary("Lgamma", Lgamma);
  unary("Digamma", Digamma);

  // As in TensorFlow, the order has no gradient.
  const auto binary = [&](absl::string_view name, absl::string_view order, absl::string_view point,
                          Value (*formula)(Value, Value), Value (*slope)(Value, Value)) {
    registry.Define(name)
        .Type("T", kFloatTypes - kHalfTypes)
        .Input(order)
        .Input(point)
        .Output("z: T")
        .Shapes(BroadcastInputs)
        .Gradient([slope](GradientContext& op) {
          op.SetGradient(1, ToF64(op.gradient(0)) * slope(ToF64(op.input(0)), ToF64(op.input(1))));
        })
        .Expand(Binary([formula](Value x, Value y) { return formula(ToF64(x), ToF64(y)); }));
  };
  binary("Polygamma", "a: T", "x: T", Polygamma, PolygammaSlope);
  binary("Zeta", "x: T", "q: T", Zeta, ZetaSlope);
}

}  // namespace keen::ops
