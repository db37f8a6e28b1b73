#include "tools/keen-run/load.h"

#include "absl/strings/str_join.h"
#include "dialects/keen/ir/dialect.h"
#include "dialects/keen/ir/program_conversion.h"
#include "lib/compiler/vector/simd.h"
#include "lib/support/status.h"
#include "llvm/Support/SourceMgr.h"
#include "mlir/Parser/Parser.h"
#include "tools/common/files.h"

namespace keen::tools {
namespace {

using mlir::func::FuncOp;

absl::StatusOr<FuncOp> FindFunction(mlir::ModuleOp module, llvm::StringRef name) {
  name.consume_front("@");
  const auto functions = llvm::filter_to_vector(
      module.getOps<FuncOp>(), [](FuncOp function) { return !function.isDeclaration(); });
  if (functions.empty()) return InvalidArgument("has no func.func with a body");
  if (name.empty() && functions.size() == 1) return functions[0];
  std::vector<std::string> names;
  for (FuncOp function : functions) {
    if (function.getName() == name) return function;
    names.push_back(function.getName().str());
  }
  return InvalidArgument(name.empty() ? "has several functions" : "has no function @", name.str(),
                         "; expected --function with one of ", absl::StrJoin(names, ", "));
}

}  // namespace

absl::StatusOr<Program> LoadProgram(const std::string& path, const std::string& function) {
  KEEN_ASSIGN_OR_RETURN(FileContents text, ReadIrFile(path));
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(std::move(text), llvm::SMLoc());

  // With the back end's dialects, a dump of a later stage parses, and gets a plainer refusal.
  mlir::DialectRegistry registry;
  registry.insert<ir::KeenDialect>();
  compiler::Simd::RegisterDialects(registry);
  mlir::MLIRContext context(registry, mlir::MLIRContext::Threading::DISABLED);
  context.printOpOnDiagnostic(false);
  const mlir::SourceMgrDiagnosticHandler diagnostics(sources, &context);
  const auto module = mlir::parseSourceFile<mlir::ModuleOp>(sources, &context);
  if (!module) return InvalidArgument("is not valid IR");

  KEEN_ASSIGN_OR_RETURN(FuncOp found, FindFunction(*module, function));
  absl::StatusOr<Program> program = ir::ToProgram(found);
  KEEN_RETURN_IF_ERROR(WithContext("@" + found.getName().str(), program.status()));
  return program;
}

}  // namespace keen::tools
