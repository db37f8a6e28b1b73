// From a function on whole tensors to the one function that every device of a mesh runs. No pass
// takes time in proportion to the number of devices. passes.td describes each.
#ifndef KEEN_DIALECTS_KEEN_SHARDING_PASSES_H_
#define KEEN_DIALECTS_KEEN_SHARDING_PASSES_H_

#include "dialects/keen/ir/dialect.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"

namespace keen::ir {

#define GEN_PASS_DECL
#include "dialects/keen/sharding/passes.h.inc"

// The pipeline keen-spmd, which the library runs too.
void AddSpmdPasses(mlir::OpPassManager& module_passes);

// For tools.
void RegisterShardingPasses();

}  // namespace keen::ir

#endif  // KEEN_DIALECTS_KEEN_SHARDING_PASSES_H_
