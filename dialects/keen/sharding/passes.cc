#include "dialects/keen/sharding/passes.h"

#include "dialects/keen/ir/ops.h"
#include "dialects/keen/ir/primitive.h"
#include "dialects/keen/ir/program_conversion.h"
#include "dialects/keen/ir/sharding.h"
#include "lib/ir/sharding/passes.h"
#include "lib/support/status.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"

namespace keen::ir {

#define GEN_PASS_DECL
#include "dialects/keen/sharding/passes.h.inc"
#define GEN_PASS_DEF_OPTIMIZECOLLECTIVESPASS
#define GEN_PASS_DEF_PARTITIONPASS
#define GEN_PASS_DEF_PROPAGATESHARDINGSPASS
#include "dialects/keen/sharding/passes.h.inc"

namespace {

#define GEN_PASS_REGISTRATION
#include "dialects/keen/sharding/passes.h.inc"

using mlir::func::FuncOp;

// Calls `step` with the mesh and the program of a function that has a mesh, and is partitioned or
// not as `wants_partitioned` says. Others are left alone.
mlir::LogicalResult WithProgram(FuncOp function, bool wants_partitioned,
                                llvm::function_ref<void(const Mesh&, const Program&)> step) {
  const std::optional<Mesh> mesh = MeshOf(function);
  if (!mesh || function.isDeclaration() || function->hasAttr(kPartitionedAttr) != wants_partitioned)
    return mlir::success();
  const absl::StatusOr<Program> program = ToProgram(function);
  if (!program.ok())
    return function.emitOpError("cannot be sharded: ") << std::string(program.status().message());
  for (mlir::Operation& op : function.front().without_terminator()) {
    auto primitive = mlir::dyn_cast<PrimitiveOp>(op);
    if (!primitive) return op.emitOpError("cannot be sharded: partition before fusing");
    if (keen::FamilyOf(primitive.getOpcode()) == Family::kCollective &&
        mlir::isa<ShardOp>(op) == wants_partitioned)
      return op.emitOpError(wants_partitioned ? "has no place in" : "belongs in")
             << " a partitioned function";
  }
  step(*mesh, *program);
  return mlir::success();
}

void ReplaceBody(FuncOp function, const Program& program) {
  mlir::OwningOpRef<mlir::ModuleOp> module = ToModule(program, *function.getContext());
  FuncOp replacement = *module->getOps<FuncOp>().begin();
  function.setFunctionType(replacement.getFunctionType());
  function.getBody().takeBody(replacement.getBody());
}

struct PropagateShardingsPass : impl::PropagateShardingsPassBase<PropagateShardingsPass> {
  void runOnOperation() override {
    const FuncOp function = getOperation();
    const auto propagate = [&](const Mesh& mesh, const Program& program) {
      WriteShardings(function, mesh,
                     sharding::Propagate(mesh, program, ReadShardings(function, mesh)));
    };
    if (mlir::failed(WithProgram(function, /*wants_partitioned=*/false, propagate)))
      signalPassFailure();
  }
};

void Partition(FuncOp function, const Mesh& mesh, const Program& program) {
  std::vector<Sharding> shardings;
  for (const auto [value, given] : llvm::enumerate(ReadShardings(function, mesh))) {
    const bool is_shard =
        !program.IsInput(value) && program.DefinitionOf(value).opcode == Opcode::kShard;
    shardings.push_back(is_shard ? program.DefinitionOf(value).axes
                                 : given.value_or(mesh.Replicated()));
  }
  std::vector<sharding::Remark> remarks;
  const Program local = sharding::Partition(mesh, program, shardings, remarks);
  const auto ops = llvm::to_vector(llvm::make_pointer_range(function.front()));
  for (const auto& [value, text] : remarks)
    mlir::emitRemark(ops[value - program.inputs.size()]->getLoc(), text);
  ReplaceBody(function, local);
  for (const auto [index, result] : llvm::enumerate(program.results)) {
    function.setResultAttr(
        index, kShardingAttr,
        ToAttr(mesh, shardings[result], program.TypeOf(result).rank(), function.getContext()));
  }
  function->setAttr(kPartitionedAttr, mlir::UnitAttr::get(function.getContext()));
}

struct PartitionPass : impl::PartitionPassBase<PartitionPass> {
  void runOnOperation() override {
    const auto partition = [&](const Mesh& mesh, const Program& program) {
      Partition(getOperation(), mesh, program);
    };
    if (mlir::failed(WithProgram(getOperation(), /*wants_partitioned=*/false, partition)))
      signalPassFailure();
  }
};

struct OptimizeCollectivesPass : impl::OptimizeCollectivesPassBase<OptimizeCollectivesPass> {
  using OptimizeCollectivesPassBase::OptimizeCollectivesPassBase;

  void runOnOperation() override {
    const auto optimize = [&](const Mesh& /*mesh*/, const Program& program) {
      ReplaceBody(getOperation(), sharding::OptimizeCollectives(program, max_combined_bytes));
    };
    if (mlir::failed(WithProgram(getOperation(), /*wants_partitioned=*/true, optimize)))
      signalPassFailure();
  }
};

}  // namespace

void RegisterShardingPasses() {
  registerShardingPasses();
  mlir::PassPipelineRegistration<>("keen-spmd",
                                   "Propagate shardings, partition, and optimise the collectives",
                                   [](mlir::OpPassManager& passes) {
                                     passes.addNestedPass<FuncOp>(createPropagateShardingsPass());
                                     passes.addNestedPass<FuncOp>(createPartitionPass());
                                     passes.addNestedPass<FuncOp>(createOptimizeCollectivesPass());
                                   });
}

}  // namespace keen::ir
