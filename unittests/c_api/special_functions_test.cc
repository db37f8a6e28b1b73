// The accuracy of the special functions, against libm's long double ones.
#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <random>

#include "unittests/c_api/support/harness.h"

namespace keen::test {
namespace {

using Exact = long double;
constexpr Exact kPi = std::numbers::pi_v<Exact>;

// The y >= 0 with erf(y) = `inside` and erfc(y) = `outside`, by Newton's method on the smaller.
Exact InverseErf(Exact inside, Exact outside) {
  if (!(outside > 0)) return outside == 0 ? INFINITY : NAN;
  Exact y = inside < outside ? inside : std::sqrt(-std::log(outside));
  for (int step = 0; step < 7; ++step) {
    const Exact tail = std::erfc(y);
    const Exact excess = inside < outside ? std::erf(y) - inside : std::log(outside / tail) * tail;
    y -= excess * std::exp(y * y) * std::sqrt(kPi) / 2;
  }
  return y;
}

Exact Erfinv(Exact x) { return std::copysign(InverseErf(std::abs(x), 1 - std::abs(x)), x); }

Exact Ndtri(Exact p) {
  const Exact y = InverseErf(std::abs(2 * p - 1), 2 * std::min(p, 1 - p));
  return std::copysign(std::sqrt(2.0L) * y, 2 * p - 1);
}

// Its absolute error of about 1e-18 is too large to judge f64 within 0.002 of the zero at 1.46.
Exact Digamma(Exact x) {
  if (x <= 0 && x == std::round(x)) return NAN;
  if (x < 0) return Digamma(1 - x) - kPi / std::tan(kPi * (x - std::round(x)));
  constexpr int kShift = 128;
  const Exact r = 1 / (x + kShift);
  Exact sum = r / 2 + r * r * (1.0L / 12 - r * r * (1.0L / 120 - r * r / 252));
  for (int k = kShift; k-- > 0;) sum += 1 / (x + k);
  return std::log(x + kShift) - sum;
}

struct Function {
  const char* op;
  Exact (*exact)(Exact);
  double max_ulp;
  // Below this argument the function has zeros near which, in f64, only the absolute error is
  // small.
  double cancels_below = -std::numeric_limits<double>::infinity();
};

constexpr auto kFunctions = std::to_array<Function>({
    {"Acos", acosl, 3},
    {"Acosh", acoshl, 4},
    {"Asin", asinl, 3},
    {"Asinh", asinhl, 4},
    {"Atan", atanl, 3},
    {"Atanh", atanhl, 4},
    {"Cosh", coshl, 4},
    {"Digamma", Digamma, 6, 0},
    {"Erf", erfl, 7},
    {"Erfc", erfcl, 7},
    {"Erfinv", Erfinv, 5},
    {"Expm1", expm1l, 3},
    {"Lgamma", lgammal, 8, 0},
    {"Ndtri", Ndtri, 6},
    {"Sinh", sinhl, 4},
    {"Tan", tanl, 5},
});

// Special values, and `count` rounds of: any magnitude, the ranges where formulas change, and
// either side of 1 and 2.
template <typename T>
std::vector<T> Arguments(int64_t count) {
  using Limits = std::numeric_limits<T>;
  std::vector<T> arguments = {0,        0.5, 1, 2, 3, 10, 80, 89, 710, Limits::min(), Limits::max(),
                              INFINITY, NAN};
  std::mt19937_64 random(count);
  const auto uniform = [&](double high) { return high * std::ldexp(random() >> 11, -53); };
  for (int64_t i = 0; i < count; ++i) {
    const double exponent =
        Limits::min_exponent + uniform(Limits::max_exponent - Limits::min_exponent);
    const double offset = std::exp2(-uniform(Limits::digits)) * (i % 2 == 0 ? 1 : -1);
    for (double x : {std::exp2(exponent), uniform(1), uniform(4), uniform(30),
                     std::exp2(uniform(40) - 20), 1 + offset, 2 + offset}) {
      arguments.push_back(x);
    }
  }
  for (size_t i = arguments.size(); i-- > 0;) arguments.push_back(-arguments[i]);
  return arguments;
}

// In units of the last place of `exact`, or of `scale` if that is greater.
template <typename T>
double UlpError(T got, Exact exact, Exact scale) {
  using Limits = std::numeric_limits<T>;
  const auto rounded = static_cast<T>(exact);
  if (std::isnan(exact) || std::isnan(got))
    return std::isnan(exact) && std::isnan(got) ? 0 : INFINITY;
  if (exact == 0 || std::isinf(rounded)) {
    return got == rounded && std::signbit(got) == std::signbit(rounded) ? 0 : INFINITY;
  }
  if (got == 0 && std::abs(exact) < Limits::min()) return 0;  // Denormals are flushed.
  const int exponent = std::ilogb(std::max(std::abs(exact), scale));
  return static_cast<double>(std::ldexp(std::abs(got - exact), Limits::digits - 1 - exponent));
}

class SpecialFunctions : public TierTest {
 protected:
  template <typename T>
  void ExpectAccuracy() const {
    const std::vector<T> arguments = Arguments<T>(size);
    for (const Function& function : kFunctions) {
      const std::vector<T> results =
          context.Run(function.op, {Vector(arguments)}).template values<T>();
      double worst = 0;
      T where = 0;
      for (size_t i = 0; i < arguments.size(); ++i) {
        const bool cancels = sizeof(T) == 8 && arguments[i] < function.cancels_below;
        const double error = UlpError(results[i], function.exact(arguments[i]), cancels ? 8 : 0);
        if (error > worst) std::tie(worst, where) = std::pair(error, arguments[i]);
      }
      EXPECT_LE(worst, function.max_ulp) << function.op << " at " << testing::PrintToString(where);
    }
  }
};
KEEN_TEST_IN_BOTH_TIERS(SpecialFunctions, 500);

TEST_P(SpecialFunctions, AreWithinAFewUlpInF32) { ExpectAccuracy<float>(); }
TEST_P(SpecialFunctions, AreWithinAFewUlpInF64) { ExpectAccuracy<double>(); }

TEST_P(SpecialFunctions, ErfEndsAtExactlyOne) {
  EXPECT_THAT(
      context.Run("Erf", {Vector<float>({-INFINITY, -1e30, -3.92, 3.92, 1e30, INFINITY})}).values(),
      ElementsAre(-1, -1, -1, 1, 1, 1));
}

}  // namespace
}  // namespace keen::test
