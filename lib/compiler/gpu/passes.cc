#include "lib/compiler/gpu/passes.h"

#include "dialects/keen/transforms/passes.h"
#include "lib/compiler/gpu/emit.h"
#include "lib/compiler/gpu/ptx_compiler.h"
#include "lib/compiler/kernel/replace_fusions.h"
#include "lib/support/status.h"
#include "mlir/Pass/PassRegistry.h"

namespace keen::compiler {

#define GEN_PASS_DEF_EMITGPUKERNELSPASS
#define GEN_PASS_DEF_PRINTPTXPASS
#include "lib/compiler/gpu/passes.h.inc"

namespace {

#define GEN_PASS_REGISTRATION
#include "lib/compiler/gpu/passes.h.inc"

struct EmitGpuKernelsPass : impl::EmitGpuKernelsPassBase<EmitGpuKernelsPass> {
  void getDependentDialects(mlir::DialectRegistry& registry) const override {
    RegisterGpuDialects(registry);
  }

  void runOnOperation() override {
    if (getOperation().lookupSymbol(GpuThread::kModuleName) != nullptr) {
      getOperation().emitError("already has a symbol called ") << GpuThread::kModuleName;
      return signalPassFailure();
    }
    const mlir::OpBuilder builder = GpuThread::StartModule(getOperation());
    const auto emit = [&](const Kernel& kernel, const std::string& name,
                          mlir::Operation*) -> absl::StatusOr<EmittedKernel> {
      KEEN_ASSIGN_OR_RETURN(const GpuSchedule schedule, ScheduleForGpu(kernel, kernel));
      return EmitGpuKernel(builder, name, kernel, schedule);
    };
    if (mlir::failed(ReplaceFusions(getOperation(), emit))) signalPassFailure();
  }
};

struct PrintPtxPass : impl::PrintPtxPassBase<PrintPtxPass> {
  using PrintPtxPassBase::PrintPtxPassBase;

  void getDependentDialects(mlir::DialectRegistry& registry) const override {
    RegisterGpuDialects(registry);
  }

  void runOnOperation() override {
    const absl::StatusOr<std::string> ptx = CompileToPtx(getOperation(), sm);
    if (!ptx.ok()) {
      mlir::emitError(getOperation().getLoc(), std::string(ptx.status().message()));
      return signalPassFailure();
    }
    llvm::outs() << *ptx;
    llvm::outs().flush();
  }
};

void AddPassesToNvvm(mlir::OpPassManager& passes) {
  for (const ir::Stage& stage : ir::GpuPlanStages(/*has_blas=*/false)) stage.add_passes(passes);
  passes.addPass(createEmitGpuKernelsPass());
  passes.addPass(createLowerToNvvmPass());
}

struct PipelineOptions : mlir::PassPipelineOptions<PipelineOptions> {
  Option<int> sm{*this, "sm", llvm::cl::desc("The compute capability"), llvm::cl::init(80)};
};

}  // namespace

void RegisterGpuPasses() {
  registerKeenGpuPasses();
  mlir::PassPipelineRegistration<>("keen-compile-gpu",
                                   "From a traced function to its kernels in the NVVM dialect",
                                   AddPassesToNvvm);
  mlir::PassPipelineRegistration<PipelineOptions>(
      "keen-compile-ptx", "From a traced function to its PTX, on standard output",
      [](mlir::OpPassManager& passes, const PipelineOptions& options) {
        AddPassesToNvvm(passes);
        passes.addPass(createPrintPtxPass({.sm = options.sm}));
      });
}

}  // namespace keen::compiler
