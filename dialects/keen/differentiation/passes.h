// The pass that passes.td describes. It stands apart from the others because it uses lib/ops.
#ifndef KEEN_DIALECTS_KEEN_DIFFERENTIATION_PASSES_H_
#define KEEN_DIALECTS_KEEN_DIFFERENTIATION_PASSES_H_

#include "dialects/keen/ir/dialect.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace keen::ir {

#define GEN_PASS_DECL
#include "dialects/keen/differentiation/passes.h.inc"

// For tools.
void RegisterDifferentiatePass();

}  // namespace keen::ir

#endif  // KEEN_DIALECTS_KEEN_DIFFERENTIATION_PASSES_H_
