#include "dialects/keen/ir/ops.h"
#include "dialects/keen/transforms/emitter.h"
#include "dialects/keen/transforms/passes.h"

namespace keen::ir {

#define GEN_PASS_DEF_NARROWDOTSPASS
#include "dialects/keen/transforms/passes.h.inc"

namespace {

bool OnlyMoves(mlir::Value value) {
  if (OpcodeOf(value) != Opcode::kPad) return FamilyOf(value) == Family::kView;
  auto fill = value.getDefiningOp()->getOperand(1).getDefiningOp<PrimitiveOp>();
  return fill && fill.getOpcode() == Opcode::kConstant && Describe(fill).bits == 0;
}

// The narrower value that a dot's operand was converted from, before its views and its pads of
// zeros; or null.
mlir::Value NarrowSource(mlir::Value value) {
  while (OnlyMoves(value)) value = value.getDefiningOp()->getOperand(0);
  if (OpcodeOf(value) != Opcode::kConvert) return nullptr;
  const mlir::Value source = value.getDefiningOp()->getOperand(0);
  return DotWidens(TypeOf(source).dtype, TypeOf(value).dtype) ? source : nullptr;
}

// Those views and pads, of that value.
mlir::Value Narrowed(mlir::Value value, const Emitter& emit) {
  mlir::Value narrow = NarrowSource(value);
  const DType dtype = TypeOf(narrow).dtype;
  llvm::SmallVector<PrimitiveOp> moves;
  for (; OnlyMoves(value); value = moves.back()->getOperand(0))
    moves.push_back(value.getDefiningOp<PrimitiveOp>());
  for (PrimitiveOp op : llvm::reverse(moves)) {
    Primitive move = Describe(op);
    move.type.dtype = dtype;
    llvm::SmallVector<mlir::Value> operands(op->getOperands());
    operands[0] = narrow;
    if (move.opcode == Opcode::kPad) operands[1] = emit.Emit({Opcode::kConstant, {dtype, {}}});
    narrow = emit.Emit(move, operands);
  }
  return narrow;
}

mlir::Value NarrowOperands(PrimitiveOp op, const Emitter& emit) {
  if (op.getOpcode() != Opcode::kDot || !HasOneDType(op)) return nullptr;
  const mlir::Value lhs = NarrowSource(op->getOperand(0));
  const mlir::Value rhs = NarrowSource(op->getOperand(1));
  if (!lhs || !rhs || !IsHalf(TypeOf(lhs).dtype) || TypeOf(lhs).dtype != TypeOf(rhs).dtype)
    return nullptr;
  const mlir::Value left = Narrowed(op->getOperand(0), emit);
  return emit.Emit(Describe(op), {left, Narrowed(op->getOperand(1), emit)});
}

// A CPU converts the right operand in vectors. It gains from a narrow left one only where it may
// have an instruction for the pair.
mlir::Value MixOperands(PrimitiveOp op, const Emitter& emit) {
  if (op.getOpcode() != Opcode::kDot || !HasOneDType(op)) return nullptr;
  const mlir::Value lhs = NarrowSource(op->getOperand(0));
  const mlir::Value rhs = NarrowSource(op->getOperand(1));
  if (!rhs) return nullptr;
  const Primitive dot = Describe(op);
  const auto is_bf16 = [](mlir::Value value) { return TypeOf(value).dtype == DType::kBF16; };
  const bool is_pair = lhs && (dot.type.dtype == DType::kI32 || (is_bf16(lhs) && is_bf16(rhs)));
  const mlir::Value left = is_pair ? Narrowed(op->getOperand(0), emit) : op->getOperand(0);
  return emit.Emit(dot, {left, Narrowed(op->getOperand(1), emit)});
}

// A dot of f16 or bf16 rounds its result once, so it can stand for the conversion after it too.
mlir::Value NarrowResult(PrimitiveOp op, const Emitter& emit) {
  if (op.getOpcode() != Opcode::kConvert) return nullptr;
  const TensorType result = Describe(op).type;
  mlir::Value sums = op->getOperand(0);
  while (sums.hasOneUse() && OpcodeOf(sums) == Opcode::kReshape)
    sums = sums.getDefiningOp()->getOperand(0);
  auto dot = sums.getDefiningOp<DotOp>();
  if (!dot || !sums.hasOneUse() || !IsHalf(result.dtype) ||
      TypeOf(dot.getLhs()).dtype != result.dtype || TypeOf(dot.getRhs()).dtype != result.dtype)
    return nullptr;
  return emit.Reshape(
      emit.Emit({Opcode::kDot, {result.dtype, TypeOf(sums).shape}}, dot->getOperands()),
      result.shape);
}

struct NarrowDotsPass : impl::NarrowDotsPassBase<NarrowDotsPass> {
  using NarrowDotsPassBase::NarrowDotsPassBase;

  void runOnOperation() override {
    if (mixes) return RewritePrimitives(getOperation(), MixOperands);
    RewritePrimitives(getOperation(), NarrowOperands);
    RewritePrimitives(getOperation(), NarrowResult);
  }
};

}  // namespace
}  // namespace keen::ir
