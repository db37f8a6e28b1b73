// The tangent, the hyperbolic functions, and the inverses of both kinds.
#include <cmath>
#include <numbers>

#include "lib/ops/builder/approximation.h"
#include "lib/ops/builder/complex_math.h"
#include "lib/ops/builder/real_math.h"
#include "lib/ops/families.h"

namespace keen::ops {
namespace {

using std::numbers::ln2;
using std::numbers::pi;

// Above this, 1 is lost beside x^2, and asinh(x) and acosh(x) are log(2x).
constexpr double kHuge = 0x1p28;

// asin|x| where |x| <= 1/2, and acos|x| elsewhere, which is 2 asin(sqrt((1 - |x|) / 2)).
struct SmallAngle {
  Value is_acos;
  Value angle;
};

SmallAngle SmallAngleOf(Value x) {
  static const auto* const correction = new Approximation(0, 0.25, [](long double square) {
    return (std::asin(std::sqrt(square)) / std::sqrt(square) - 1) / square;
  });
  const Value a = Abs(x);
  const Value is_acos = a > 0.5;
  const Value square = Select(is_acos, 0.5 * (1 - a), Square(a));
  const Value first_term = Select(is_acos, 2 * Sqrt(square), a);
  return {is_acos, first_term + first_term * (square * (*correction)(square))};
}

Value RealAsin(Value x) {
  const auto [is_acos, angle] = SmallAngleOf(x);
  return WithSignOf(x, Select(is_acos, pi / 2 - angle, angle));
}

Value RealAcos(Value x) {
  const auto [is_acos, angle] = SmallAngleOf(x);
  return Select(is_acos, Select(x < 0, pi - angle, angle), pi / 2 - WithSignOf(x, angle));
}

Value RealAtan(Value x) {
  const Value a = Abs(x);
  const Value is_steep = a > 1;
  const Value angle = AtanOfFraction(Select(is_steep, 1 / a, a));
  return WithSignOf(x, Select(is_steep, pi / 2 - angle, angle));
}

// log(1 + excess), where `excess` is 2a - 1 or has overflowed if `a` is huge.
Value LogOfExcess(Value a, Value excess) {
  const Value is_huge = a > kHuge;
  const Value log = Log1p(Select(is_huge, a - 1, excess));
  return Select(is_huge, log + ln2, log);
}

Value RealAsinh(Value x) {
  const Value a = Abs(x);
  const Value square = Square(a);
  return WithSignOf(x, LogOfExcess(a, a + square / (1 + Sqrt(1 + square))));
}

Value RealAcosh(Value x) {
  const Value t = x - 1;
  return Select(t < 0, NAN, LogOfExcess(x, t + Sqrt(t * (x + 1))));
}

Value RealAtanh(Value x) {
  const Value a = Abs(x);
  return WithSignOf(x, 0.5 * Log1p(2 * (a / (1 - a))));
}

// -i f(iz), which turns a circular function into its hyperbolic twin and back.
Value Rotated(Value (*function)(Value), Value z) {
  const Value w = function(Complex(-Imag(z), Real(z)));
  return Complex(Imag(w), -Real(w));
}

// Kahan's formulas, in "Branch Cuts for Complex Elementary Functions", make asin and acos from
// sqrt(1 - z) = a + ib and sqrt(1 + z) = c + id. A zero's sign picks the side of a cut.
struct Roots {
  explicit Roots(Value z)
      : Roots(Sqrt(Complex(1 - Real(z), -Imag(z))), Sqrt(Complex(1 + Real(z), Imag(z)))) {}
  Roots(Value below, Value above)
      : a(Real(below)), b(Imag(below)), c(Real(above)), d(Imag(above)) {}

  Value ImagOfAsin() const { return RealAsinh(MultiplyOrZero(a, d) - MultiplyOrZero(b, c)); }

