// Compiling for the CPU.
#include "lib/compiler/compiler.h"

#include "lib/compiler/cpu/emit.h"
#include "lib/compiler/cpu/passes.h"
#include "lib/compiler/dump.h"
#include "lib/compiler/jit/loader.h"
#include "lib/compiler/jit/perf_map.h"
#include "lib/compiler/kernel/replace_fusions.h"
#include "lib/compiler/kernel_store.h"
#include "lib/compiler/planned_program.h"
#include "lib/compiler/resource_guard.h"
#include "lib/compiler/workbench.h"
#include "lib/support/status.h"
#include "lib/support/thread_pool.h"

namespace keen {
namespace compiler {
namespace {

// Each thread takes its tasks in about this many helpings, so that a late one can be helped.
constexpr int64_t kHelpingsPerThread = 8;

constexpr ir::Stage kLowering = {
    "llvm", [](mlir::OpPassManager& passes) { passes.addPass(createLowerToLlvmPass()); }};

absl::StatusOr<std::string> CompileKernel(const Kernel& kernel, const Schedule& schedule,
                                          const CpuTarget& target) {
  const auto bench = Workbench::Borrow();
  mlir::PassManager& lowering = bench->Pipeline(kLowering.add_passes);
  mlir::OwningOpRef<mlir::ModuleOp> module =
      mlir::ModuleOp::create(mlir::UnknownLoc::get(&bench->context()));
  EmitKernel(mlir::OpBuilder::atBlockEnd(module->getBody()), KEEN_KERNEL_SYMBOL, kernel, schedule,
             target);
  if (CurrentOptions().verify) KEEN_RETURN_IF_ERROR(bench->Verify(*module));
  KEEN_RETURN_IF_ERROR(bench->Run(lowering, *module));
  return bench->object_compiler().Compile(*module, target);
}

absl::StatusOr<KernelRef> Load(const KernelRequest& request, absl::string_view object) {
  KEEN_ASSIGN_OR_RETURN(std::shared_ptr<const LoadedKernel> loaded, LoadKernel(object));
  if (CurrentOptions().perf_map) AddToPerfMap(*loaded, object, request.name);
  return loaded;
}

// All but its code.
Launch LaunchOf(PlannedLaunch& planned, const Schedule& schedule, const Program& program) {
  Launch launch{.arguments = planned.arguments,
                .parameters = planned.generic.parameters,
                .tasks = schedule.tasks,
                .is_copy = planned.kernel.IsCopy(),
                .profile = std::move(planned.profile)};
  const auto* dot = std::get_if<DotSchedule>(&schedule.tiling);
  if (dot != nullptr && dot->packed_operand &&
      program.IsInput(launch.arguments[dot->packed_operand->argument].buffer))
    launch.packed_operand = dot->packed_operand;
  launch.threads = static_cast<int>(
      std::min<int64_t>(UsefulThreads(schedule.nanoseconds, ThreadLimit()), schedule.tasks));
  launch.grain = std::max<int64_t>(1, schedule.tasks / (launch.threads * kHelpingsPerThread));
  return launch;
}

absl::StatusOr<Executable> Build(const Program& program, const CompileOptions& options) {
  KEEN_ASSIGN_OR_RETURN(PlannedProgram plan, PlanProgram(program, options, ir::PlanStages()));
  const CpuTarget target = CpuTarget::For(CurrentOptions().cpu);
  Executable executable{.results = std::move(plan.results),
                        .temporaries = std::move(plan.temporaries),
                        .arena_bytes = plan.arena_bytes};
  std::vector<KernelRequest> requests;
  std::vector<Schedule> schedules;
  for (PlannedLaunch& planned : plan.launches) {
    const Schedule& schedule = schedules.emplace_back(
        ScheduleKernel(planned.kernel, planned.generic, target, ThreadLimit()));
    const Launch& launch = executable.launches.emplace_back(LaunchOf(planned, schedule, program));
    executable.threads = std::max(executable.threads, launch.threads);
    executable.scratch_bytes = std::max<size_t>(executable.scratch_bytes, schedule.scratch_bytes);
    executable.is_generic |= !launch.parameters.empty();
    executable.nanoseconds += schedule.nanoseconds;
    const Kernel& kernel = planned.generic.kernel;
    requests.push_back(
        {absl::StrCat(ObjectCompiler::Describe(target), "\n", schedule.ToString(), "\n",
                      kernel.ToString()),
         launch.profile ? launch.profile->name : "", !launch.parameters.empty(),
         [&kernel, &target, schedule] { return CompileKernel(kernel, schedule, target); }});
  }
  const auto emit_all = [&](mlir::ModuleOp module) {
    for (const auto [number, planned, schedule] : llvm::enumerate(plan.launches, schedules)) {
      Label({EmitKernel(mlir::OpBuilder::atBlockEnd(module.getBody()), KernelName("trace", number),
                        planned.generic.kernel, schedule, target),
             schedule.ToString()},
            planned.generic);
    }
  };
  KEEN_RETURN_IF_ERROR(DumpKernels(options.dump_id, "vectorised", emit_all, kLowering));
  KEEN_ASSIGN_OR_RETURN(const std::vector<KernelRef> kernels,
                        FindKernels(requests, Load, options.threads));
  for (const auto [launch, code] : llvm::zip(executable.launches, kernels)) {
    launch.function = static_cast<const LoadedKernel*>(code.get())->function;
    launch.code = code;
  }
  return executable;
}

}  // namespace
}  // namespace compiler

absl::StatusOr<Executable> Compile(const Program& program, const CompileOptions& options) {
  return compiler::CompileGuarded<Executable>(program, options, [&](const CompileOptions& granted) {
    return compiler::Build(program, granted);
  });
}

}  // namespace keen
