#include "lib/compiler/cpu/passes.h"

#include "dialects/keen/transforms/passes.h"
#include "lib/compiler/cpu/emit.h"
#include "lib/compiler/kernel/replace_fusions.h"
#include "mlir/Pass/PassRegistry.h"

namespace keen::compiler {

#define GEN_PASS_DEF_EMITCPUKERNELSPASS
#include "lib/compiler/cpu/passes.h.inc"

namespace {

#define GEN_PASS_REGISTRATION
#include "lib/compiler/cpu/passes.h.inc"

struct EmitCpuKernelsPass : impl::EmitCpuKernelsPassBase<EmitCpuKernelsPass> {
  using EmitCpuKernelsPassBase::EmitCpuKernelsPassBase;

  void getDependentDialects(mlir::DialectRegistry& registry) const override {
    Simd::RegisterDialects(registry);
  }

  void runOnOperation() override {
    const std::optional<CpuLevel> level = ParseCpuLevel(cpu.getValue());
    if (!level || threads < 1) {
      mlir::emitError(getOperation().getLoc(),
                      "expected cpu=host, avx512, avx2 or sse2, and threads of at least 1");
      return signalPassFailure();
    }
    const CpuTarget target = CpuTarget::For(*level);
    const auto emit = [&](const Kernel& kernel, const std::string& name,
                          mlir::Operation* fused) -> absl::StatusOr<EmittedKernel> {
      if (const NodeId dot = kernel.FindDot(); dot >= 0 && IsHalf(kernel.nodes[dot].dtype))
        return absl::InvalidArgumentError(
            "sums in f16 or bf16, which keen-widen-halves would convert");
      GenericKernel plain = GenericKernel::Exact(kernel);
      const Schedule schedule = ScheduleKernel(kernel, plain, target, threads);
      return EmittedKernel{EmitKernel(mlir::OpBuilder(fused), name, kernel, schedule, target),
                           schedule.ToString()};
    };
    if (mlir::failed(ReplaceFusions(getOperation(), emit))) signalPassFailure();
  }
};

struct PipelineOptions : mlir::PassPipelineOptions<PipelineOptions> {
  Option<std::string> cpu{*this, "cpu", llvm::cl::desc("host, avx512, avx2 or sse2"),
                          llvm::cl::init("host")};
};

}  // namespace

void RegisterCpuPasses() {
  registerKeenCpuPasses();
  mlir::PassPipelineRegistration<PipelineOptions>(
      "keen-compile-cpu", "From a traced function to its kernels in the LLVM dialect",
      [](mlir::OpPassManager& passes, const PipelineOptions& options) {
        for (const ir::Stage& stage : ir::PlanStages()) stage.add_passes(passes);
        passes.addPass(createEmitCpuKernelsPass({.cpu = options.cpu}));
        passes.addPass(createLowerToLlvmPass());
      });
}

}  // namespace keen::compiler
