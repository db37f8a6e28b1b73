#include "lib/ops/builder/real_math.h"

#include <cmath>

#include "lib/ops/builder/approximation.h"
#include "lib/ops/builder/elementwise.h"

namespace keen::ops {
namespace {

// Above this, e^x / 2 is formed from e^(x/2), since e^x overflows before its half does. Even in
// f64, e^(x/2) is then too large to be changed by subtracting 1.
constexpr double kLargeExponent = 80;

}  // namespace

Value WithSignOf(Value sign, Value magnitude) {
  return Select(SignBit(sign), -magnitude, magnitude);
}

Value MultiplyOrZero(Value a, Value b) {
  return Select(((a == 0) | (b == 0)) & IsNan(a * b), 0, a * b);
}

Value RealSinh(Value x) {
  const Value a = Abs(x);
  const Value is_large = a > kLargeExponent;
  const Value t = Expm1(Select(is_large, 0.5 * a, a));
  return WithSignOf(x, Select(is_large, 0.5 * t * t, 0.5 * (t + t / (t + 1))));
}

Value RealCosh(Value x) {
  const Value a = Abs(x);
  const Value is_large = a > kLargeExponent;
  const Value e = Exp(Select(is_large, 0.5 * a, a));
  return Select(is_large, 0.5 * e * e, 0.5 * e + 0.5 / e);
}

Value AtanOfFraction(Value t) {
  static const auto* const correction = new Approximation(0, 1, [](long double square) {
    return (std::atan(std::sqrt(square)) / std::sqrt(square) - 1) / square;
  });
  const Value square = Square(t);
  return t * (1 + square * (*correction)(square));
}

}  // namespace keen::ops
