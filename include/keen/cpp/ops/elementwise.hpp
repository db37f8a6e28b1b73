// Operators and functions of each element, with NumPy's broadcasting.
#ifndef KEEN_CPP_OPS_ELEMENTWISE_HPP_
#define KEEN_CPP_OPS_ELEMENTWISE_HPP_

#include "keen/cpp/ops/arguments.hpp"

namespace keen {
inline namespace v1 {

namespace detail {

// `x`, but in f32 if it is f16 or bf16, for a formula that should round only once.
inline Tensor Widened(const Tensor& x) {
  return x.dtype() == TF_HALF || x.dtype() == TF_BFLOAT16 ? Cast(x, TF_FLOAT) : x;
}

}  // namespace detail

// Beside a tensor, a number takes its dtype: `1 - x`.
#define KEEN_BINARY_OP(function, op_name)                         \
  inline Tensor function(const Tensor& a, const Tensor& b) {      \
    return Op(op_name, {a, b}).Result();                          \
  }                                                               \
  template <typename Number, typename = detail::IfNumber<Number>> \
  Tensor function(const Tensor& a, Number b) {                    \
    return function(a, ExactScalar(b, a.dtype()));                \
  }                                                               \
  template <typename Number, typename = detail::IfNumber<Number>> \
  Tensor function(Number a, const Tensor& b) {                    \
    return function(ExactScalar(a, b.dtype()), b);                \
  }
KEEN_BINARY_OP(operator+, "AddV2")
KEEN_BINARY_OP(operator-, "Sub")
KEEN_BINARY_OP(operator*, "Mul")
// The quotient of integers is rounded towards zero, as in C++.
KEEN_BINARY_OP(operator/, "Div")
// The quotient rounded down, as Python's `a // b`.
KEEN_BINARY_OP(FloorDiv, "FloorDiv")
// The remainder of FloorDiv, which has the sign of `b`.
KEEN_BINARY_OP(operator%, "FloorMod")
KEEN_BINARY_OP(operator==, "Equal")
KEEN_BINARY_OP(operator!=, "NotEqual")
KEEN_BINARY_OP(operator<, "Less")
KEEN_BINARY_OP(operator<=, "LessEqual")
KEEN_BINARY_OP(operator>, "Greater")
KEEN_BINARY_OP(operator>=, "GreaterEqual")
// These are logical on bools, and bitwise on integers.
KEEN_BINARY_OP(operator&, a.dtype() == TF_BOOL ? "LogicalAnd" : "BitwiseAnd")
KEEN_BINARY_OP(operator|, a.dtype() == TF_BOOL ? "LogicalOr" : "BitwiseOr")
KEEN_BINARY_OP(operator^, a.dtype() == TF_BOOL ? "NotEqual" : "BitwiseXor")
KEEN_BINARY_OP(Atan2, "Atan2")
KEEN_BINARY_OP(Pow, "Pow")
KEEN_BINARY_OP(Maximum, "Maximum")
KEEN_BINARY_OP(Minimum, "Minimum")
#undef KEEN_BINARY_OP

// These make `x` name a new tensor. Other copies of the old one keep its value.
inline Tensor& operator+=(Tensor& x, const Operand& y) { return x = x + y.Beside(x.dtype()); }
inline Tensor& operator-=(Tensor& x, const Operand& y) { return x = x - y.Beside(x.dtype()); }
inline Tensor& operator*=(Tensor& x, const Operand& y) { return x = x * y.Beside(x.dtype()); }
inline Tensor& operator/=(Tensor& x, const Operand& y) { return x = x / y.Beside(x.dtype()); }
inline Tensor& operator%=(Tensor& x, const Operand& y) { return x = x % y.Beside(x.dtype()); }

inline Tensor operator-(const Tensor& x) { return Op("Neg", {x}).Result(); }
// Logical on bools, and bitwise on integers.
inline Tensor operator~(const Tensor& x) {
  return Op(x.dtype() == TF_BOOL ? "LogicalNot" : "Invert", {x}).Result();
}

#define KEEN_UNARY_OP(name) \
  inline Tensor name(const Tensor& x) { return Op(#name, {x}).Result(); }
KEEN_UNARY_OP(Acos)
KEEN_UNARY_OP(Asin)
KEEN_UNARY_OP(Atan)
KEEN_UNARY_OP(Ceil)
KEEN_UNARY_OP(Cos)
KEEN_UNARY_OP(Cosh)
KEEN_UNARY_OP(Elu)
KEEN_UNARY_OP(Erf)
KEEN_UNARY_OP(Exp)
KEEN_UNARY_OP(Expm1)
KEEN_UNARY_OP(Floor)
KEEN_UNARY_OP(IsFinite)
KEEN_UNARY_OP(IsInf)
KEEN_UNARY_OP(IsNan)
KEEN_UNARY_OP(Log)
KEEN_UNARY_OP(Log1p)
KEEN_UNARY_OP(OnesLike)
KEEN_UNARY_OP(Reciprocal)
KEEN_UNARY_OP(Relu)
// Halves go to the even neighbour.
KEEN_UNARY_OP(Round)
KEEN_UNARY_OP(Rsqrt)
KEEN_UNARY_OP(Sigmoid)
KEEN_UNARY_OP(Sign)
KEEN_UNARY_OP(Sin)
KEEN_UNARY_OP(Sinh)
KEEN_UNARY_OP(Softplus)
KEEN_UNARY_OP(Sqrt)
KEEN_UNARY_OP(Square)
// `x`, through which no gradient flows.
KEEN_UNARY_OP(StopGradient)
KEEN_UNARY_OP(Tan)
KEEN_UNARY_OP(Tanh)
KEEN_UNARY_OP(ZerosLike)
#undef KEEN_UNARY_OP

// That of a complex number is real.
inline Tensor Abs(const Tensor& x) {
  if (!detail::IsComplex(x.dtype())) return Op("Abs", {x}).Result();
  return Op("ComplexAbs", {x})
      .Type("Tout", x.dtype() == TF_COMPLEX64 ? TF_FLOAT : TF_DOUBLE)
      .Result();
}

// `x` times the standard normal distribution function of `x`.
inline Tensor Gelu(const Tensor& x) {
  constexpr double kSqrtHalf = 0.70710678118654752440;
  const Tensor wide = detail::Widened(x);
  return Cast(0.5 * wide * (1 + Erf(wide * kSqrtHalf)), x.dtype());
}

// The approximation of Gelu by tanh, which GPT-2 uses.
inline Tensor GeluTanh(const Tensor& x) {
  constexpr double kSqrtTwoOverPi = 0.79788456080286535588;
  const Tensor wide = detail::Widened(x);
  const Tensor inner = kSqrtTwoOverPi * (wide + 0.044715 * wide * Square(wide));
  return Cast(0.5 * wide * (1 + Tanh(inner)), x.dtype());
}

// `x * Sigmoid(x)`, also called swish.
inline Tensor Silu(const Tensor& x) {
  const Tensor wide = detail::Widened(x);
  return Cast(wide * Sigmoid(wide), x.dtype());
}

// `x` where it is positive, and `slope * x` elsewhere.
inline Tensor LeakyRelu(const Tensor& x, float slope = 0.01F) {
  return Op("LeakyRelu", {x}).Float("alpha", slope).Result();
}

// Chooses each element by a bool. Two numbers give f32 if either is a float.
inline Tensor Where(const Tensor& condition, const Operand& if_true, const Operand& if_false) {
  const bool first_decides =
      !if_true.is_number() ||
      (if_false.is_number() && (if_true.dtype() == TF_FLOAT || if_false.dtype() == TF_BOOL));
  const TF_DataType dtype = (first_decides ? if_true : if_false).dtype();
  return Op("SelectV2", {condition, if_true.Beside(dtype), if_false.Beside(dtype)}).Result();
}

// `x`, but at least `low` and at most `high`.
inline Tensor Clip(const Tensor& x, const Operand& low, const Operand& high) {
  return Minimum(Maximum(x, low.Beside(x.dtype())), high.Beside(x.dtype()));
}

// Whether `|a - b| <= atol + rtol * |b|`. An infinity is close only to itself, and NaN to nothing.
inline Tensor IsClose(const Tensor& a, const Operand& b, double rtol = 1e-5, double atol = 1e-8) {
  const auto widen = [](const Tensor& x) {
    const bool is_exact = detail::IsInteger(x.dtype()) || x.dtype() == TF_BOOL;
    return is_exact ? Cast(x, TF_DOUBLE) : detail::Widened(x);
  };
  const Tensor actual = widen(a);
  const Tensor expected = widen(b.Beside(a.dtype()));
  const Tensor distance = Abs(actual - expected);
  return (actual == expected) | (IsFinite(distance) & (distance <= atol + rtol * Abs(expected)));
}

}  // namespace v1
}  // namespace keen

#endif  // KEEN_CPP_OPS_ELEMENTWISE_HPP_
