// Arithmetic on two or more numbers.
#include <utility>

#include "lib/ops/families.h"
#include "lib/ops/value_checks.h"

namespace keen::ops {
namespace {

// Whether rounding a quotient towards zero, which left `remainder`, rounded it up.
Value RoundedUp(Value remainder, Value divisor) {
  return (remainder != 0) & ((remainder < 0) != (divisor < 0));
}

Value FloorDiv(Value x, Value y) {
  const Value quotient = x / y;
  if (IsFloat(x.dtype())) return Floor(quotient);
  if (!IsSigned(x.dtype())) return quotient;
  return quotient - Convert(RoundedUp(x - quotient * y, y), x.dtype());
}

Value FloorMod(Value x, Value y) {
  const Value remainder = Rem(x, y);
  if (kUnsignedTypes.Contains(x.dtype())) return remainder;
  return Select(RoundedUp(remainder, y), remainder + y, remainder);
}

Value DivNoNan(Value x, Value y) {
  return WithDerivative(Select(y == 0, 0, x / y), {x, y}, [y](Value gradient, Value z) {
    const Value divisor = Conj(Widen(y));
    return std::vector{DivNoNan(gradient, divisor), gradient * DivNoNan(-Conj(z), divisor)};
  });
}

void FloorModGradient(GradientContext& op) {
  op.SetGradient(0, op.gradient(0));
  op.SetGradient(1, op.gradient(0) * -FloorDiv(op.input(0), op.input(1)));
}

Value SquaredDifference(Value x, Value y) {
  const Value difference = x - y;
  if (!IsComplex(x.dtype())) return Square(difference);
  return Square(Real(difference)) + Square(Imag(difference));
}

// An expansion for a `formula` that divides by its second input.
Expander Division(BinaryFormula formula) {
  return [formula = std::move(formula)](OpContext& op) {
    const Value result = formula(op.input(0), op.input(1));
    if (IsInteger(result.dtype()) && !result.is_empty()) {
      CheckNonZero(op, 1, "integer division by zero");
    }
    op.Return(result);
  };
}

void Power(OpContext& op) {
  const Value result = Pow(op.input(0), op.input(1));
  if (IsSigned(result.dtype()) && !result.is_empty()) {
    CheckNonNegative(op, 1, "an integer cannot be raised to a negative power");
  }
  op.Return(result);
}

void AddN(OpContext& op) {
  const Values terms = op.input_list(0);
  if (terms.size() == 1) return op.Return(terms[0]);
  Value sum = Widen(terms[0]);
  for (Value term : terms.subspan(1)) {
    Require(term.shape() == sum.shape(), "shapes ", sum.shape(), " and ", term.shape(), " differ");
    sum = sum + Widen(term);
  }
  op.Return(sum);
}

Value Add(Value x, Value y) {
  if (x.dtype() == DType::kString) Fail(absl::StatusCode::kUnimplemented, "cannot join strings");
  return x + y;
}

}  // namespace

void DefineBinaryOps(OpRegistry& registry) {
  const auto define = [&](absl::string_view name, DTypeSet dtypes) {
    return registry.Define(name).Type("T", dtypes).Input("x: T").Input("y: T").Output("z: T");
  };
  define("Add", kInexactTypes | kSignedTypes | DType::kU8 | DType::kString).Expand(Binary(Add));
  define("AddV2", kNumberTypes).Expand(Binary(std::plus()));
  define("Sub", kNumberTypes).Expand(Binary(std::minus()));
  define("Mul", kNumberTypes).Expand(Binary(std::multiplies()));
  define("Div", kNumberTypes).Expand(Division(std::divides()));
  define("RealDiv", kNumberTypes).Lacks("T", kIntegerTypes).Expand(Binary(std::divides()));
  define("DivNoNan", kInexactTypes).Expand(Binary(DivNoNan));
  define("FloorDiv", kNumberTypes)
      .Lacks("T", kComplexTypes)
      .NoGradient()
      .Expand(Division(FloorDiv));
  define("FloorMod", kRealTypes).Gradient(FloorModGradient).Expand(Division(FloorMod));
  define("Pow", kInexactTypes | kSignedTypes).Expand(Power);
  define("Maximum", kRealTypes).Expand(Binary(Maximum));
  define("Minimum", kRealTypes).Expand(Binary(Minimum));
  define("SquaredDifference", kInexactTypes | kIndexTypes).Expand(WideBinary(SquaredDifference));

  registry.Define("AddN")
      .Count("N", 1)
      .Type("T", kNumberTypes | kQuantizedTypes | DType::kVariant)
      .Lacks("T", kQuantizedTypes | DType::kVariant)
      .Input("inputs: N * T")
      .Output("sum: T")
      .Expand(AddN);
}

}  // namespace keen::ops
