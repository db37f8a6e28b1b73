// Runs Keen's passes and pipelines on a file, like mlir-opt.
#include "dialects/keen/conversion/passes.h"
#include "dialects/keen/differentiation/passes.h"
#include "dialects/keen/sharding/passes.h"
#include "dialects/keen/transforms/passes.h"
#include "lib/compiler/cpu/passes.h"
#include "lib/support/status.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/ToolOutputFile.h"
#include "mlir/Support/FileUtilities.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "mlir/Transforms/Passes.h"
#include "tools/common/dialects.h"
#include "tools/common/files.h"

#ifdef KEEN_HAS_CUDA
#include "lib/compiler/gpu/passes.h"
#endif

namespace {

int Fail(const std::string& message) {
  llvm::errs() << "keen-opt: " << message << "\n";
  return EXIT_FAILURE;
}

}  // namespace

int main(int argc, char** argv) {
  const llvm::InitLLVM init(argc, argv);
  keen::ir::RegisterPasses();
  keen::ir::RegisterConversionPasses();
  keen::ir::RegisterDifferentiatePass();
  keen::ir::RegisterShardingPasses();
  keen::compiler::RegisterCpuPasses();
  mlir::registerCanonicalizerPass();
  mlir::registerCSEPass();
  mlir::registerInlinerPass();
  mlir::registerStripDebugInfoPass();
  mlir::registerSymbolDCEPass();

  mlir::DialectRegistry registry;
  keen::tools::RegisterAllDialects(registry);
#ifdef KEEN_HAS_CUDA
  keen::compiler::RegisterGpuPasses();
#endif

  const auto [input_path, output_path] =
      mlir::registerAndParseCLIOptions(argc, argv, "Keen's optimizer driver\n", registry);
  const auto config = mlir::MlirOptMainConfig::createFromCLOptions();

  const bool only_lists = config.shouldShowDialects() || config.shouldListPasses();
  auto input =
      only_lists ? llvm::MemoryBuffer::getMemBuffer("") : keen::tools::ReadIrFile(input_path);
  if (!input.ok()) return Fail(absl::StrCat(input_path, ": ", input.status().message()));
  std::string error;
  const std::unique_ptr<llvm::ToolOutputFile> output = mlir::openOutputFile(output_path, &error);
  if (!output) return Fail(error);
  if (mlir::failed(mlir::MlirOptMain(output->os(), *std::move(input), registry, config)))
    return EXIT_FAILURE;
  output->keep();
  return EXIT_SUCCESS;
}
