#include "dialects/keen/ir/ops.h"
#include "dialects/keen/transforms/emitter.h"
#include "dialects/keen/transforms/passes.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Transforms/CSE.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace keen::ir {

#define GEN_PASS_DEF_SIMPLIFYPASS
#include "dialects/keen/transforms/passes.h.inc"

namespace {

bool IsVoid(mlir::Value value) { return TypeOf(value).element_count() == 0; }

// For an op whose result has elements, though an operand has none.
mlir::Value WithoutVoidOperands(PrimitiveOp op, const Primitive& primitive, const Emitter& emit) {
  const mlir::OperandRange operands = op->getOperands();
  if (IsUpdate(primitive.opcode)) return operands[0];
  switch (primitive.opcode) {
    case Opcode::kConcatenate:
      return emit.Emit(primitive, llvm::filter_to_vector(operands, std::not_fn(IsVoid)));
    case Opcode::kPad:
      return emit.Broadcast(operands[1], primitive.type.shape);
    case Opcode::kDynamicSlice:
      return operands[0];
    case Opcode::kDot:
      return emit.Emit({Opcode::kConstant, primitive.type});
    default:
      return emit.Emit({.opcode = Opcode::kConstant,
                        .type = primitive.type,
                        .bits = IdentityBits(primitive.opcode, primitive.type.dtype)});
  }
}

// Whether the result is the first operand's elements in their order.
bool OnlyReshapes(const Primitive& primitive, const TensorType& operand) {
  if (primitive.type.element_count() != operand.element_count()) return false;
  if (primitive.opcode != Opcode::kTranspose) {
    return primitive.opcode == Opcode::kBroadcast ||
           keen::FamilyOf(primitive.opcode) == Family::kReduction;
  }
  return llvm::is_sorted(llvm::filter_to_vector(
      primitive.axes, [&](int64_t axis) { return operand.shape[axis] > 1; }));
}

// The concatenation that only `op` reads, as its first piece along the same axis. Or null.
ConcatenateOp ExtendedBy(mlir::Operation* op) {
  auto outer = mlir::dyn_cast<ConcatenateOp>(op);
  auto inner = outer ? outer->getOperand(0).getDefiningOp<ConcatenateOp>() : nullptr;
  return inner && inner->hasOneUse() && inner.getAxis() == outer.getAxis() ? inner : nullptr;
}

// A chain of appends is joined once, at its end, so that each piece is copied once.
mlir::Value JoinedAppends(PrimitiveOp op, const Emitter& emit) {
  if (!ExtendedBy(op) || (op->hasOneUse() && ExtendedBy(*op->user_begin()) == op.getOperation()))
    return nullptr;
  llvm::SmallVector<mlir::Value> pieces;
  mlir::Operation* link = op;
  for (; ExtendedBy(link); link = ExtendedBy(link))
    llvm::append_range(pieces, llvm::reverse(link->getOperands().drop_front()));
  llvm::append_range(pieces, llvm::reverse(link->getOperands()));
  std::ranges::reverse(pieces);
  return emit.Emit(Describe(op), pieces);
}

mlir::Value Simplified(PrimitiveOp op, const Emitter& emit) {
  Primitive primitive = Describe(op);
  if (primitive.opcode == Opcode::kEmpty) return nullptr;
  if (primitive.type.element_count() == 0) return emit.Emit({Opcode::kEmpty, primitive.type});
  if (op->getNumOperands() == 0) return nullptr;
  if (primitive.opcode == Opcode::kShard) return op->getOperand(0);
  if (llvm::any_of(op->getOperands(), IsVoid)) return WithoutVoidOperands(op, primitive, emit);

  const mlir::Value first = op->getOperand(0);
  if (OnlyReshapes(primitive, TypeOf(first))) return emit.Reshape(first, primitive.type.shape);
  if (primitive.opcode == Opcode::kTranspose && OpcodeOf(first) == Opcode::kTranspose) {
    const auto inner = first.getDefiningOp<PrimitiveOp>();
    primitive.axes = Permute(Describe(inner).axes, primitive.axes);
    return emit.Emit(primitive, inner->getOperand(0));
  }
  return JoinedAppends(op, emit);
}

struct SimplifyPrimitive : mlir::OpInterfaceRewritePattern<PrimitiveOp> {
  using OpInterfaceRewritePattern::OpInterfaceRewritePattern;

  mlir::LogicalResult matchAndRewrite(PrimitiveOp op,
                                      mlir::PatternRewriter& rewriter) const override {
    // The driver matches by interface alone.
    if (op.isDense()) return mlir::failure();
    const mlir::Value replacement = Simplified(op, Emitter(rewriter, op));
    if (replacement) rewriter.replaceOp(op, replacement);
    return mlir::success(replacement != nullptr);
  }
};

struct SimplifyPass : impl::SimplifyPassBase<SimplifyPass> {
  void runOnOperation() override {
    mlir::RewritePatternSet patterns(&getContext());
    patterns.add<SimplifyPrimitive>(&getContext());
    const auto config =
        mlir::GreedyRewriteConfig().setUseTopDownTraversal().setRegionSimplificationLevel(
            mlir::GreedySimplifyRegionLevel::Disabled);
    if (mlir::failed(mlir::applyPatternsGreedily(getOperation(), std::move(patterns), config))) {
      getOperation().emitError("simplification did not settle");
      return signalPassFailure();
    }
    mlir::IRRewriter rewriter(&getContext());
    mlir::eliminateCommonSubExpressions(rewriter, getAnalysis<mlir::DominanceInfo>(),
                                        getOperation());
  }
};

}  // namespace
}  // namespace keen::ir
