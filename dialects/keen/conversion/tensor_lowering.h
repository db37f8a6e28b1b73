// Each primitive as ops of the linalg and tensor dialects.
#ifndef KEEN_DIALECTS_KEEN_CONVERSION_TENSOR_LOWERING_H_
#define KEEN_DIALECTS_KEEN_CONVERSION_TENSOR_LOWERING_H_

#include "dialects/keen/ir/primitive.h"

namespace keen::ir {

// The op's result, from `operands` of signless types. The op has been simplified, and is no
// collective.
mlir::Value LowerToLinalg(mlir::OpBuilder& builder, PrimitiveOp op, mlir::ValueRange operands);

}  // namespace keen::ir

#endif  // KEEN_DIALECTS_KEEN_CONVERSION_TENSOR_LOWERING_H_
