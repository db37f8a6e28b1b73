// Replaces calls, composites and fusions by their bodies.
#ifndef KEEN_DIALECTS_KEEN_TRANSFORMS_INLINE_H_
#define KEEN_DIALECTS_KEEN_TRANSFORMS_INLINE_H_

#include "mlir/IR/BuiltinOps.h"

namespace keen::ir {

// What keen-inline does, except that every function stays. Reports its errors as diagnostics.
mlir::LogicalResult InlineCalls(mlir::ModuleOp module);

void DissolveComposites(mlir::Block& body);
// Composites too.
void DissolveFusions(mlir::Block& body);

}  // namespace keen::ir

#endif  // KEEN_DIALECTS_KEEN_TRANSFORMS_INLINE_H_
