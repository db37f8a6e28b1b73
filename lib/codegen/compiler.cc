#include "lib/codegen/compiler.h"

#include "dialects/keen/ir/program_conversion.h"
#include "dialects/keen/transforms/passes.h"
#include "dialects/keen/transforms/plan_buffers.h"
#include "lib/base/float_mode.h"
#include "lib/base/profile.h"
#include "lib/base/status.h"
#include "lib/base/thread_pool.h"
#include "lib/codegen/cpu/passes.h"
#include "lib/codegen/dump.h"
#include "lib/codegen/kernel/kernel_profile.h"
#include "lib/codegen/kernel/lower_fusion.h"
#include "lib/codegen/kernel_store.h"
#include "lib/codegen/workbench.h"

namespace keen {
namespace codegen {
namespace {

// Each thread takes its tasks in about this many helpings, so that a late one can be helped.
constexpr int64_t kHelpingsPerThread = 8;

bool NeedsNames() { return IsProfiling() || CurrentOptions().perf_map; }

// Turns a function whose buffers are planned into launches.
class ExecutableBuilder {
 public:
  // Does all that needs the function.
  absl::Status Lower(mlir::func::FuncOp function, const CompileOptions& options) {
    AssignBuffers(function);
    const auto fusions = llvm::to_vector(function.getOps<ir::FusionOp>());
    std::vector<Kernel> kernels;
    for (const ir::FusionOp fusion : fusions) {
      KEEN_ASSIGN_OR_RETURN(kernels.emplace_back(), LowerFusion(fusion));
    }
    std::vector<GenericKernel> generic;
    if (options.shapes != nullptr) generic = options.shapes->Generalize(kernels);
    if (!options.may_be_generic) generic.clear();
    for (size_t i = 0; i < kernels.size(); ++i) {
      AddLaunch(fusions[i], kernels[i],
                generic.empty() ? GenericKernel{kernels[i]} : std::move(generic[i]));
    }
    return absl::OkStatus();
  }

  absl::StatusOr<Executable> Finish(int threads) && {
    KEEN_ASSIGN_OR_RETURN(const std::vector<KernelRef> kernels,
                          FindKernels(requests_, target_, threads));
    for (const auto [launch, code] : llvm::zip(executable_.launches, kernels)) {
      launch.function = code->function;
      launch.code = code;
    }
    return std::move(executable_);
  }

 private:
  void AssignBuffers(mlir::func::FuncOp function) {
    int count = 0;
    for (const mlir::Value argument : function.getArguments()) buffer_of_[argument] = count++;
    for (const auto [index, result] :
         llvm::enumerate(function.front().getTerminator()->getOperands())) {
      const auto donor = function.getResultAttrOfType<mlir::IntegerAttr>(index, ir::kDonorAttr);
      executable_.results.push_back(
          {ir::TypeOf(result).byte_size(), donor ? static_cast<int>(donor.getInt()) : -1});
      // What the result is an update of must be in its buffer already.
      for (mlir::Value value = result; value; value = ir::InPlaceInput(value.getDefiningOp()))
        buffer_of_[value] = count;
      ++count;
    }
    for (mlir::Operation& op : function.front().without_terminator()) {
      const auto offsets =
          op.getAttrOfType<mlir::DenseI64ArrayAttr>(ir::kArenaOffsetsAttr).asArrayRef();
      for (const auto [value, offset] : llvm::zip(op.getResults(), offsets)) {
        if (offset >= 0) {
          executable_.temporaries.push_back(
              {static_cast<size_t>(offset), ir::TypeOf(value).byte_size()});
          buffer_of_[value] = count++;
        } else if (!buffer_of_.contains(value)) {
          const int updated = buffer_of_.lookup(ir::InPlaceInput(&op));
          buffer_of_[value] = updated;
        }
      }
    }
    executable_.arena_bytes =
        function->getAttrOfType<mlir::IntegerAttr>(ir::kArenaBytesAttr).getInt();
  }

