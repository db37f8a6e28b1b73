#include "lib/compiler/planned_program.h"

#include "dialects/keen/ir/program_conversion.h"
#include "dialects/keen/transforms/plan_buffers.h"
#include "lib/compiler/dump.h"
#include "lib/compiler/kernel/kernel_profile.h"
#include "lib/compiler/kernel/lower_fusion.h"
#include "lib/compiler/workbench.h"
#include "lib/support/float_mode.h"
#include "lib/support/profile.h"
#include "lib/support/status.h"

namespace keen::compiler {
namespace {

// Reads a function whose buffers are planned.
class PlanReader {
 public:
  absl::StatusOr<PlannedProgram> Read(mlir::func::FuncOp function,
                                      const CompileOptions& options) && {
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
      GenericKernel code = generic.empty() ? GenericKernel{kernels[i]} : std::move(generic[i]);
      AddLaunch(fusions[i], {std::move(kernels[i]), std::move(code)});
    }
    return std::move(plan_);
  }

 private:
  void AssignBuffers(mlir::func::FuncOp function) {
    int count = 0;
    for (const mlir::Value argument : function.getArguments()) buffer_of_[argument] = count++;
    for (const auto [index, result] :
         llvm::enumerate(function.front().getTerminator()->getOperands())) {
      const auto donor = function.getResultAttrOfType<mlir::IntegerAttr>(index, ir::kDonorAttr);
      plan_.results.push_back(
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
          plan_.temporaries.push_back({static_cast<size_t>(offset), ir::TypeOf(value).byte_size()});
          buffer_of_[value] = count++;
        } else if (!buffer_of_.contains(value)) {
          const int updated = buffer_of_.lookup(ir::InPlaceInput(&op));
          buffer_of_[value] = updated;
        }
      }
    }
    plan_.arena_bytes = function->getAttrOfType<mlir::IntegerAttr>(ir::kArenaBytesAttr).getInt();
  }

  void AddLaunch(ir::FusionOp fusion, PlannedLaunch launch) {
    for (const Kernel::Argument& argument : launch.kernel.arguments) {
      const mlir::Value value = argument.is_result ? fusion.getResult(argument.position)
                                                   : fusion.getOperand(argument.position);
      launch.arguments.push_back({buffer_of_.lookup(value), argument.byte_offset});
    }
    if (IsProfiling() || CurrentOptions().perf_map)
      launch.profile = std::make_unique<LaunchProfile>(ProfileOf(fusion, launch.kernel));
    plan_.launches.push_back(std::move(launch));
  }

  llvm::DenseMap<mlir::Value, int> buffer_of_;
  PlannedProgram plan_;
};

}  // namespace

absl::StatusOr<PlannedProgram> PlanProgram(const Program& program, const CompileOptions& options,
                                           llvm::ArrayRef<ir::Stage> stages) {
  const ScopedFloatMode float_mode(FloatMode::kStandard);
  const auto bench = Workbench::Borrow();
  mlir::OwningOpRef<mlir::ModuleOp> module = ir::ToModule(program, bench->context());
  if (CurrentOptions().verify) KEEN_RETURN_IF_ERROR(bench->Verify(*module));
  int number = 1;
  for (const ir::Stage& stage : stages) {
    mlir::PassManager passes(&bench->context());
    // It doubles the time of a plan.
    passes.enableVerifier(CurrentOptions().verify);
    stage.add_passes(passes);
    KEEN_RETURN_IF_ERROR(bench->Run(passes, *module));
    DumpStage(*module, options.dump_id, number++, stage.result);
  }
  return PlanReader().Read(ir::FirstFunctionOf(*module), options);
}

}  // namespace keen::compiler
