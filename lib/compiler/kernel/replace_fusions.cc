#include "lib/compiler/kernel/replace_fusions.h"

#include "dialects/keen/ir/program_conversion.h"
#include "dialects/keen/transforms/inline.h"
#include "lib/compiler/kernel/lower_fusion.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace keen::compiler {
namespace {

mlir::LogicalResult Replace(mlir::func::FuncOp function, KernelEmitter emit) {
  for (mlir::Block& block : function) ir::DissolveComposites(block);
  if (!llvm::all_of(function.getOps<ir::PrimitiveOp>(),
                    [](ir::PrimitiveOp op) { return op.getOpcode() == Opcode::kEmpty; })) {
    return function.emitOpError("has no kernels before keen-fuse has run");
  }
  int count = 0;
  for (ir::FusionOp fusion : function.getOps<ir::FusionOp>()) {
    const absl::StatusOr<Program> body = ir::ToProgram(fusion);
    const absl::StatusOr<Kernel> kernel = body.ok() ? LowerFusion(*body) : body.status();
    const absl::StatusOr<EmittedKernel> emitted =
        kernel.ok() ? emit(*kernel, KernelName(function.getName(), count++), function)
                    : kernel.status();
    if (!emitted.ok()) return fusion.emitOpError(std::string(emitted.status().message()));
    Label(*emitted, GenericKernel::Exact(*kernel));
  }
  if (count != 0 || !function.getOps<ir::EmptyOp>().empty()) function.erase();
  return mlir::success();
}

}  // namespace

std::string KernelName(llvm::StringRef function, int number) {
  return absl::StrCat(function.str(), "_kernel", number);
}

void Label(const EmittedKernel& emitted, const GenericKernel& generic) {
  mlir::Builder builder(emitted.function->getContext());
  llvm::SmallVector<llvm::StringRef> lines;
  llvm::StringRef(generic.form->text).split(lines, '\n', /*MaxSplit=*/-1, /*KeepEmpty=*/false);
  emitted.function->setAttr("keen.kernel", builder.getStrArrayAttr(lines));
  emitted.function->setAttr("keen.schedule", builder.getStringAttr(emitted.schedule));
  if (!generic.parameters.empty())
    emitted.function->setAttr("keen.parameters", builder.getDenseI64ArrayAttr(generic.parameters));
}

mlir::LogicalResult ReplaceFusions(mlir::ModuleOp module, KernelEmitter emit) {
  for (const mlir::func::FuncOp function : llvm::to_vector(module.getOps<mlir::func::FuncOp>())) {
    if (mlir::failed(Replace(function, emit))) return mlir::failure();
  }
  return mlir::success();
}

}  // namespace keen::compiler
