// A language server for .mlir files, like mlir-lsp-server but with Keen's dialect.
#include "mlir/Support/LLVM.h"
#include "mlir/Tools/mlir-lsp-server/MlirLspServerMain.h"
#include "tools/common/dialects.h"

int main(int argc, char** argv) {
  mlir::DialectRegistry registry;
  keen::tools::RegisterAllDialects(registry);
  return mlir::failed(mlir::MlirLspServerMain(argc, argv, registry)) ? EXIT_FAILURE : EXIT_SUCCESS;
}
