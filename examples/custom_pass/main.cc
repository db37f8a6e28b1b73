// A pass of one's own on the keen dialect: it writes x + x as x * 2. Reads IR from standard input.
#include "dialects/keen/ir/ops.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"

namespace {

namespace ir = keen::ir;

struct DoubleByMultiplying
    : mlir::PassWrapper<DoubleByMultiplying, mlir::OperationPass<mlir::ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(DoubleByMultiplying)

  void runOnOperation() override {
    getOperation().walk([](ir::AddOp add) {
      const mlir::Value x = add->getOperand(0);
      const auto type = mlir::cast<mlir::ShapedType>(x.getType());
      if (x != add->getOperand(1) || !type.getElementType().isF32()) return;
      mlir::OpBuilder builder(add);
      auto two =
          ir::ConstantOp::create(builder, add.getLoc(), mlir::DenseElementsAttr::get(type, 2.0F));
      add->replaceAllUsesWith(ir::MulOp::create(builder, add.getLoc(), x, two));
      add.erase();
    });
  }
};

}  // namespace

int main() {
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  context.loadDialect<ir::KeenDialect, mlir::func::FuncDialect>();
  auto module = mlir::parseSourceFile<mlir::ModuleOp>("-", &context);
  mlir::PassManager passes(&context);
  passes.addPass(std::make_unique<DoubleByMultiplying>());
  if (!module || mlir::failed(passes.run(*module))) return 1;
  module->print(llvm::outs());
}
