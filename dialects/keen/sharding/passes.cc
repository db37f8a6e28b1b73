#include "dialects/keen/sharding/passes.h"

#include "dialects/keen/transforms/passes.h"
#include "mlir/Pass/PassRegistry.h"

namespace keen::ir {
namespace {

#define GEN_PASS_REGISTRATION
#include "dialects/keen/sharding/passes.h.inc"

}  // namespace

void AddSpmdPasses(mlir::OpPassManager& module_passes) {
  module_passes.addPass(createInlinePass());
  mlir::OpPassManager& passes = module_passes.nest<mlir::func::FuncOp>();
  passes.addPass(createPropagateShardingsPass());
  passes.addPass(createPartitionPass());
  passes.addPass(createOptimizeCollectivesPass());
}

void RegisterShardingPasses() {
  registerShardingPasses();
  mlir::PassPipelineRegistration<>(
      "keen-spmd", "Propagate shardings, partition, and optimise the collectives", AddSpmdPasses);
}

}  // namespace keen::ir
