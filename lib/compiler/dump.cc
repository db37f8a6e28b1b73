#include "lib/compiler/dump.h"

#include <unistd.h>

#include <atomic>
#include <fstream>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "dialects/keen/ir/program_conversion.h"
#include "lib/compiler/compiler.h"
#include "lib/compiler/workbench.h"
#include "lib/support/options.h"
#include "lib/support/status.h"
#include "lib/support/system_limits.h"
#include "llvm/Support/FileSystem.h"

namespace keen {
namespace {

constinit std::atomic<int> next_dump_id = 0;

mlir::OwningOpRef<mlir::ModuleOp> ModuleOn(compiler::Workbench& bench, const Program& program) {
  mlir::OwningOpRef<mlir::ModuleOp> module = ir::ToModule(program, bench.context());
  bench.CountWork(*module);
  return module;
}

// With each location that is known beside its op.
std::string TextOf(mlir::ModuleOp module) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  module.print(stream, mlir::OpPrintingFlags().enableDebugInfo().useLocalScope());
  return absl::StrReplaceAll(text, {{" loc(unknown)", ""}}) + "\n";
}

}  // namespace

int compiler::NewDumpId() { return CurrentOptions().dump_dir.empty() ? -1 : next_dump_id++; }

void compiler::DumpText(llvm::StringRef text, int dump_id, llvm::StringRef ending) {
  const std::string& folder = CurrentOptions().dump_dir;
  if (dump_id < 0 || folder.empty() || !MayGrowFileTo(text.size()) ||
      llvm::sys::fs::create_directories(folder))
    return;
  // Not LLVM's file stream, which ends the process if a write has failed.
  std::ofstream file(absl::StrCat(folder, "/trace-", getpid(), "-",
                                  absl::Dec(dump_id, absl::kZeroPad4), ".", ending.str()));
  file << std::string_view(text);
}

void compiler::DumpStage(mlir::ModuleOp module, int dump_id, int number, llvm::StringRef stage) {
  if (dump_id >= 0)
    DumpText(TextOf(module), dump_id, absl::StrCat(number, "-", stage.str(), ".mlir"));
}

absl::Status compiler::DumpKernels(int dump_id, llvm::StringRef stage,
                                   llvm::function_ref<void(mlir::ModuleOp)> emit,
                                   const ir::Stage& lowered) {
  if (dump_id < 0) return absl::OkStatus();
  const auto bench = Workbench::Borrow();
  mlir::PassManager& lowering = bench->Pipeline(lowered.add_passes);
  const mlir::OwningOpRef<mlir::ModuleOp> module =
      mlir::ModuleOp::create(mlir::UnknownLoc::get(&bench->context()));
  emit(*module);
  const int number = static_cast<int>(ir::PlanStages().size()) + 1;
  DumpStage(*module, dump_id, number, stage);
  KEEN_RETURN_IF_ERROR(bench->Run(lowering, *module));
  DumpStage(*module, dump_id, number + 1, lowered.result);
  return absl::OkStatus();
}

std::string PrintProgram(const Program& program, const std::string& name) {
  const auto bench = compiler::Workbench::Borrow();
  const mlir::OwningOpRef<mlir::ModuleOp> module = ModuleOn(*bench, program);
  ir::FirstFunctionOf(*module).setName(name);
  return TextOf(*module);
}

int DumpProgram(const Program& program) {
  const int id = compiler::NewDumpId();
  if (id < 0) return id;
  const auto bench = compiler::Workbench::Borrow();
  compiler::DumpStage(*ModuleOn(*bench, program), id, 0, "traced");
  return id;
}

}  // namespace keen
