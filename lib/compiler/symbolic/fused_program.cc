#include "lib/compiler/symbolic/fused_program.h"

#include "dialects/keen/ir/program_conversion.h"
#include "dialects/keen/transforms/inline.h"
#include "dialects/keen/transforms/plan_buffers.h"
#include "lib/compiler/dump.h"
#include "lib/compiler/resource_guard.h"
#include "lib/compiler/workbench.h"
#include "lib/support/float_mode.h"
#include "lib/support/options.h"
#include "lib/support/statistics.h"

namespace keen::compiler {
namespace {

// Reads a function whose buffers are planned.
class PlanReader {
 public:
  absl::StatusOr<FusedProgram> Read(mlir::func::FuncOp function) && {
    int count = 0;
    for (mlir::Operation& op : function.front()) {
      if (auto composite = mlir::dyn_cast<ir::CompositeOp>(op)) {
        fused_.composites.push_back(
            {count, static_cast<int>(llvm::range_size(composite.getOps<ir::FusionOp>()))});
        count += fused_.composites.back().count;
      }
      count += mlir::isa<ir::FusionOp>(op) ? 1 : 0;
    }
    ir::DissolveComposites(function.front());
    AssignBuffers(function);
    for (ir::FusionOp op : function.getOps<ir::FusionOp>()) {
      FusedProgram::Fusion& fusion = fused_.fusions.emplace_back();
      KEEN_ASSIGN_OR_RETURN(fusion.body, ir::ToProgram(op));
      for (const mlir::Value input : op.getInputs())
        fusion.inputs.push_back(buffer_of_.lookup(input));
      for (const mlir::Value result : op.getResults())
        fusion.results.push_back(buffer_of_.lookup(result));
    }
    return std::move(fused_);
  }

 private:
  int AddBuffer(mlir::Value value) {
    fused_.buffers.push_back(ir::TypeOf(value));
    return fused_.input_count + static_cast<int>(fused_.buffers.size()) - 1;
  }

  void AssignBuffers(mlir::func::FuncOp function) {
    for (const mlir::Value argument : function.getArguments())
      buffer_of_[argument] = fused_.input_count++;
    for (const auto [index, result] :
         llvm::enumerate(function.front().getTerminator()->getOperands())) {
      const auto donor = function.getResultAttrOfType<mlir::IntegerAttr>(index, ir::kDonorAttr);
      fused_.results.push_back({0, donor ? static_cast<int>(donor.getInt()) : -1,
                                function.getResultAttr(index, ir::kAppendsAttr) != nullptr});
      // What the result is an update of must be in its buffer already.
      const int buffer = AddBuffer(result);
      for (mlir::Value value = result; value; value = ir::InPlaceInput(value.getDefiningOp()))
        buffer_of_[value] = buffer;
    }
    for (mlir::Operation& op : function.front().without_terminator()) {
      for (const mlir::Value value : op.getResults()) {
        if (buffer_of_.contains(value)) continue;
        const mlir::Value updated = ir::InPlaceInput(&op);
        const int buffer = updated ? buffer_of_.lookup(updated) : AddBuffer(value);
        buffer_of_[value] = buffer;
      }
    }
  }

  llvm::DenseMap<mlir::Value, int> buffer_of_;
  FusedProgram fused_;
};

absl::StatusOr<FusedProgram> RunStages(const Program& program, llvm::ArrayRef<ir::Stage> stages,
                                       int dump_id) {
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
    DumpStage(*module, dump_id, number++, stage.result);
  }
  Count(KEEN_COUNTER_FUSIONS);
  return PlanReader().Read(ir::FirstFunctionOf(*module));
}

}  // namespace

absl::StatusOr<FusedProgram> Fuse(const Program& program, PlanTarget target, int dump_id) {
  const llvm::ArrayRef<ir::Stage> stages =
      target == PlanTarget::kCpu ? ir::PlanStages()
                                 : ir::GpuPlanStages(target == PlanTarget::kGpuWithBlas);
  return CompileGuarded<FusedProgram>(program.instructions.size(), 1,
                                      [&](int) { return RunStages(program, stages, dump_id); });
}

}  // namespace keen::compiler
