#include "lib/codegen/cpu/passes.h"

#include "dialects/keen/transforms/passes.h"
#include "lib/codegen/cpu/emit.h"
#include "lib/codegen/kernel/lower_fusion.h"
#include "mlir/Pass/PassRegistry.h"

namespace keen::codegen {

#define GEN_PASS_DEF_EMITCPUKERNELSPASS
#include "lib/codegen/cpu/passes.h.inc"

namespace {

#define GEN_PASS_REGISTRATION
#include "lib/codegen/cpu/passes.h.inc"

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
    for (const mlir::func::FuncOp function :
         llvm::to_vector(getOperation().getOps<mlir::func::FuncOp>())) {
      if (mlir::failed(Replace(function, CpuTarget::For(*level)))) return signalPassFailure();
    }
  }

  mlir::LogicalResult Replace(mlir::func::FuncOp function, const CpuTarget& target) {
    if (!llvm::all_of(function.getOps<ir::PrimitiveOp>(),
                      [](ir::PrimitiveOp op) { return op.getOpcode() == Opcode::kEmpty; })) {
      return function.emitOpError("has no kernels before keen-fuse has run");
    }
    mlir::OpBuilder builder(function);
    int count = 0;
    for (ir::FusionOp fusion : function.getOps<ir::FusionOp>()) {
      const absl::StatusOr<Kernel> kernel = LowerFusion(fusion);
      if (!kernel.ok()) return fusion.emitOpError(std::string(kernel.status().message()));
      GenericKernel plain{*kernel};
      const Schedule schedule = ScheduleKernel(*kernel, plain, target, threads);
      Simd simd(builder, target, absl::StrCat(function.getName().str(), "_kernel", count++),
                static_cast<int>(kernel->arguments.size()));
      EmitKernel(simd, *kernel, schedule);
      llvm::SmallVector<llvm::StringRef> lines;
      const std::string text = kernel->ToString();
      llvm::StringRef(text).split(lines, '\n', /*MaxSplit=*/-1, /*KeepEmpty=*/false);
      simd.function()->setAttr("keen.kernel", builder.getStrArrayAttr(lines));
      simd.function()->setAttr("keen.schedule", builder.getStringAttr(schedule.ToString()));
    }
    if (!function.getOps<ir::FusionOp>().empty() || !function.getOps<ir::EmptyOp>().empty())
      function.erase();
    return mlir::success();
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

}  // namespace keen::codegen
