// The passes on the `keen` dialect, which passes.td describes, and their pipelines.
#ifndef KEEN_DIALECTS_KEEN_TRANSFORMS_PASSES_H_
#define KEEN_DIALECTS_KEEN_TRANSFORMS_PASSES_H_

#include "dialects/keen/ir/dialect.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"

namespace keen::ir {

#define GEN_PASS_DECL
#include "dialects/keen/transforms/passes.h.inc"

// The attributes that keen-plan-buffers sets.
inline constexpr llvm::StringLiteral kArenaBytesAttr = "keen.arena_bytes";
inline constexpr llvm::StringLiteral kArenaOffsetsAttr = "keen.arena_offsets";
inline constexpr llvm::StringLiteral kDonorAttr = "keen.donor";
inline constexpr llvm::StringLiteral kAppendsAttr = "keen.appends";

// A step from a traced module to a planned one.
struct Stage {
  const char* result;  // what the module is afterwards, such as "fused"
  void (*add_passes)(mlir::OpPassManager& module_passes);
};
llvm::ArrayRef<Stage> PlanStages();
llvm::ArrayRef<Stage> GpuPlanStages(bool has_blas);

// From this many multiply-adds on, a GPU's BLAS gains more than an epilogue of its own costs.
inline constexpr double kLargeDotWork = 1 << 24;

// For tools: every pass, and the pipelines keen-prepare, keen-plan and keen-plan-gpu.
void RegisterPasses();

}  // namespace keen::ir

#endif  // KEEN_DIALECTS_KEEN_TRANSFORMS_PASSES_H_
