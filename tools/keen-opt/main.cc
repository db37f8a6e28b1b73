// Runs Keen's passes and pipelines on a file, like mlir-opt.
#include "dialects/keen/transforms/passes.h"
#include "lib/codegen/cpu/passes.h"
#include "lib/codegen/cpu/simd.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "mlir/Transforms/Passes.h"

int main(int argc, char** argv) {
  keen::ir::RegisterPasses();
  keen::codegen::RegisterCpuPasses();
  mlir::registerCanonicalizerPass();
  mlir::registerCSEPass();

  mlir::DialectRegistry registry;
  registry.insert<keen::ir::KeenDialect>();
  keen::codegen::Simd::RegisterDialects(registry);
  return mlir::asMainReturnCode(
      mlir::MlirOptMain(argc, argv, "Keen's optimizer driver\n", registry));
}
