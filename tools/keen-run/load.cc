#include "tools/keen-run/load.h"

#include "absl/strings/str_join.h"
#include "dialects/keen/ir/ops.h"
#include "dialects/keen/ir/program_conversion.h"
#include "dialects/keen/ir/sharding.h"
#include "dialects/keen/transforms/inline.h"
#include "lib/support/status.h"
#include "llvm/Support/SourceMgr.h"
#include "mlir/Parser/Parser.h"
#include "tools/common/dialects.h"
#include "tools/common/files.h"

namespace keen::tools {
namespace {

using mlir::func::FuncOp;

absl::StatusOr<FuncOp> FindFunction(mlir::ModuleOp module, llvm::StringRef name) {
  name.consume_front("@");
  const auto functions = llvm::filter_to_vector(
      module.getOps<FuncOp>(), [](FuncOp function) { return !function.isDeclaration(); });
  if (functions.empty()) return InvalidArgument("has no func.func with a body");
  if (name.empty()) {
    llvm::DenseSet<llvm::StringRef> called;
    module.walk([&](mlir::func::CallOp call) { called.insert(call.getCallee()); });
    const auto entries = llvm::filter_to_vector(
        functions, [&](FuncOp function) { return !called.contains(function.getName()); });
    if (entries.size() == 1 || functions.size() == 1)
      return entries.empty() ? functions[0] : entries[0];
  }
  std::vector<std::string> names;
  for (FuncOp function : functions) {
    if (function.getName() == name) return function;
    names.push_back(function.getName().str());
  }
  return InvalidArgument(name.empty() ? "has several functions" : "has no function @", name.str(),
                         "; expected --function with one of ", absl::StrJoin(names, ", "));
}

absl::StatusOr<LoadedFunction> Convert(FuncOp function) {
  LoadedFunction loaded;
  if (function->hasAttr(ir::kPartitionedAttr)) {
    KEEN_ASSIGN_OR_RETURN(loaded.program, ir::ToPartitionedProgram(function));
    for (const ShardedType& input : std::get<PartitionedProgram>(loaded.program).inputs)
      loaded.arguments.push_back(input.whole);
  } else {
    KEEN_ASSIGN_OR_RETURN(loaded.program, ir::ToProgram(function));
    loaded.arguments = std::get<Program>(loaded.program).inputs;
  }
  loaded.arguments.resize(function.getNumArguments());
  for (mlir::Operation* op : ir::DenseConstantsOf(function)) {
    const mlir::Attribute elements = mlir::cast<ir::ConstantOp>(op).getValue();
    KEEN_ASSIGN_OR_RETURN(loaded.constants.emplace_back(),
                          ir::ToHostTensor(mlir::cast<mlir::DenseElementsAttr>(elements)));
  }
  return loaded;
}

}  // namespace

absl::StatusOr<LoadedFunction> LoadFunction(const std::string& path, const std::string& function) {
  KEEN_ASSIGN_OR_RETURN(FileContents text, ReadIrFile(path));
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(std::move(text), llvm::SMLoc());

  // With the back ends' dialects, a dump of a later stage parses, and gets a plainer refusal.
  mlir::DialectRegistry registry;
  RegisterAllDialects(registry);
  mlir::MLIRContext context(registry, mlir::MLIRContext::Threading::DISABLED);
  context.printOpOnDiagnostic(false);
  const mlir::SourceMgrDiagnosticHandler diagnostics(sources, &context);
  const auto module = mlir::parseSourceFile<mlir::ModuleOp>(sources, &context);
  if (!module) return InvalidArgument("is not valid IR");

  KEEN_ASSIGN_OR_RETURN(FuncOp found, FindFunction(*module, function));
  if (mlir::failed(ir::InlineCalls(*module)))
    return InvalidArgument("has calls that cannot be inlined");
  absl::StatusOr<LoadedFunction> loaded = Convert(found);
  KEEN_RETURN_IF_ERROR(WithContext("@" + found.getName().str(), loaded.status()));
  return loaded;
}

}  // namespace keen::tools
