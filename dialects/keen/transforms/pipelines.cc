#include <array>

#include "dialects/keen/transforms/passes.h"
#include "mlir/Pass/PassRegistry.h"

namespace keen::ir {
namespace {

#define GEN_PASS_REGISTRATION
#include "dialects/keen/transforms/passes.h.inc"

using mlir::func::FuncOp;

void AddCommonPreparePasses(mlir::OpPassManager& passes, bool is_cpu) {
  passes.addPass(createInlinePass());
  passes.addNestedPass<FuncOp>(createSimplifyPass());
  passes.addNestedPass<FuncOp>(createWidenHalvesPass());
  passes.addNestedPass<FuncOp>(createDecomposePass({.streams_weights = is_cpu}));
  passes.addNestedPass<FuncOp>(createSplitReductionsPass());
}

void AddPreparePasses(mlir::OpPassManager& passes) {
  AddCommonPreparePasses(passes, /*is_cpu=*/true);
  passes.addNestedPass<FuncOp>(createRecomputeScoresPass());
  passes.addNestedPass<FuncOp>(createNarrowDotsPass({.mixes = true}));
}

void AddFusePasses(mlir::OpPassManager& passes) {
  passes.addNestedPass<FuncOp>(createFusePass());
  passes.addNestedPass<FuncOp>(createGroupStagesPass());
}

constexpr Stage kPlanned = {"planned", [](mlir::OpPassManager& passes) {
                              passes.addNestedPass<FuncOp>(createPlanBuffersPass());
                            }};

constexpr std::array<Stage, 3> kStages = {{
    {"prepared", AddPreparePasses},
    {"fused", AddFusePasses},
    kPlanned,
}};

void AddGpuPreparePasses(mlir::OpPassManager& passes) {
  AddCommonPreparePasses(passes, /*is_cpu=*/false);
  passes.addNestedPass<FuncOp>(createSplitDotsPass());
  passes.addNestedPass<FuncOp>(createNarrowDotsPass());
}

template <bool kHasBlas>
void AddGpuFusePass(mlir::OpPassManager& passes) {
  passes.addNestedPass<FuncOp>(
      createFusePass({.copies_transposed = false, .isolates_large_dots = kHasBlas}));
}

template <bool kHasBlas>
constexpr std::array<Stage, 3> kGpuStages = {
    {{"prepared", AddGpuPreparePasses}, {"fused", AddGpuFusePass<kHasBlas>}, kPlanned}};

}  // namespace

llvm::ArrayRef<Stage> PlanStages() { return kStages; }

llvm::ArrayRef<Stage> GpuPlanStages(bool has_blas) {
  return has_blas ? kGpuStages<true> : kGpuStages<false>;
}

void RegisterPasses() {
  registerKeenPasses();
  mlir::PassPipelineRegistration<>(
      "keen-prepare", "Simplify a traced function and make it ready for fusion", AddPreparePasses);
  mlir::PassPipelineRegistration<>("keen-plan",
                                   "Prepare and fuse a traced function, and plan its buffers",
                                   [](mlir::OpPassManager& passes) {
                                     for (const Stage& stage : kStages) stage.add_passes(passes);
                                   });
  mlir::PassPipelineRegistration<>("keen-plan-gpu", "The same, for a GPU without a BLAS",
                                   [](mlir::OpPassManager& passes) {
                                     for (const Stage& stage : kGpuStages<false>)
                                       stage.add_passes(passes);
                                   });
}

}  // namespace keen::ir
