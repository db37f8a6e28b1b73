// The folder of every primitive. A fold never changes a result's bits.
#ifndef KEEN_DIALECTS_KEEN_IR_FOLD_H_
#define KEEN_DIALECTS_KEEN_IR_FOLD_H_

#include "dialects/keen/ir/dialect.h"

namespace keen::ir {

// `constants` has an entry for each operand, null where it is not a constant.
mlir::OpFoldResult FoldPrimitive(PrimitiveOp op, llvm::ArrayRef<mlir::Attribute> constants);

}  // namespace keen::ir

#endif  // KEEN_DIALECTS_KEEN_IR_FOLD_H_
