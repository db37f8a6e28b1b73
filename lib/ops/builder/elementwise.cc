#include "lib/ops/builder/elementwise.h"

#include <cassert>
#include <cmath>
#include <utility>

#include "lib/ops/builder/complex.h"
#include "lib/ops/builder/derivative.h"
#include "lib/ops/builder/layout.h"
#include "lib/ops/builder/shapes.h"

namespace keen::ops {
namespace {

Value Unary(Opcode opcode, Value x) { return x.builder().Emit({opcode, x.type()}, {x}); }

Value ToValue(Term term, Term other) {
  if (term.value) return *term.value;
  assert(other.value);
  return FullLike(*other.value, term.number);  // NOLINT(bugprone-unchecked-optional-access)
}

// Two values of one shape, which `at_least` broadcasts to as well.
std::pair<Value, Value> Unify(Term a, Term b, DimSpan at_least = {}) {
  const Value x = ToValue(a, b);
  const Value y = ToValue(b, a);
  const Dims shape = BroadcastShapes(at_least, BroadcastShapes(x.shape(), y.shape()));
  return {Broadcast(x, shape), Broadcast(y, shape)};
}

Value Binary(Opcode opcode, Term a, Term b) {
  const auto [x, y] = Unify(a, b);
  const DType dtype = IsComparison(opcode) ? DType::kBool : x.dtype();
  return x.builder().Emit({opcode, {dtype, x.type().shape}}, {x, y});
}

Value ChangeType(Opcode opcode, Value x, DType dtype) {
  return x.dtype() == dtype ? x : x.builder().Emit({opcode, {dtype, x.type().shape}}, {x});
}

}  // namespace

Value FullLike(Value like, double number) { return like.builder().Constant(like.type(), number); }

Value Convert(Value x, DType dtype) { return ChangeType(Opcode::kConvert, x, dtype); }
Value Bitcast(Value x, DType dtype) { return ChangeType(Opcode::kBitcast, x, dtype); }
Value Widen(Value x) { return IsHalf(x.dtype()) ? Convert(x, DType::kF32) : x; }

Value operator+(Term a, Term b) { return Binary(Opcode::kAdd, a, b); }
Value operator-(Term a, Term b) { return Binary(Opcode::kSub, a, b); }
Value operator*(Term a, Term b) { return Binary(Opcode::kMul, a, b); }
Value operator/(Term a, Term b) { return Binary(Opcode::kDiv, a, b); }
Value operator-(Value x) { return Unary(Opcode::kNeg, x); }
Value Rem(Term a, Term b) { return Binary(Opcode::kRem, a, b); }
Value Pow(Term a, Term b) { return Binary(Opcode::kPow, a, b); }
Value Maximum(Term a, Term b) { return Binary(Opcode::kMax, a, b); }
Value Minimum(Term a, Term b) { return Binary(Opcode::kMin, a, b); }

Value operator==(Term a, Term b) { return Binary(Opcode::kEq, a, b); }
Value operator!=(Term a, Term b) { return Binary(Opcode::kNe, a, b); }
Value operator<(Term a, Term b) { return Binary(Opcode::kLt, a, b); }
Value operator<=(Term a, Term b) { return Binary(Opcode::kLe, a, b); }

// Unify comes first so that a message has the shapes in the caller's order.
Value operator>(Term a, Term b) {
  const auto [x, y] = Unify(a, b);
  return y < x;
}
Value operator>=(Term a, Term b) {
  const auto [x, y] = Unify(a, b);
  return y <= x;
}

Value operator&(Term a, Term b) { return Binary(Opcode::kAnd, a, b); }
Value operator|(Term a, Term b) { return Binary(Opcode::kOr, a, b); }
Value operator^(Term a, Term b) { return Binary(Opcode::kXor, a, b); }
Value operator~(Value x) { return Unary(Opcode::kNot, x); }
Value operator<<(Term a, Term count) { return Binary(Opcode::kShl, a, count); }
Value operator>>(Term a, Term count) { return Binary(Opcode::kShr, a, count); }

Value Select(Value condition, Term if_true, Term if_false) {
  const auto [x, y] = Unify(if_true, if_false, condition.shape());
  condition = Broadcast(condition, x.shape());
  if ((kMachineTypes | kComplexTypes).Contains(x.dtype())) {
    return x.builder().Emit({Opcode::kSelect, x.type()}, {condition, x, y});
  }
  const Value choice = ExpandDims(Convert(condition, DType::kI32), 0);
  return Reshape(TakeAlongAxis(Stack({y, x}, 0), choice, 0), x.shape());
}

Value IsNan(Value x) { return x != x; }  // NOLINT(misc-redundant-expression)
Value IsInf(Value x) { return Abs(x) == INFINITY; }
Value IsFinite(Value x) { return Abs(x) < INFINITY; }

Value SignBit(Value x) {
  return Bitcast(Widen(x), x.dtype() == DType::kF64 ? DType::kI64 : DType::kI32) < 0;
}

Value Abs(Value x) {
  return x.builder().Emit({Opcode::kAbs, {PartType(x.dtype()), x.type().shape}}, {x});
}

Value Sign(Value x) {
  const auto as_step = [x](Value sign) { return FlatIn(StopGradient(sign), x); };
  if (IsComplex(x.dtype())) {
    const Value length = Abs(x);
    return as_step(Select(length == 0, 0, Complex(Real(x) / length, Imag(x) / length)));
  }
  const Value sign = Convert(x > 0, x.dtype()) - Convert(x < 0, x.dtype());
  return IsFloat(x.dtype()) ? as_step(Select(IsNan(x), x, sign)) : sign;
}

Value Floor(Value x) { return Unary(Opcode::kFloor, x); }
Value Ceil(Value x) { return Unary(Opcode::kCeil, x); }
Value Round(Value x) { return Unary(Opcode::kRound, x); }
Value Square(Value x) { return x * x; }
Value Sqrt(Value x) { return Unary(Opcode::kSqrt, x); }
Value Exp(Value x) { return Unary(Opcode::kExp, x); }
Value Expm1(Value x) { return Unary(Opcode::kExpm1, x); }
Value Log(Value x) { return Unary(Opcode::kLog, x); }
Value Log1p(Value x) { return Unary(Opcode::kLog1p, x); }
Value Sin(Value x) { return Unary(Opcode::kSin, x); }
Value Cos(Value x) { return Unary(Opcode::kCos, x); }
Value Tanh(Value x) { return Unary(Opcode::kTanh, x); }

Value Sigmoid(Value x) {
  return WithDerivative(1 / (1 + Exp(-x)), {x}, [](Value gradient, Value y) {
    y = Conj(y);
    return std::vector{gradient * y * (1 - y)};
  });
}

}  // namespace keen::ops
