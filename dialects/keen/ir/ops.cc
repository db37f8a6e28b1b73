#include "dialects/keen/ir/ops.h"

#include "dialects/keen/ir/fold.h"
#include "dialects/keen/ir/list_attributes.h"
#include "dialects/keen/ir/sharding.h"
#include "mlir/IR/Builders.h"
#include "mlir/Transforms/InliningUtils.h"

namespace keen::ir {
namespace {

mlir::Type BoolsLike(mlir::Type type) {
  auto tensor = mlir::dyn_cast<mlir::RankedTensorType>(type);
  return tensor ? tensor.clone(mlir::IntegerType::get(type.getContext(), 1)) : type;
}

// NOLINTBEGIN(readability-identifier-naming): mlir-tblgen chooses these names.
mlir::ParseResult parseScanOrder(mlir::OpAsmParser& parser, mlir::UnitAttr& reverse,
                                 mlir::UnitAttr& exclusive) {
  if (mlir::succeeded(parser.parseOptionalKeyword("step")))
    return ParseStepAndLag(parser, reverse, exclusive);
  const mlir::UnitAttr unit = parser.getBuilder().getUnitAttr();
  if (mlir::succeeded(parser.parseOptionalKeyword("reverse"))) reverse = unit;
  if (mlir::succeeded(parser.parseOptionalKeyword("exclusive"))) exclusive = unit;
  return mlir::success();
}

void printScanOrder(mlir::OpAsmPrinter& printer, mlir::Operation* /*op*/, mlir::UnitAttr reverse,
                    mlir::UnitAttr exclusive) {
  printer << (reverse ? " reverse" : "") << (exclusive ? " exclusive" : "");
}
// NOLINTEND(readability-identifier-naming)

// For MLIR's own inliner. keen-inline also carries meshes and shardings over to the caller.
struct KeenInlinerInterface : mlir::DialectInlinerInterface {
  using DialectInlinerInterface::DialectInlinerInterface;

  bool isLegalToInline(mlir::Operation* op, mlir::Region* /*destination*/, bool /*is_cloned*/,
                       mlir::IRMapping& /*mapping*/) const override {
    return !MeshOf(op->getParentOfType<mlir::func::FuncOp>());
  }
  // Of the body of a fusion.
  bool isLegalToInline(mlir::Region* /*destination*/, mlir::Region* /*source*/, bool /*is_cloned*/,
                       mlir::IRMapping& /*mapping*/) const override {
    return true;
  }
};

mlir::LogicalResult VerifyPrimitive(PrimitiveOp op) {
  if (auto constant = mlir::dyn_cast<ConstantOp>(*op); constant && constant.isDense()) {
    if (!mlir::isa<mlir::DenseElementsAttr>(constant.getValue()))
      return op.emitOpError("must have its elements in a dense<...> attribute");
    const absl::Status status = CheckType(TypeOf(constant));
    return status.ok() ? mlir::success() : op.emitOpError(std::string(status.message()));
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

// Of an op that means the same as its body.
mlir::LogicalResult VerifyBody(mlir::Operation* op) {
  mlir::Block& body = op->getRegion(0).front();
  if (!llvm::equal(body.getArgumentTypes(), op->getOperandTypes()))
    return op->emitOpError("must have a block argument of the same type for each input");
  if (!llvm::all_of(op->getOperandTypes(), IsTensor))
    return op->emitOpError("has an input that is beyond the limits on rank and size");
  if (body.empty() || !mlir::isa<YieldOp>(body.back()) ||
      !llvm::equal(body.back().getOperandTypes(), op->getResultTypes()))
    return op->emitOpError("must yield a value of the same type for each result");
  return mlir::success();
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
  addInterfaces<KeenInlinerInterface>();
  const auto add = [this]<typename... Ops>() { addOperations<Registered<Ops>...>(); };
  add.operator()<
#define GET_OP_LIST
#include "dialects/keen/ir/ops.cc.inc"
      >();
}

mlir::Operation* KeenDialect::materializeConstant(mlir::OpBuilder& builder, mlir::Attribute value,
                                                  mlir::Type type, mlir::Location loc) {
  const auto dense = mlir::dyn_cast<mlir::DenseElementsAttr>(value);
  return dense && dense.getType() == type ? ConstantOp::create(builder, loc, dense) : nullptr;
}

mlir::OperandRange FusionOp::getYielded() { return getBody()->getTerminator()->getOperands(); }

mlir::Value FusionOp::getUpdatedInput() {
  auto update = getNumResults() == 1 ? getYielded()[0].getDefiningOp<PrimitiveOp>() : nullptr;
  if (!update || !IsUpdate(update.getOpcode())) return nullptr;
  const auto base = mlir::dyn_cast<mlir::BlockArgument>(update->getOperand(0));
  return base ? getInputs()[base.getArgNumber()] : nullptr;
}

mlir::LogicalResult FusionOp::verifyRegions() {
  if (mlir::failed(VerifyBody(*this))) return mlir::failure();
  if (llvm::all_of(getBody()->without_terminator(), llvm::IsaPred<PrimitiveOp>))
    return mlir::success();
  return emitOpError("may hold only primitives");
}

mlir::LogicalResult CompositeOp::verifyRegions() {
  if (mlir::failed(VerifyBody(*this))) return mlir::failure();
  if (llvm::all_of(getBody()->without_terminator(), llvm::IsaPred<PrimitiveOp, FusionOp>))
    return mlir::success();
  return emitOpError("may hold only primitives and fusions");
}

}  // namespace keen::ir
