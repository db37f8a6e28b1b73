#include "lib/compiler/partition.h"

#include "dialects/keen/ir/program_conversion.h"
#include "dialects/keen/ir/sharding.h"
#include "dialects/keen/sharding/passes.h"
#include "lib/compiler/compiler.h"
#include "lib/compiler/dump.h"
#include "lib/compiler/resource_guard.h"
#include "lib/compiler/workbench.h"
#include "lib/support/profile.h"

namespace keen {
namespace compiler {
namespace {

using Shardings = absl::Span<const std::optional<Sharding>>;

void Annotate(mlir::func::FuncOp function, const Program& program, const Mesh& mesh,
              Shardings given) {
  function->setDiscardableAttr(ir::kMeshAttr, ir::ToAttr(mesh, function.getContext()));
  ir::ShardingWriter writer(mesh, function.getContext());
  llvm::SmallVector<mlir::DictionaryAttr> arguments(program.inputs.size());
  auto op = function.front().begin();
  for (const auto [value, sharding] : llvm::enumerate(given)) {
    const int rank = program.TypeOf(value).rank();
    if (program.IsInput(value)) {
      if (sharding) arguments[value] = writer.With(nullptr, *sharding, rank);
    } else {
      if (sharding) writer.Set(&*op, *sharding, rank);
      ++op;
    }
  }
  function.setAllArgAttrs(arguments);
}

absl::StatusOr<PartitionedProgram> RunSpmd(const Program& program, const Mesh& mesh,
                                           Shardings given) {
  ProfileSpan span("partition", "partition");
  const auto bench = Workbench::Borrow();
  const mlir::OwningOpRef<mlir::ModuleOp> module = ir::ToModule(program, bench->context());
  const mlir::func::FuncOp function = ir::FirstFunctionOf(*module);
  Annotate(function, program, mesh, given);
  if (CurrentOptions().verify) KEEN_RETURN_IF_ERROR(bench->Verify(*module));
  const int dump_id = NewDumpId();
  DumpStage(*module, dump_id, 0, "sharded");

  mlir::PassManager& passes = bench->Pipeline(ir::AddSpmdPasses);
  passes.enableVerifier(CurrentOptions().verify);
  KEEN_RETURN_IF_ERROR(bench->Run(passes, *module));
  DumpStage(*module, dump_id, 1, "partitioned");
  if (span && !bench->diagnostics().empty()) span.Add("remarks", bench->diagnostics());
  return ir::ToPartitionedProgram(function);
}

}  // namespace
}  // namespace compiler

absl::StatusOr<PartitionedProgram> Partition(const Program& program, const Mesh& mesh,
                                             absl::Span<const std::optional<Sharding>> given) {
  return compiler::CompileGuarded<PartitionedProgram>(
      program.instructions.size(), 1, [&](int) { return compiler::RunSpmd(program, mesh, given); });
}

}  // namespace keen
