#include "dialects/keen/conversion/scalar_lowering.h"

#include "dialects/keen/ir/primitive.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

namespace keen::ir {

namespace arith = mlir::arith;
namespace math = mlir::math;
using mlir::Value;

mlir::Type SignlessType(DType dtype, mlir::MLIRContext* context) {
  const mlir::Type type = ToMlirType(dtype, context);
  return IsFloat(dtype) ? type : mlir::IntegerType::get(context, type.getIntOrFloatBitWidth());
}

Value ScalarLowering::FromBits(DType dtype, uint64_t bits) {
  const auto scalar = mlir::RankedTensorType::get({}, SignlessType(dtype, builder_.getContext()));
  return Make<arith::ConstantOp>(SplatOf(scalar, bits).getSplatValue<mlir::TypedAttr>());
}

Value ScalarLowering::Select(Value condition, Value a, Value b) {
  return Make<arith::SelectOp>(condition, a, b);
}

Value ScalarLowering::Compare(Opcode comparison, DType dtype, Value a, Value b) {
  using F = arith::CmpFPredicate;
  using I = arith::CmpIPredicate;
  const auto compare = [&](F of_floats, I of_signed, I of_unsigned) {
    if (IsFloat(dtype)) return Make<arith::CmpFOp>(of_floats, a, b);
    return Make<arith::CmpIOp>(IsSigned(dtype) ? of_signed : of_unsigned, a, b);
  };
  switch (comparison) {
    case Opcode::kEq:
      return compare(F::OEQ, I::eq, I::eq);
    case Opcode::kNe:
      return compare(F::UNE, I::ne, I::ne);
    case Opcode::kLt:
      return compare(F::OLT, I::slt, I::ult);
    default:
      return compare(F::OLE, I::sle, I::ule);
  }
}

// arith's conversions give poison outside the integer's range.
Value ScalarLowering::Saturate(Value x, DType from, DType to) {
  const auto as_float = [&](uint64_t bits) {
    return FromBits(from, BitsOf(from, LoadScalar<double>(to, &bits)));
  };
  const Value is_low = Compare(Opcode::kLe, from, x, as_float(LowestBits(to)));
  const Value is_high = Compare(Opcode::kLe, from, as_float(HighestBits(to)), x);
  const mlir::Type type = SignlessType(to, builder_.getContext());
  Value result = IsSigned(to) ? Make<arith::FPToSIOp>(type, x) : Make<arith::FPToUIOp>(type, x);
  result = Select(is_low, FromBits(to, LowestBits(to)), result);
  result = Select(is_high, FromBits(to, HighestBits(to)), result);
  const Value is_nan = Compare(Opcode::kNe, from, x, x);
  return Select(is_nan, Number(to, 0), result);
}

Value ScalarLowering::Convert(Value x, DType from, DType to) {
  if (from == to) return x;
  if ((IsHalf(from) && to != DType::kF32) || (IsHalf(to) && from != DType::kF32))
    return Convert(Convert(x, from, DType::kF32), DType::kF32, to);
  if (to == DType::kBool) return Compare(Opcode::kNe, from, x, Number(from, 0));
  const mlir::Type type = SignlessType(to, builder_.getContext());
  const bool narrows = type.getIntOrFloatBitWidth() < x.getType().getIntOrFloatBitWidth();
  if (IsFloat(from)) {
    if (!IsFloat(to)) return Saturate(x, from, to);
    return narrows ? Make<arith::TruncFOp>(type, x) : Make<arith::ExtFOp>(type, x);
  }
  if (IsFloat(to))
    return IsSigned(from) ? Make<arith::SIToFPOp>(type, x) : Make<arith::UIToFPOp>(type, x);
  if (type == x.getType()) return x;
  if (narrows) return Make<arith::TruncIOp>(type, x);
  return IsSigned(from) ? Make<arith::ExtSIOp>(type, x) : Make<arith::ExtUIOp>(type, x);
}

Value ScalarLowering::OnFloats(Opcode opcode, DType dtype, Value a, Value b) {
  switch (opcode) {
    case Opcode::kNeg:
      return Make<arith::NegFOp>(a);
    case Opcode::kAbs:
      return Make<math::AbsFOp>(a);
    case Opcode::kFloor:
      return Make<math::FloorOp>(a);
    case Opcode::kCeil:
      return Make<math::CeilOp>(a);
    case Opcode::kRound:
      return Make<math::RoundEvenOp>(a);
    case Opcode::kSqrt:
      return Make<math::SqrtOp>(a);
    case Opcode::kExp:
      return Make<math::ExpOp>(a);
    case Opcode::kExpm1:
      return Make<math::ExpM1Op>(a);
    case Opcode::kLog:
      return Make<math::LogOp>(a);
    case Opcode::kLog1p:
      return Make<math::Log1pOp>(a);
    case Opcode::kTanh:
      return Make<math::TanhOp>(a);
    case Opcode::kSin:
      return Make<math::SinOp>(a);
    case Opcode::kCos:
      return Make<math::CosOp>(a);
    case Opcode::kAdd:
      return Make<arith::AddFOp>(a, b);
    case Opcode::kSub:
      return Make<arith::SubFOp>(a, b);
    case Opcode::kMul:
      return Make<arith::MulFOp>(a, b);
    case Opcode::kDiv:
      return Make<arith::DivFOp>(a, b);
    case Opcode::kRem:
      return Make<arith::RemFOp>(a, b);
    case Opcode::kPow:
      return Make<math::PowFOp>(a, b);
    default: {
      // Not arith.maximumf or minimumf, which would tell the two zeros apart.
      const Value wins = opcode == Opcode::kMax ? Compare(Opcode::kLt, dtype, b, a)
                                                : Compare(Opcode::kLt, dtype, a, b);
      return Select(Make<arith::OrIOp>(wins, Compare(Opcode::kNe, dtype, a, a)), a, b);
    }
  }
}

// arith leaves a divisor of 0 undefined, and one of -1 for the least integer.
Value ScalarLowering::Divide(Opcode opcode, DType dtype, Value a, Value b) {
  const Value zero = Number(dtype, 0);
  const Value one = Number(dtype, 1);
  const Value is_zero = Compare(Opcode::kEq, dtype, b, zero);
  b = Select(is_zero, one, b);
  if (!IsSigned(dtype)) {
    if (opcode == Opcode::kRem) return Make<arith::RemUIOp>(a, b);
    return Select(is_zero, zero, Make<arith::DivUIOp>(a, b));
  }
  const Value negates = Compare(Opcode::kEq, dtype, b, Number(dtype, -1));
  b = Select(negates, one, b);
  if (opcode == Opcode::kRem) return Make<arith::RemSIOp>(a, b);
  const Value quotient = Make<arith::DivSIOp>(a, b);
  return Select(is_zero, zero, Select(negates, Make<arith::SubIOp>(zero, a), quotient));
}

// math.ipowi reads its exponent as signed, so it is given half of it.
Value ScalarLowering::Power(DType dtype, Value a, Value b) {
  const Value one = Number(dtype, 1);
  const Value root = Make<math::IPowIOp>(a, Make<arith::ShRUIOp>(b, one));
  const Value square = Make<arith::MulIOp>(root, root);
  const Value is_odd = Make<arith::TruncIOp>(builder_.getI1Type(), b);
  return Make<arith::MulIOp>(square, Select(is_odd, a, one));
}

Value ScalarLowering::Shift(Opcode opcode, DType dtype, Value a, Value count) {
  if (IsSigned(dtype)) count = OnIntegers(Opcode::kMax, dtype, count, Number(dtype, 0));
  count = OnIntegers(Opcode::kMin, dtype, count, Number(dtype, 8 * ByteWidth(dtype) - 1));
  if (opcode == Opcode::kShl) return Make<arith::ShLIOp>(a, count);
  return IsSigned(dtype) ? Make<arith::ShRSIOp>(a, count) : Make<arith::ShRUIOp>(a, count);
}

Value ScalarLowering::OnIntegers(Opcode opcode, DType dtype, Value a, Value b) {
  switch (opcode) {
    case Opcode::kNeg:
      return Make<arith::SubIOp>(Number(dtype, 0), a);
    case Opcode::kAbs:
      // Not math.absi, which convert-math-to-libm refuses.
      return IsSigned(dtype) ? Make<arith::MaxSIOp>(a, OnIntegers(Opcode::kNeg, dtype, a, b)) : a;
    case Opcode::kNot:
      return Make<arith::XOrIOp>(a, Number(dtype, -1));
    case Opcode::kAdd:
      return Make<arith::AddIOp>(a, b);
    case Opcode::kSub:
      return Make<arith::SubIOp>(a, b);
    case Opcode::kMul:
      return Make<arith::MulIOp>(a, b);
    case Opcode::kAnd:
      return Make<arith::AndIOp>(a, b);
    case Opcode::kOr:
      return Make<arith::OrIOp>(a, b);
    case Opcode::kXor:
      return Make<arith::XOrIOp>(a, b);
    case Opcode::kDiv:
    case Opcode::kRem:
      return Divide(opcode, dtype, a, b);
    case Opcode::kPow:
      return Power(dtype, a, b);
    case Opcode::kMax:
      return IsSigned(dtype) ? Make<arith::MaxSIOp>(a, b) : Make<arith::MaxUIOp>(a, b);
    case Opcode::kMin:
      return IsSigned(dtype) ? Make<arith::MinSIOp>(a, b) : Make<arith::MinUIOp>(a, b);
    default:
      return Shift(opcode, dtype, a, b);
  }
}

Value ScalarLowering::Apply(Opcode opcode, DType from, DType to, mlir::ValueRange operands) {
  if (opcode == Opcode::kSelect) return Select(operands[0], operands[1], operands[2]);
  if (opcode == Opcode::kConvert) return Convert(operands[0], from, to);
  if (opcode == Opcode::kBitcast)
    return Make<arith::BitcastOp>(SignlessType(to, builder_.getContext()), operands[0]);
  const DType dtype = ArithmeticType(from);
  const Value a = Convert(operands[0], from, dtype);
  const Value b = operands.size() > 1 ? Convert(operands[1], from, dtype) : nullptr;
  if (IsComparison(opcode)) return Compare(opcode, dtype, a, b);
  return Convert(IsFloat(dtype) ? OnFloats(opcode, dtype, a, b) : OnIntegers(opcode, dtype, a, b),
                 dtype, to);
}

Value ScalarLowering::ScanStep(Opcode scan, DType dtype, Value total, mlir::ValueRange elements) {
  const auto apply = [&](Opcode opcode, mlir::ValueRange operands) {
    return Apply(opcode, dtype, dtype, operands);
  };
  const Value x = elements[0];
  if (scan == Opcode::kScanSum) return apply(Opcode::kAdd, {total, x});
  if (scan == Opcode::kScanProd) return apply(Opcode::kMul, {total, x});
  if (scan == Opcode::kScanLinear)
    return apply(Opcode::kAdd, {apply(Opcode::kMul, {total, x}), elements[1]});
  // Equal infinities have no difference, but are their own result.
  const Value gap = apply(Opcode::kNeg, apply(Opcode::kAbs, apply(Opcode::kSub, {total, x})));
  const Value are_equal = Compare(Opcode::kEq, dtype, total, x);
  const Value share = apply(Opcode::kExp, Select(are_equal, Number(dtype, 0), gap));
  return apply(Opcode::kAdd, {apply(Opcode::kMax, {total, x}), apply(Opcode::kLog1p, share)});
}

}  // namespace keen::ir
