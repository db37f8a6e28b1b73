// Removes the ops that nothing uses.
#ifndef KEEN_DIALECTS_KEEN_TRANSFORMS_DEAD_OPS_H_
#define KEEN_DIALECTS_KEEN_TRANSFORMS_DEAD_OPS_H_

#include "mlir/IR/Operation.h"

namespace keen::ir {

// Every op of `body` but its terminator must be free of side effects.
inline void EraseDeadOps(mlir::Block& body) {
  for (mlir::Operation& op : llvm::make_early_inc_range(llvm::drop_begin(llvm::reverse(body)))) {
    if (op.use_empty()) op.erase();
  }
}

}  // namespace keen::ir

#endif  // KEEN_DIALECTS_KEEN_TRANSFORMS_DEAD_OPS_H_
