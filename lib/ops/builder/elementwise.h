// Elementwise maths. Operands have one dtype, and broadcast as in NumPy.
#ifndef KEEN_LIB_OPS_BUILDER_ELEMENTWISE_H_
#define KEEN_LIB_OPS_BUILDER_ELEMENTWISE_H_

#include <optional>

#include "lib/ops/builder/builder.h"

namespace keen::ops {

// A Value, or a number that takes the dtype of the Value beside it: `1 - x`.
struct Term {
  Term(Value value) : value(value) {}
  Term(double number) : number(number) {}

  std::optional<Value> value;
  double number = 0;
};

// A constant of the type of `like`.
Value FullLike(Value like, double number);

Value Convert(Value x, DType dtype);
Value Bitcast(Value x, DType dtype);
// f16 and bf16 as f32, so that a formula rounds once and not after each step.
Value Widen(Value x);

// Integer division truncates, and gives 0 for a divisor of 0.
Value operator+(Term a, Term b);
Value operator-(Term a, Term b);
Value operator*(Term a, Term b);
Value operator/(Term a, Term b);
Value operator-(Value x);
// Has the sign of `a`.
Value Rem(Term a, Term b);
Value Pow(Term a, Term b);
// NaN if either is.
Value Maximum(Term a, Term b);
Value Minimum(Term a, Term b);

Value operator==(Term a, Term b);
Value operator!=(Term a, Term b);
Value operator<(Term a, Term b);
Value operator<=(Term a, Term b);
Value operator>(Term a, Term b);
Value operator>=(Term a, Term b);

// Logical on bools, bitwise on integers.
Value operator&(Term a, Term b);
Value operator|(Term a, Term b);
Value operator^(Term a, Term b);
Value operator~(Value x);
// The count is clamped to [0, width - 1]. Signed integers keep their sign when shifted right.
Value operator<<(Term a, Term count);
Value operator>>(Term a, Term count);

// Takes every movable dtype.
Value Select(Value condition, Term if_true, Term if_false);

Value IsNan(Value x);
Value IsInf(Value x);
Value IsFinite(Value x);
// Whether the sign bit of a float is set, as it is for -0.
Value SignBit(Value x);

// Real, even if `x` is complex.
Value Abs(Value x);
// -1, 0, 1 or NaN. If `x` is complex, x / |x| or 0.
Value Sign(Value x);
Value Floor(Value x);
Value Ceil(Value x);
// Ties go to even.
Value Round(Value x);
Value Square(Value x);
Value Sqrt(Value x);
Value Exp(Value x);
Value Expm1(Value x);
Value Log(Value x);
Value Log1p(Value x);
Value Sin(Value x);
Value Cos(Value x);
Value Tanh(Value x);
Value Sigmoid(Value x);

}  // namespace keen::ops

#endif  // KEEN_LIB_OPS_BUILDER_ELEMENTWISE_H_