  Value a, b, c, d;
};

Value ComplexAsin(Value z) {
  const Roots roots(z);
  const Value cosine = MultiplyOrZero(roots.a, roots.c) - MultiplyOrZero(roots.b, roots.d);
  return Complex(Atan2(Real(z), cosine), roots.ImagOfAsin());
}

Value ComplexAcos(Value z) {
  const Roots roots(z);
  const auto [real, imaginary] = Parts(z);
  const Value corner = Select(real < 0, FullLike(real, 0.75 * pi), 0.25 * pi);
  const Value angle = Select(IsInf(real) & IsInf(imaginary), corner, 2 * Atan2(roots.a, roots.c));
  return Complex(angle, -roots.ImagOfAsin());
}

Value ComplexAcosh(Value z) {
  const auto [angle, growth] = Parts(ComplexAcos(z));
  return Complex(Abs(growth), WithSignOf(Imag(z), angle));
}

// (log(1 + z) - log(1 - z)) / 2
Value ComplexAtanh(Value z) {
  const Value a = Abs(Real(z));
  const Value b = Imag(z);
  const Value distance = Hypot(1 - a, b);
  const Value near_pole = 0.5 * (Log(Hypot(1 + a, b)) - Log(distance));
  const Value elsewhere = 0.25 * Log1p(4 * (a / distance) / distance);
  const Value real = Select(IsInf(distance), 0, Select(distance < 0.5, near_pole, elsewhere));
  const Value angle = 0.5 * Atan2(Abs(b), 0.5 * ((1 - a) * (1 + a) - Square(b)));
  return Complex(WithSignOf(Real(z), real), WithSignOf(b, Select(IsInf(b), pi / 2, angle)));
}

Value Cosh(Value x);

Value Sinh(Value x) {
  const Value y = IsComplex(x.dtype()) ? Rotated(Sin, x) : RealSinh(x);
  return WithSlope(y, x, [x](Value) { return Cosh(x); });
}

Value Cosh(Value x) {
  const Value y = IsComplex(x.dtype()) ? Cos(Complex(-Imag(x), Real(x))) : RealCosh(x);
  return WithSlope(y, x, [x](Value) { return Sinh(x); });
}

Value Tan(Value x) {
  const Value y = IsComplex(x.dtype()) ? Rotated(Tanh, x) : Sin(x) / Cos(x);
  return WithSlope(y, x, [x](Value) { return Square(1 / Cos(x)); });
}

Value Asin(Value x) {
  const Value y = IsComplex(x.dtype()) ? ComplexAsin(x) : RealAsin(x);
  return WithSlope(y, x, [x](Value) { return 1 / Sqrt((1 - x) * (1 + x)); });
}

Value Acos(Value x) {
  const Value y = IsComplex(x.dtype()) ? ComplexAcos(x) : RealAcos(x);
  return WithSlope(y, x, [x](Value) { return -1 / Sqrt((1 - x) * (1 + x)); });
}

Value Atan(Value x) {
  const Value y = IsComplex(x.dtype()) ? Rotated(ComplexAtanh, x) : RealAtan(x);
  return WithSlope(y, x, [x](Value) { return 1 / (1 + Square(x)); });
}

Value Asinh(Value x) {
  return WithSlope(IsComplex(x.dtype()) ? Rotated(ComplexAsin, x) : RealAsinh(x), x,
                   [](Value y) { return 1 / Cosh(y); });
}

Value Acosh(Value x) {
  return WithSlope(IsComplex(x.dtype()) ? ComplexAcosh(x) : RealAcosh(x), x,
                   [](Value y) { return 1 / Sinh(y); });
}

Value Atanh(Value x) {
  const Value y = IsComplex(x.dtype()) ? ComplexAtanh(x) : RealAtanh(x);
  return WithSlope(y, x, [x](Value) { return 1 / ((1 - x) * (1 + x)); });
}

}  // namespace

void DefineTrigonometricOps(OpRegistry& registry) {
  const auto define = [&](absl::string_view name, Value (*formula)(Value)) {
    registry.Define(name)
        .Type("T", kInexactTypes)
        .Input("x: T [...s]")
        .Output("y: T [...s]")
        .Expand(WideUnary(formula));
  };
  define("Tan", Tan);
  define("Sinh", Sinh);
  define("Cosh", Cosh);
  define("Asin", Asin);
  define("Acos", Acos);
  define("Atan", Atan);
  define("Asinh", Asinh);
  define("Acosh", Acosh);
  define("Atanh", Atanh);
  registry.Define("Atan2")
      .Type("T", kFloatTypes)
      .Input("y: T")
      .Input("x: T")
      .Output("z: T")
      .Shapes(BroadcastInputs)
      .Expand(WideBinary(Atan2));
}

}  // namespace keen::ops
