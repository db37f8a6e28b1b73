#include "lib/ops/builder/complex_math.h"

#include <cmath>
#include <numbers>

#include "lib/ops/builder/complex.h"
#include "lib/ops/builder/derivative.h"
#include "lib/ops/builder/elementwise.h"
#include "lib/ops/builder/real_math.h"
#include "lib/ops/builder/require.h"

namespace keen::ops {
namespace {

// `part / largest`, but 0 for a part of 0, and 1 or -1 where both are infinite.
Value Relative(Value part, Value largest) {
  const Value ratio = Select(IsInf(part), WithSignOf(part, FullLike(part, 1)), part / largest);
  return Select(part == 0, 0, ratio);
}

Value Multiply(Value z, Value w) {
  const auto [a, b] = Parts(z);
  const auto [c, d] = Parts(w);
  return Complex(a * c - b * d, a * d + b * c);
}

// The divisor is scaled to about 1 first, so that its square neither overflows nor vanishes.
Value Divide(Value z, Value w) {
  const auto [a, b] = Parts(z);
  const auto [real, imaginary] = Parts(w);
  // As in C, a divisor with one infinite part is infinite even if the other is NaN.
  const Value is_infinite = IsInf(real) | IsInf(imaginary);
  const Value scale = Select(is_infinite, INFINITY, Maximum(Abs(real), Abs(imaginary)));
  const auto relative = [&](Value part) {
    return Select(is_infinite & IsNan(part), 0, Relative(part, scale));
  };
  const Value c = Select(scale == 0, 1, relative(real));
  const Value d = relative(imaginary);
  const Value norm = Square(c) + Square(d);
  return Complex((a * c + b * d) / norm / scale, (b * c - a * d) / norm / scale);
}

Value ComplexSqrt(Value a, Value b) {
  const Value larger = Sqrt(0.5 * Abs(a) + Hypot(0.5 * a, 0.5 * b));
  const Value smaller = Select(IsInf(b), INFINITY, Select(b == 0, 0, 0.5 * Abs(b) / larger));
  const Value is_left = a < 0;
  return Complex(Select(is_left, smaller, larger), WithSignOf(b, Select(is_left, larger, smaller)));
}

Value ComplexExp(Value a, Value b) {
  const Value length = Exp(a);
  // An infinite result stays infinite though its angle is unknown, as in C.
  const Value real = Select(IsInf(length) & ~IsFinite(b), length, MultiplyOrZero(length, Cos(b)));
  return Complex(real, MultiplyOrZero(length, Sin(b)));
}

Value ComplexExpm1(Value a, Value b) {
  return Complex(Expm1(a) * Cos(b) - 2 * Square(Sin(0.5 * b)), MultiplyOrZero(Exp(a), Sin(b)));
}

Value ComplexLog1p(Value a, Value b) {
  const Value near_zero = 0.5 * Log1p(a * (2 + a) + Square(b));
  const Value is_small = Maximum(Abs(a), Abs(b)) < 0.5;
  return Complex(Select(is_small, near_zero, Log(Hypot(1 + a, b))), Atan2(b, 1 + a));
}

// The addition formula for tanh(a + ib), in a form that has no difference and no overflow.
Value ComplexTanh(Value a, Value b) {
  const Value t = Tanh(a);
  const Value sine = Sin(b);
  const Value cosine = Cos(b);
  const Value divisor = Square(cosine) + Square(t * sine);
  // Towards either infinity it tends to 1 or -1, whatever the angle.
  const Value is_limit = IsInf(a);
  return Complex(Select(is_limit, t, t / divisor),
                 Select(is_limit, 0, sine * cosine / Square(RealCosh(a)) / divisor));
}

Value BinaryFunction(Opcode opcode, Value z, Value w) {
  switch (opcode) {
    case Opcode::kMul:
      return Multiply(z, w);
    case Opcode::kDiv:
      return Divide(z, w);
    case Opcode::kPow:
      return Exp(w * Log(z));
    case Opcode::kEq:
      return (Real(z) == Real(w)) & (Imag(z) == Imag(w));
    case Opcode::kNe:
      return ~(z == w);
    default:
      Fail(absl::StatusCode::kInvalidArgument, "complex numbers have no ", InfoOf(opcode).mnemonic);
  }
}

}  // namespace

std::pair<Value, Value> Parts(Value z) { return {Real(z), Imag(z)}; }

Value Hypot(Value x, Value y) {
  const Value larger = Maximum(Abs(x), Abs(y));
  const Value length = larger * Sqrt(1 + Square(Relative(Minimum(Abs(x), Abs(y)), larger)));
  return WithDerivative(Select(IsInf(x) | IsInf(y), INFINITY, length), {x, y},
                        [x, y](Value gradient, Value result) {
                          const Value divisor = Select(result == 0, 1, result);
                          return std::vector{gradient * (x / divisor), gradient * (y / divisor)};
                        });
}

Value Atan2(Value y, Value x) {
  constexpr double kPi = std::numbers::pi;
  const Value across = Abs(x);
  const Value up = Abs(y);
  const Value octant = AtanOfFraction(Relative(Minimum(across, up), Maximum(across, up)));
  const Value quadrant = Select(up > across, kPi / 2 - octant, octant);
  const Value angle = WithSignOf(y, Select(SignBit(x), kPi - quadrant, quadrant));
  return WithDerivative(angle, {y, x}, [x, y](Value gradient, Value) {
    const Value scaled = gradient / (Square(x) + Square(y));
    return std::vector{x * scaled, -y * scaled};
  });
}

Value ComplexFunction(Opcode opcode, Values operands) {
  const auto [a, b] = Parts(operands.front());
  switch (opcode) {
    case Opcode::kAbs:
      return Hypot(a, b);
    case Opcode::kSqrt:
      return ComplexSqrt(a, b);
    case Opcode::kExp:
      return ComplexExp(a, b);
    case Opcode::kExpm1:
      return ComplexExpm1(a, b);
    case Opcode::kLog:
      return Complex(Log(Hypot(a, b)), Atan2(b, a));
    case Opcode::kLog1p:
      return ComplexLog1p(a, b);
    case Opcode::kSin:
      return Complex(MultiplyOrZero(Sin(a), RealCosh(b)), MultiplyOrZero(Cos(a), RealSinh(b)));
    case Opcode::kCos:
      return Complex(MultiplyOrZero(Cos(a), RealCosh(b)), -MultiplyOrZero(Sin(a), RealSinh(b)));
    case Opcode::kTanh:
      return ComplexTanh(a, b);
    default:
      return BinaryFunction(opcode, operands.front(), operands.back());
  }
}

}  // namespace keen::ops
