// The arithmetic of the primitives on one element, in the arith and math dialects.
#ifndef KEEN_DIALECTS_KEEN_CONVERSION_SCALAR_LOWERING_H_
#define KEEN_DIALECTS_KEEN_CONVERSION_SCALAR_LOWERING_H_

#include "lib/ir/opcode.h"
#include "mlir/IR/Builders.h"

namespace keen::ir {

// Integers are signless in those dialects.
mlir::Type SignlessType(DType dtype, mlir::MLIRContext* context);

// The type in which arithmetic on `dtype` is done.
inline DType ArithmeticType(DType dtype) { return IsHalf(dtype) ? DType::kF32 : dtype; }

class ScalarLowering {
 public:
  explicit ScalarLowering(mlir::ImplicitLocOpBuilder& builder) : builder_(builder) {}

  mlir::Value FromBits(DType dtype, uint64_t bits);
  mlir::Value Convert(mlir::Value x, DType from, DType to);
  // An elementwise primitive whose last operand has dtype `from`.
  mlir::Value Apply(Opcode opcode, DType from, DType to, mlir::ValueRange operands);
  // The total of a scan after one more element. All have `dtype`, which is an arithmetic type.
  mlir::Value ScanStep(Opcode scan, DType dtype, mlir::Value total, mlir::ValueRange elements);

 private:
  template <typename Op, typename... Arguments>
  mlir::Value Make(Arguments... arguments) {
    return Op::create(builder_, arguments...);
  }
  mlir::Value Number(DType dtype, int64_t number) { return FromBits(dtype, BitsOf(dtype, number)); }
  mlir::Value Select(mlir::Value condition, mlir::Value a, mlir::Value b);
  mlir::Value Compare(Opcode comparison, DType dtype, mlir::Value a, mlir::Value b);
  mlir::Value Saturate(mlir::Value x, DType from, DType to);
  mlir::Value OnFloats(Opcode opcode, DType dtype, mlir::Value a, mlir::Value b);
  mlir::Value OnIntegers(Opcode opcode, DType dtype, mlir::Value a, mlir::Value b);
  mlir::Value Divide(Opcode opcode, DType dtype, mlir::Value a, mlir::Value b);
  mlir::Value Power(DType dtype, mlir::Value a, mlir::Value b);
  mlir::Value Shift(Opcode opcode, DType dtype, mlir::Value a, mlir::Value count);

  mlir::ImplicitLocOpBuilder& builder_;
};

}  // namespace keen::ir

#endif  // KEEN_DIALECTS_KEEN_CONVERSION_SCALAR_LOWERING_H_
