#include "dialects/keen/transforms/emitter.h"
#include "dialects/keen/transforms/passes.h"

namespace keen::ir {

#define GEN_PASS_DEF_WIDENHALVESPASS
#include "dialects/keen/transforms/passes.h.inc"

namespace {

// A dot reads its operands from memory, so converting before a transpose or a broadcast keeps
// those free.
mlir::Value WidenBeneathViews(mlir::Value value, DType dtype, const Emitter& emit) {
  if (TypeOf(value).dtype == dtype) return value;
  const std::optional<Opcode> opcode = OpcodeOf(value);
  if (opcode != Opcode::kTranspose && opcode != Opcode::kBroadcast)
    return emit.Convert(value, dtype);
  const auto view = value.getDefiningOp<PrimitiveOp>();
  Primitive widened = Describe(view);
  widened.type.dtype = dtype;
  return emit.Emit(widened, WidenBeneathViews(view->getOperand(0), dtype, emit));
}

mlir::Value Widened(PrimitiveOp op, const Emitter& emit) {
  const auto is_narrow = [&](mlir::Value operand) {
    const DType dtype = TypeOf(operand).dtype;
    return IsHalf(dtype) ||
           (op.getOpcode() == Opcode::kDot && dtype != TypeOf(op->getResult(0)).dtype);
  };
  if (!IsArithmetic(op.getOpcode()) || llvm::none_of(op->getOperands(), is_narrow)) return nullptr;
  Primitive primitive = Describe(op);
  const DType result_dtype = primitive.type.dtype;
  if (IsHalf(result_dtype)) primitive.type.dtype = DType::kF32;
  const auto operands = llvm::map_to_vector(op->getOperands(), [&](mlir::Value operand) {
    return primitive.opcode == Opcode::kDot ? WidenBeneathViews(operand, primitive.type.dtype, emit)
                                            : emit.Convert(operand, DType::kF32);
  });
  return emit.Convert(emit.Emit(primitive, operands), result_dtype);
}

struct WidenHalvesPass : impl::WidenHalvesPassBase<WidenHalvesPass> {
  void runOnOperation() override { RewritePrimitives(getOperation(), Widened); }
};

}  // namespace
}  // namespace keen::ir
