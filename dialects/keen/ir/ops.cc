#include "dialects/keen/ir/ops.h"

#include "dialects/keen/ir/fold.h"
#include "dialects/keen/ir/sharding.h"
#include "mlir/IR/Builders.h"

namespace keen::ir {
namespace {

mlir::Type BoolsLike(mlir::Type type) {
  auto tensor = mlir::dyn_cast<mlir::RankedTensorType>(type);
  return tensor ? tensor.clone(mlir::IntegerType::get(type.getContext(), 1)) : type;
}

mlir::LogicalResult VerifyPrimitive(PrimitiveOp op) {
  if (auto constant = mlir::dyn_cast<ConstantOp>(*op)) {
    if (!mlir::isa<mlir::SplatElementsAttr>(constant.getValue())) {
      return op.emitOpError("must have one value for all its elements");
    }
  }
  // MLIR itself allows cycles in a module's body and in unreachable blocks.
  for (const mlir::Value operand : op->getOperands()) {
    mlir::Operation* producer = operand.getDefiningOp();
    if (producer && producer->getBlock() == op->getBlock() && !producer->isBeforeInBlock(op))
      return op.emitOpError("must come after its operands");
  }
  absl::Status status = Verify(op);
  if (status.ok() && keen::FamilyOf(op.getOpcode()) == Family::kCollective)
    status = VerifyOnMesh(op);
  return status.ok() ? mlir::success() : op.emitOpError(std::string(status.message()));
}

}  // namespace
}  // namespace keen::ir

#include "dialects/keen/ir/dialect.cc.inc"
#include "dialects/keen/ir/interfaces.cc.inc"
#define GET_OP_CLASSES
#include "dialects/keen/ir/ops.cc.inc"

namespace keen::ir {

void KeenDialect::initialize() {
  RegisterAttributes();
  addOperations<
#define GET_OP_LIST
#include "dialects/keen/ir/ops.cc.inc"
      >();
}

mlir::Operation* KeenDialect::materializeConstant(mlir::OpBuilder& builder, mlir::Attribute value,
                                                  mlir::Type type, mlir::Location loc) {
  const auto splat = mlir::dyn_cast<mlir::SplatElementsAttr>(value);
  return splat && splat.getType() == type ? ConstantOp::create(builder, loc, splat) : nullptr;
}

mlir::OperandRange FusionOp::getYielded() { return getBody()->getTerminator()->getOperands(); }

mlir::Value FusionOp::getUpdatedInput() {
  auto update = getNumResults() == 1 ? getYielded()[0].getDefiningOp<PrimitiveOp>() : nullptr;
  if (!update || !IsUpdate(update.getOpcode())) return nullptr;
  const auto base = mlir::dyn_cast<mlir::BlockArgument>(update->getOperand(0));
  return base ? getInputs()[base.getArgNumber()] : nullptr;
}

mlir::LogicalResult FusionOp::verifyRegions() {
  mlir::Block& body = *getBody();
  if (!llvm::equal(body.getArgumentTypes(), getInputs().getTypes())) {
    return emitOpError("must have a block argument of the same type for each input");
  }
  if (!llvm::all_of(getInputs().getTypes(), IsTensor)) {
    return emitOpError("has an input that is beyond the limits on rank and size");
  }
  if (body.empty() || !mlir::isa<YieldOp>(body.back()) ||
      !llvm::equal(getYielded().getTypes(), getResultTypes())) {
    return emitOpError("must yield a value of the same type for each result");
  }
  if (!llvm::all_of(body.without_terminator(), llvm::IsaPred<PrimitiveOp>)) {
    return emitOpError("may hold only primitives");
  }
  return mlir::success();
}

}  // namespace keen::ir
