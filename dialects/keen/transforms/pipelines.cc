#include <array>

#include "dialects/keen/transforms/passes.h"
#include "mlir/Pass/PassRegistry.h"

namespace keen::ir {
namespace {

#define GEN_PASS_REGISTRATION
#include "dialects/keen/transforms/passes.h.inc"

using mlir::func::FuncOp;

void AddPreparePasses(mlir::OpPassManager& passes) {
  passes.addNestedPass<FuncOp>(createSimplifyPass());
  passes.addNestedPass<FuncOp>(createWidenHalvesPass());
  passes.addNestedPass<FuncOp>(createDecomposePass());
  passes.addNestedPass<FuncOp>(createSplitReductionsPass());
}

constexpr std::array<Stage, 3> kStages = {{
    {"prepared", AddPreparePasses},
    {"fused", [](mlir::OpPassManager& passes) { passes.addNestedPass<FuncOp>(createFusePass()); }},
    {"planned",
     [](mlir::OpPassManager& passes) { passes.addNestedPass<FuncOp>(createPlanBuffersPass()); }},
}};

}  // namespace

llvm::ArrayRef<Stage> PlanStages() { return kStages; }

void RegisterPasses() {
  registerKeenPasses();
  mlir::PassPipelineRegistration<>(
      "keen-prepare", "Simplify a traced function and make it ready for fusion", AddPreparePasses);
  mlir::PassPipelineRegistration<>("keen-plan",
                                   "Prepare and fuse a traced function, and plan its buffers",
                                   [](mlir::OpPassManager& passes) {
                                     for (const Stage& stage : kStages) stage.add_passes(passes);
                                   });
}

}  // namespace keen::ir
