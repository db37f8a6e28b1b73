// Arithmetic on two or more numbers.
#include <algorithm>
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

Value TruncateDiv(Value x, Value y) {
  const Value quotient = x / y;
  return IsFloat(x.dtype()) ? Select(quotient < 0, Ceil(quotient), Floor(quotient)) : quotient;
}

Value MulNoNan(Value x, Value y) {
  return WithDerivative(Select(y == 0, 0, x * y), {x, y}, [x, y](Value gradient, Value) {
    return std::vector{MulNoNan(gradient, Conj(y)), MulNoNan(Conj(x), gradient)};
  });
}

// The next three are 0 wherever `x` is, and so are their derivatives.
Value NonZero(Value x) { return Convert(x != 0, x.dtype()); }

Value Xdivy(Value x, Value y) {
  return WithDerivative(Select(x == 0, 0, x / y), {x, y}, [x, y](Value gradient, Value) {
    return std::vector{gradient * Conj(Xdivy(NonZero(x), y)),
                       gradient * Conj(Xdivy(-x, Square(y)))};
  });
}

Value Xlogy(Value x, Value y) {
  return WithDerivative(Select(x == 0, 0, x * Log(y)), {x, y}, [x, y](Value gradient, Value) {
    return std::vector{gradient * Conj(Xlogy(NonZero(x), y)), gradient * Conj(Xdivy(x, y))};
  });
}

Value Xlog1py(Value x, Value y) {
  return WithDerivative(Select(x == 0, 0, x * Log1p(y)), {x, y}, [x, y](Value gradient, Value) {
    return std::vector{gradient * Conj(Xlog1py(NonZero(x), y)), gradient * Conj(Xdivy(x, y + 1))};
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

// An expansion for a `formula` that divides by its second input. An integer 0 gives `code`.
Expander Division(BinaryFormula formula,
                  absl::StatusCode code = absl::StatusCode::kInvalidArgument) {
  return [formula = std::move(formula), code](OpContext& op) {
    const Value result = formula(op.input(0), op.input(1));
    if (IsInteger(result.dtype()) && !result.is_empty()) {
      CheckNonZero(op, 1, "integer division by zero", code);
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

void AccumulateN(OpContext& op) {
  const auto& promised = op.attr<PartialShape>("shape");
  const DimSpan shape = op.input(0).shape();
  const auto fits = [](int64_t expected, int64_t size) { return expected < 0 || expected == size; };
  Require(!promised.has_rank || std::ranges::equal(promised.sizes, shape, fits),
          "the inputs have shape ", shape, "; expected ", promised.sizes);
  AddN(op);
}

// A bound that is NaN does nothing, and `low` wins over `high`. Complex numbers clip part by part.
Value Clip(Value x, Value low, Value high) {
  if (IsComplex(x.dtype())) {
    return Complex(Clip(Real(x), Real(low), Real(high)), Clip(Imag(x), Imag(low), Imag(high)));
  }
  x = Select(x > high, high, x);
  return Select(x < low, low, x);
}

void ClipByValue(OpContext& op) {
  for (int bound : {1, 2}) {
    if (op.input(bound).rank() != 0) RequireSameShape(op, bound, 0);
  }
  op.Return(Clip(op.input(0), op.input(1), op.input(2)));
}

}  // namespace

void DefineBinaryOps(OpRegistry& registry) {
  const auto define = [&](absl::string_view name, DTypeSet dtypes) {
    return registry.Define(name)
        .Type("T", dtypes)
        .Input("x: T")
        .Input("y: T")
        .Output("z: T")
        .Shapes(BroadcastInputs);
  };
  define("Add", kInexactTypes | kSignedTypes | DType::kU8 | DType::kString)
      .Expand(Binary(std::plus()));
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
  define("Mod", kFloatTypes | kIndexTypes)
      .Lacks("T", kHalfTypes)
      .NoGradient()
      .Expand(Division(Rem));
  // TensorFlow's code for a zero divisor in these two is INTERNAL.
  define("TruncateDiv", kNumberTypes)
      .Lacks("T", kComplexTypes)
      .NoGradient()
      .Expand(Division(TruncateDiv, absl::StatusCode::kInternal));
  define("TruncateMod", kFloatTypes | kIndexTypes)
      .Lacks("T", kHalfTypes)
      .NoGradient()
      .Expand(Division(Rem, absl::StatusCode::kInternal));
  define("MulNoNan", kInexactTypes).Expand(WideBinary(MulNoNan));
  define("Xdivy", kInexactTypes).Expand(WideBinary(Xdivy));
  define("Xlogy", kInexactTypes).Expand(WideBinary(Xlogy));
  define("Xlog1py", kInexactTypes).Expand(WideBinary(Xlog1py));
  define("Pow", kInexactTypes | kSignedTypes).Expand(Power);
  define("Maximum", kRealTypes).Expand(Binary(Maximum));
  define("Minimum", kRealTypes).Expand(Binary(Minimum));
  define("SquaredDifference", kInexactTypes | kIndexTypes).Expand(WideBinary(SquaredDifference));

  registry.Define("AddN")
      .Count("N", 1)
      .Type("T", kNumberTypes | kQuantizedTypes | DType::kVariant)
      .Lacks("T", kQuantizedTypes | DType::kVariant)
      .Input("inputs: N * T [...s]")
      .Output("sum: T [...s]")
      .Expand(AddN);
  registry.Define("AccumulateNV2")
      .Count("N", 1)
      .Type("T", kNumberTypes | kQuantizedTypes)
      .Lacks("T", kQuantizedTypes)
      .Attr({.name = "shape", .kind = AttrKind::kShape})
      .Input("inputs: N * T [...s]")
      .Output("sum: T [...s]")
      .Shapes([](ShapeContext& op) { op.Return(op.attr<PartialShape>("shape")); })
      .Expand(AccumulateN);
  registry.Define("ClipByValue")
      .Type("T", kNumberTypes | kQuantizedTypes)
      .Lacks("T", kQuantizedTypes | DType::kU32 | DType::kU64)
      .Input("t: T [...s]")
      .Input("clip_value_min: T")
      .Input("clip_value_max: T")
      .Output("output: T [...s]")
      .Expand(ClipByValue);
}

}  // namespace keen::ops
