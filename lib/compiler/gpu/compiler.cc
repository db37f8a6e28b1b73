#include "lib/compiler/gpu/compiler.h"

#include "lib/compiler/dump.h"
#include "lib/compiler/gpu/emit.h"
#include "lib/compiler/gpu/passes.h"
#include "lib/compiler/gpu/plain_matmul.h"
#include "lib/compiler/gpu/ptx_compiler.h"
#include "lib/compiler/kernel_store.h"
#include "lib/compiler/resource_guard.h"
#include "lib/compiler/symbolic/symbolic_fusion.h"
#include "lib/compiler/workbench.h"
#include "lib/support/status.h"

namespace keen {
namespace compiler {
namespace {

constexpr ir::Stage kLowering = {
    "nvvm", [](mlir::OpPassManager& passes) { passes.addPass(createLowerToNvvmPass()); }};

absl::StatusOr<std::string> CompileKernel(const Kernel& kernel, const GpuSchedule& schedule,
                                          int architecture) {
  const auto bench = Workbench::Borrow();
  mlir::PassManager& lowering = bench->Pipeline(kLowering.add_passes);
  mlir::OwningOpRef<mlir::ModuleOp> module =
      mlir::ModuleOp::create(mlir::UnknownLoc::get(&bench->context()));
  EmitGpuKernel(GpuThread::StartModule(*module), KEEN_KERNEL_SYMBOL, kernel, schedule);
  if (CurrentOptions().verify) KEEN_RETURN_IF_ERROR(bench->Verify(*module));
  KEEN_RETURN_IF_ERROR(bench->Run(lowering, *module));
  return CompileToPtx(*module, architecture);
}

absl::StatusOr<KernelRef> Load(const KernelRequest& /*request*/, absl::string_view ptx) {
  return std::make_shared<PtxKernel>(std::string(ptx));
}

absl::StatusOr<GpuExecutable> Build(const PlannedProgram& plan, int compute_capability,
                                    const CompileOptions& options) {
  const int architecture = PtxArchitectureFor(compute_capability);
  GpuExecutable executable{
      .results = plan.results, .temporaries = plan.temporaries, .arena_bytes = plan.arena_bytes};
  std::vector<KernelRequest> requests;
  std::vector<GenericKernel> generics;
  std::vector<GpuSchedule> schedules;
  for (const auto& [planned, arguments] : plan.launches) {
    const Kernel& sized = *planned->kernel;
    const GenericKernel& generic = generics.emplace_back(
        options.may_be_generic ? planned->generic : GenericKernel::Exact(sized));
    const Kernel& kernel = generic.kernel();
    KEEN_ASSIGN_OR_RETURN(const GpuSchedule schedule, ScheduleForGpu(sized, kernel));
    schedules.push_back(schedule);
    const GpuLaunch& launch =
        executable.launches.emplace_back(GpuLaunch{.arguments = arguments,
                                                   .parameters = generic.parameters,
                                                   .blocks = static_cast<uint32_t>(schedule.blocks),
                                                   .is_copy = sized.IsCopy(),
                                                   .matmul = AsPlainMatmul(sized),
                                                   .profile = planned->profile});
    executable.is_generic |= !launch.parameters.empty();
    requests.push_back(
        {absl::StrCat("sm_", architecture, "\n", schedule.ToString(), "\n", generic.form->text),
         launch.profile ? launch.profile->name : "", !launch.parameters.empty(),
         [&kernel, schedule, architecture] {
           return CompileKernel(kernel, schedule, architecture);
         }});
  }
  const auto emit_all = [&](mlir::ModuleOp module) {
    const mlir::OpBuilder builder = GpuThread::StartModule(module);
    for (const auto [number, generic, schedule] : llvm::enumerate(generics, schedules))
      Label(EmitGpuKernel(builder, KernelName("trace", number), generic.kernel(), schedule),
            generic);
  };
  KEEN_RETURN_IF_ERROR(DumpKernels(options.dump_id, "gpu", emit_all, kLowering));
  KEEN_ASSIGN_OR_RETURN(const std::vector<KernelRef> kernels,
                        FindKernels(requests, Load, options.threads));
  for (const auto [number, launch, code] : llvm::enumerate(executable.launches, kernels)) {
    launch.code = std::static_pointer_cast<const PtxKernel>(code);
    DumpText(launch.code->text, options.dump_id, absl::StrCat("6-kernel", number, ".ptx"));
  }
  return executable;
}

}  // namespace
}  // namespace compiler

absl::StatusOr<GpuExecutable> CompileForGpu(const PlannedProgram& plan, int compute_capability,
                                            const CompileOptions& options) {
  return compiler::CompileGuarded<GpuExecutable>(0, options.threads, [&](int granted) {
    return compiler::Build(plan, compute_capability,
                           {options.dump_id, granted, options.may_be_generic});
  });
}

}  // namespace keen
