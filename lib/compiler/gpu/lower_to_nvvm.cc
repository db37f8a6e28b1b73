#include "lib/compiler/gpu/passes.h"
#include "lib/compiler/vector/lowering.h"
#include "mlir/Conversion/GPUToNVVM/GPUToNVVMPass.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Transforms/DialectConversion.h"

namespace keen::compiler {

#define GEN_PASS_DEF_LOWERTONVVMPASS
#include "lib/compiler/gpu/passes.h.inc"

namespace {

// Ops are named by strings here, since the headers of their dialects take long to compile.
constexpr llvm::StringLiteral kGpuModule = "gpu.module";

// The GPU has no exact instruction for these. Everything else would only be slower to compile as a
// call of libdevice.
bool NeedsLibdevice(llvm::StringRef op) {
  return llvm::is_contained({"math.sin", "math.cos", "math.powf", "arith.remf"}, op);
}

struct LowerToNvvmPass : impl::LowerToNvvmPassBase<LowerToNvvmPass> {
  void getDependentDialects(mlir::DialectRegistry& registry) const override {
    RegisterGpuDialects(registry);
  }

  mlir::LogicalResult initialize(mlir::MLIRContext* context) override {
    converter = std::make_shared<mlir::LLVMTypeConverter>(context);
    mlir::configureGpuToNVVMTypeConverter(*converter);
    mlir::RewritePatternSet set(context);
    mlir::populateGpuToNVVMConversionPatterns(*converter, set, /*benefit=*/2);
    llvm::erase_if(set.getNativePatterns(), [](const auto& pattern) {
      const std::optional<mlir::OperationName> root = pattern->getRootKind();
      return !root ||
             (root->getDialectNamespace() != "gpu" && !NeedsLibdevice(root->getStringRef()));
    });
    AddPatternsToLlvm(*converter, set);
    patterns = std::move(set);
    return mlir::success();
  }

  void runOnOperation() override {
    mlir::LLVMConversionTarget target(getContext());
    target.addLegalDialect("nvvm");
    target.addLegalOp<mlir::ModuleOp>();
    target.addLegalOp(mlir::OperationName(kGpuModule, &getContext()));
    if (mlir::failed(mlir::applyFullConversion(getOperation(), target, patterns)))
      return signalPassFailure();
    mlir::Block& body = *getOperation().getBody();
    for (mlir::Operation& op : llvm::make_early_inc_range(body)) {
      if (op.getName().getStringRef() != kGpuModule) continue;
      body.getOperations().splice(op.getIterator(), op.getRegion(0).front().getOperations());
      op.erase();
    }
  }

  std::shared_ptr<mlir::LLVMTypeConverter> converter;
  mlir::FrozenRewritePatternSet patterns;
};

}  // namespace
}  // namespace keen::compiler