  void AddLaunch(ir::FusionOp fusion, const Kernel& kernel, GenericKernel generic) {
    const Schedule schedule = ScheduleKernel(kernel, generic, target_, thread_limit_);
    Launch& launch = executable_.launches.emplace_back(Launch{
        .parameters = generic.parameters, .tasks = schedule.tasks, .is_copy = kernel.IsCopy()});
    for (const Kernel::Argument& argument : kernel.arguments) {
      const mlir::Value value = argument.is_result ? fusion.getResult(argument.position)
                                                   : fusion.getOperand(argument.position);
      launch.arguments.push_back({buffer_of_.lookup(value), argument.byte_offset});
    }
    if (const auto* dot = std::get_if<DotSchedule>(&schedule.tiling); dot && dot->packed_operand) {
      const int position = kernel.arguments[dot->packed_operand->argument].position;
      if (mlir::isa<mlir::BlockArgument>(fusion.getOperand(position)))
        launch.packed_operand = dot->packed_operand;
    }
    launch.threads = static_cast<int>(
        std::min<int64_t>(UsefulThreads(schedule.nanoseconds, thread_limit_), schedule.tasks));
    launch.grain = std::max<int64_t>(1, schedule.tasks / (launch.threads * kHelpingsPerThread));
    if (NeedsNames()) launch.profile = std::make_unique<LaunchProfile>(ProfileOf(fusion, kernel));
    executable_.threads = std::max(executable_.threads, launch.threads);
    executable_.scratch_bytes = std::max<size_t>(executable_.scratch_bytes, schedule.scratch_bytes);
    executable_.is_generic |= !generic.parameters.empty();
    executable_.nanoseconds += schedule.nanoseconds;
    requests_.push_back({std::move(generic), schedule, launch.profile ? launch.profile->name : ""});
  }

  const CpuTarget target_ = CpuTarget::For(CurrentOptions().cpu);
  const int thread_limit_ = ThreadLimit();
  llvm::DenseMap<mlir::Value, int> buffer_of_;
  std::vector<KernelRequest> requests_;  // for each launch
  Executable executable_;
};

// Kernels may come from a cache, so for the dump they are made again, by the passes of keen-opt.
absl::Status DumpKernels(Workbench& bench, mlir::ModuleOp module, int dump_id, int number) {
  mlir::PassManager emit(&bench.context());
  emit.addPass(
      createEmitCpuKernelsPass({.cpu = Name(CurrentOptions().cpu), .threads = ThreadLimit()}));
  KEEN_RETURN_IF_ERROR(bench.Run(emit, module));
  DumpStage(module, dump_id, number, "vectorised");
  mlir::PassManager lower(&bench.context());
  lower.addPass(createLowerToLlvmPass());
  KEEN_RETURN_IF_ERROR(bench.Run(lower, module));
  DumpStage(module, dump_id, number + 1, "llvm");
  return absl::OkStatus();
}

absl::Status RunPasses(const Program& program, const CompileOptions& options,
                       ExecutableBuilder& builder) {
  const auto bench = Workbench::Borrow();
  mlir::OwningOpRef<mlir::ModuleOp> module = ir::ToModule(program, bench->context(), NeedsNames());
  int number = 1;
  for (const ir::Stage& stage : ir::PlanStages()) {
    mlir::PassManager passes(&bench->context());
    // The tests verify after every pass; here it would double the time of a plan.
    passes.enableVerifier(false);
    stage.add_passes(passes);
    KEEN_RETURN_IF_ERROR(bench->Run(passes, *module));
    if (options.dump_id >= 0) DumpStage(*module, options.dump_id, number++, stage.result);
  }
  KEEN_RETURN_IF_ERROR(builder.Lower(*module->getOps<mlir::func::FuncOp>().begin(), options));
  return options.dump_id >= 0 ? DumpKernels(*bench, *module, options.dump_id, number)
                              : absl::OkStatus();
}

}  // namespace
}  // namespace codegen

absl::StatusOr<Executable> Compile(const Program& program, const CompileOptions& options) {
  const ScopedFloatMode float_mode(FloatMode::kStandard);
  codegen::ExecutableBuilder builder;
  KEEN_RETURN_IF_ERROR(codegen::RunPasses(program, options, builder));
  return std::move(builder).Finish(options.threads);
}

void ClearKernelCache() { codegen::ForgetKernels(); }

}  // namespace keen
