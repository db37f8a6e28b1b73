#include "dialects/keen/conversion/passes.h"
#include "dialects/keen/conversion/scalar_lowering.h"
#include "dialects/keen/conversion/tensor_lowering.h"
#include "dialects/keen/ir/ops.h"
#include "dialects/keen/ir/sharding.h"
#include "dialects/keen/transforms/inline.h"
#include "dialects/keen/transforms/passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/Transforms/FuncConversions.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Transforms/DialectConversion.h"

namespace keen::ir {

#define GEN_PASS_DECL
#include "dialects/keen/conversion/passes.h.inc"
#define GEN_PASS_DEF_TOLINALGPASS
#include "dialects/keen/conversion/passes.h.inc"

namespace {

#define GEN_PASS_REGISTRATION
#include "dialects/keen/conversion/passes.h.inc"

using mlir::func::FuncOp;

mlir::Type ToSignless(mlir::Type type) {
  const std::optional<TensorType> tensor = ToTensorType(type);
  if (!tensor) return type;
  return mlir::cast<mlir::RankedTensorType>(type).clone(
      SignlessType(tensor->dtype, type.getContext()));
}

struct ConvertPrimitive : mlir::OpInterfaceConversionPattern<PrimitiveOp> {
  ConvertPrimitive(const mlir::TypeConverter& types, mlir::ModuleOp module)
      : OpInterfaceConversionPattern(types, module.getContext()), module_(module) {}

  mlir::LogicalResult matchAndRewrite(PrimitiveOp op, llvm::ArrayRef<mlir::Value> operands,
                                      mlir::ConversionPatternRewriter& rewriter) const override {
    if (op.isDense()) {
      const auto type = mlir::cast<mlir::ShapedType>(ToSignless(op->getResult(0).getType()));
      auto elements = mlir::cast<mlir::DenseElementsAttr>(mlir::cast<ConstantOp>(*op).getValue());
      rewriter.replaceOpWithNewOp<mlir::arith::ConstantOp>(op,
                                                           elements.bitcast(type.getElementType()));
      return mlir::success();
    }
    // Only the ops of the module's own functions have been checked and simplified.
    const auto function = op->getParentOfType<FuncOp>();
    if (!function || function->getParentOp() != module_) return mlir::failure();
    rewriter.replaceOp(op, LowerToLinalg(rewriter, op, operands));
    return mlir::success();
  }

 private:
  const mlir::Operation* module_;
};

// Other tools could not parse some of them.
mlir::DictionaryAttr WithoutKeenAttributes(mlir::DictionaryAttr attributes) {
  const auto is_foreign = [](mlir::NamedAttribute attribute) {
    return !attribute.getName().strref().starts_with("keen.");
  };
  return mlir::DictionaryAttr::get(attributes.getContext(),
                                   llvm::filter_to_vector(attributes, is_foreign));
}

mlir::LogicalResult Prepare(FuncOp function) {
  if (function->hasAttr(kPartitionedAttr))
    return function.emitOpError("is partitioned; expected a function for one device");
  for (mlir::Block& block : function) DissolveFusions(block);
  const auto refuse_collective = [](PrimitiveOp op) -> mlir::WalkResult {
    if (keen::FamilyOf(op.getOpcode()) != Family::kCollective || op.getOpcode() == Opcode::kShard)
      return mlir::WalkResult::advance();
    return op.emitOpError("cannot run on one device");
  };
  if (function.walk(refuse_collective).wasInterrupted()) return mlir::failure();
  function.walk([](mlir::Operation* op) {
    op->setDiscardableAttrs(WithoutKeenAttributes(op->getRawDictionaryAttrs()));
  });
  llvm::SmallVector<mlir::DictionaryAttr> arguments;
  llvm::SmallVector<mlir::DictionaryAttr> results;
  function.getAllArgAttrs(arguments);
  function.getAllResultAttrs(results);
  function.setAllArgAttrs(llvm::map_to_vector(arguments, WithoutKeenAttributes));
  function.setAllResultAttrs(llvm::map_to_vector(results, WithoutKeenAttributes));
  return mlir::success();
}

struct ToLinalgPass : impl::ToLinalgPassBase<ToLinalgPass> {
  void runOnOperation() override {
    if (mlir::failed(Simplify()) || mlir::failed(Convert())) signalPassFailure();
  }

  mlir::LogicalResult Simplify() {
    mlir::ModuleOp module = getOperation();
    mlir::OpPassManager inlining(module.getOperationName());
    inlining.addPass(createInlinePass());
    if (mlir::failed(runPipeline(inlining, module))) return mlir::failure();
    for (const FuncOp function : module.getOps<FuncOp>()) {
      if (mlir::failed(Prepare(function))) return mlir::failure();
    }
    mlir::OpPassManager simplification(module.getOperationName());
    simplification.addNestedPass<FuncOp>(createSimplifyPass());
    return runPipeline(simplification, module);
  }

  mlir::LogicalResult Convert() {
    mlir::TypeConverter types;
    types.addConversion(ToSignless);
    mlir::ConversionTarget target(getContext());
    target.addIllegalDialect<KeenDialect>();
    target.addDynamicallyLegalOp<FuncOp>(
        [&](FuncOp function) { return types.isSignatureLegal(function.getFunctionType()); });
    target.markUnknownOpDynamicallyLegal([&](mlir::Operation* op) { return types.isLegal(op); });

    mlir::RewritePatternSet patterns(&getContext());
    patterns.add<ConvertPrimitive>(types, getOperation());
    mlir::populateFunctionOpInterfaceTypeConversionPattern<FuncOp>(patterns, types);
    mlir::populateCallOpTypeConversionPattern(patterns, types);
    mlir::populateReturnOpTypeConversionPattern(patterns, types);
    return mlir::applyFullConversion(getOperation(), target, std::move(patterns));
  }
};

}  // namespace

void RegisterConversionPasses() { registerConversionPasses(); }

void RegisterUpstreamDialects(mlir::DialectRegistry& registry) {
  ToLinalgPass().getDependentDialects(registry);
}

}  // namespace keen::ir
