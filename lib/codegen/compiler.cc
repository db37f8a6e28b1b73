#include "lib/codegen/compiler.h"

#include "dialects/keen/ir/program_conversion.h"
#include "dialects/keen/transforms/passes.h"
#include "dialects/keen/transforms/plan_buffers.h"
#include "lib/base/float_mode.h"
#include "lib/base/lru_cache.h"
#include "lib/base/statistics.h"
#include "lib/base/status.h"
#include "lib/base/thread_pool.h"
#include "lib/codegen/cpu/passes.h"
#include "lib/codegen/dump.h"
#include "lib/codegen/jit/disk_cache.h"
#include "lib/codegen/jit/loader.h"
#include "lib/codegen/kernel/lower_fusion.h"
#include "lib/codegen/workbench.h"

namespace keen {
namespace codegen {
namespace {

// A loaded kernel takes two or three pages and as many memory mappings.
constexpr size_t kMaxCachedKernels = 4096;
// Each thread takes its tasks in about this many helpings, so that a late one can be helped.
constexpr int64_t kHelpingsPerThread = 8;

using KernelRef = std::shared_ptr<const LoadedKernel>;

LruCache<std::string, const LoadedKernel>& Kernels() {
  static auto* kernels = new LruCache<std::string, const LoadedKernel>(kMaxCachedKernels);
  return *kernels;
}

// Turns a function whose buffers are planned into launches.
class ExecutableBuilder {
 public:
  explicit ExecutableBuilder(Workbench& bench) : bench_(bench) {}

  absl::StatusOr<Executable> Build(mlir::func::FuncOp function) {
    AssignBuffers(function);
    for (const ir::FusionOp fusion : function.getOps<ir::FusionOp>())
      KEEN_RETURN_IF_ERROR(AddLaunch(fusion));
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

  absl::Status AddLaunch(ir::FusionOp fusion) {
    KEEN_ASSIGN_OR_RETURN(const Kernel kernel, LowerFusion(fusion));
    const Schedule schedule = ScheduleKernel(kernel, target_, thread_limit_);
    KEEN_ASSIGN_OR_RETURN(const KernelRef code, FindKernel(kernel, schedule));

    Launch& launch = executable_.launches.emplace_back(Launch{.function = code->function,
                                                              .code = code,
                                                              .tasks = schedule.tasks,
                                                              .is_copy = kernel.IsCopy()});
    for (const Kernel::Argument& argument : kernel.arguments) {
      const mlir::Value value = argument.is_result ? fusion.getResult(argument.position)
                                                   : fusion.getOperand(argument.position);
      launch.arguments.push_back({buffer_of_.lookup(value), argument.byte_offset});
    }
    launch.threads = static_cast<int>(
        std::min<int64_t>(UsefulThreads(schedule.nanoseconds, thread_limit_), schedule.tasks));
    launch.grain = std::max<int64_t>(1, schedule.tasks / (launch.threads * kHelpingsPerThread));
    executable_.threads = std::max(executable_.threads, launch.threads);
    executable_.scratch_bytes = std::max<size_t>(executable_.scratch_bytes, schedule.scratch_bytes);
    return absl::OkStatus();
  }

  absl::StatusOr<KernelRef> FindKernel(const Kernel& kernel, const Schedule& schedule) {
    const std::string key = absl::StrCat(ObjectCompiler::Describe(target_), "\n",
                                         schedule.ToString(), "\n", kernel.ToString());
    if (KernelRef cached = Kernels().Find(key)) {
      Count(KEEN_COUNTER_KERNEL_CACHE_HITS);
      return cached;
    }
    const DiskCache disk(options_.cache_dir, options_.cache_bytes);
    if (const std::optional<std::string> object = disk.Find(key)) {
      if (absl::StatusOr<KernelRef> loaded = LoadKernel(*object); loaded.ok()) {
        Count(KEEN_COUNTER_DISK_CACHE_HITS);
        return Kernels().Insert(key, *std::move(loaded), 1);
      }
    }
    KEEN_ASSIGN_OR_RETURN(const std::string object,
                          bench_.CompileKernel(kernel, schedule, target_));
    KEEN_ASSIGN_OR_RETURN(KernelRef loaded, LoadKernel(object));
    Count(KEEN_COUNTER_COMPILATIONS);
    disk.Insert(key, object);
    return Kernels().Insert(key, std::move(loaded), 1);
  }

  Workbench& bench_;
  const Options& options_ = CurrentOptions();
  const CpuTarget target_ = CpuTarget::For(options_.cpu);
  const int thread_limit_ = ThreadLimit();
  llvm::DenseMap<mlir::Value, int> buffer_of_;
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

}  // namespace
}  // namespace codegen

absl::StatusOr<Executable> Compile(const Program& program, int dump_id) {
  const ScopedFloatMode float_mode(FloatMode::kStandard);
  const auto bench = codegen::Workbench::Borrow();
  mlir::OwningOpRef<mlir::ModuleOp> module = ir::ToModule(program, bench->context());
  int number = 1;
  for (const ir::Stage& stage : ir::PlanStages()) {
    mlir::PassManager passes(&bench->context());
    // The tests verify after every pass; here it would double the time of a plan.
    passes.enableVerifier(false);
    stage.add_passes(passes);
    KEEN_RETURN_IF_ERROR(bench->Run(passes, *module));
    if (dump_id >= 0) codegen::DumpStage(*module, dump_id, number++, stage.result);
  }
  absl::StatusOr<Executable> executable =
      codegen::ExecutableBuilder(*bench).Build(*module->getOps<mlir::func::FuncOp>().begin());
  if (dump_id >= 0 && executable.ok())
    KEEN_RETURN_IF_ERROR(codegen::DumpKernels(*bench, *module, dump_id, number));
  return executable;
}

void ClearKernelCache() { codegen::Kernels().Clear(); }

}  // namespace keen
