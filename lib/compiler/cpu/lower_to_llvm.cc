#include "lib/compiler/cpu/object_compiler.h"
#include "lib/compiler/cpu/passes.h"
#include "lib/compiler/vector/lowering.h"
#include "lib/compiler/vector/simd.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Transforms/DialectConversion.h"

namespace keen::compiler {

#define GEN_PASS_DEF_LOWERTOLLVMPASS
#include "lib/compiler/cpu/passes.h.inc"

namespace {

// One conversion in place of MLIR's six passes, with its patterns built once: for a small kernel,
// building them takes longer than applying them.
struct LowerToLlvmPass : impl::LowerToLlvmPassBase<LowerToLlvmPass> {
  void getDependentDialects(mlir::DialectRegistry& registry) const override {
    registry.insert<mlir::cf::ControlFlowDialect>();
    Simd::RegisterDialects(registry);
    ObjectCompiler::RegisterTranslations(registry);
  }

  mlir::LogicalResult initialize(mlir::MLIRContext* context) override {
    converter = std::make_shared<mlir::LLVMTypeConverter>(context);
    mlir::RewritePatternSet set(context);
    AddPatternsToLlvm(*converter, set);
    patterns = std::move(set);
    return mlir::success();
  }

  void runOnOperation() override {
    mlir::LLVMConversionTarget target(getContext());
    target.addLegalOp<mlir::ModuleOp>();
    const mlir::ConversionConfig config{.allowPatternRollback = false,
                                        .foldingMode = mlir::DialectConversionFoldingMode::Never};
    if (mlir::failed(mlir::applyFullConversion(getOperation(), target, patterns, config)))
      signalPassFailure();
  }

  std::shared_ptr<mlir::LLVMTypeConverter> converter;
  mlir::FrozenRewritePatternSet patterns;
};

}  // namespace
}  // namespace keen::compiler
