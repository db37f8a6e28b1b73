#include "lib/compiler/dump.h"

#include <unistd.h>

#include <atomic>
#include <fstream>

#include "absl/strings/str_cat.h"
#include "dialects/keen/ir/program_conversion.h"
#include "dialects/keen/ir/sharding.h"
#include "lib/compiler/compiler.h"
#include "lib/compiler/workbench.h"
#include "lib/support/options.h"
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

}  // namespace

void compiler::DumpText(llvm::StringRef text, int dump_id, llvm::StringRef ending) {
  const std::string& folder = CurrentOptions().dump_dir;
  if (folder.empty() || !MayGrowFileTo(text.size()) || llvm::sys::fs::create_directories(folder))
    return;
  // Not LLVM's file stream, which ends the process if a write has failed.
  std::ofstream file(absl::StrCat(folder, "/trace-", getpid(), "-",
                                  absl::Dec(dump_id, absl::kZeroPad4), ".", ending.str()));
  file << std::string_view(text);
}

void compiler::DumpStage(mlir::ModuleOp module, int dump_id, int number, llvm::StringRef stage) {
  std::string text;
  llvm::raw_string_ostream(text) << module << "\n";
  DumpText(text, dump_id, absl::StrCat(number, "-", stage.str(), ".mlir"));
}

std::string PrintProgram(const Program& program, const std::string& name) {
  const auto bench = compiler::Workbench::Borrow();
  const mlir::OwningOpRef<mlir::ModuleOp> module = ModuleOn(*bench, program);
  mlir::SymbolTable::setSymbolName(&module.get().front(), name);
  std::string text;
  llvm::raw_string_ostream(text) << *module << "\n";
  return text;
}

int DumpProgram(const Program& program) {
  if (CurrentOptions().dump_dir.empty()) return -1;
  const int id = next_dump_id++;
  const auto bench = compiler::Workbench::Borrow();
  compiler::DumpStage(*ModuleOn(*bench, program), id, 0, "traced");
  return id;
}

void DumpProgram(const Program& program, const Mesh& mesh, const std::vector<Sharding>& shardings) {
  if (CurrentOptions().dump_dir.empty()) return;
  const auto bench = compiler::Workbench::Borrow();
  mlir::OwningOpRef<mlir::ModuleOp> module = ModuleOn(*bench, program);
  ir::WriteShardings(*module->getOps<mlir::func::FuncOp>().begin(), mesh, shardings);
  compiler::DumpStage(*module, next_dump_id++, 0, "sharded");
}

}  // namespace keen
