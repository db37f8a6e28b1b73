#include "dialects/keen/transforms/emitter.h"
#include "dialects/keen/transforms/passes.h"
#include "dialects/keen/transforms/size_rules.h"

namespace keen::ir {

#define GEN_PASS_DEF_SPLITDOTSPASS
#include "dialects/keen/transforms/passes.h.inc"

namespace {

mlir::Value Split(PrimitiveOp op, const Emitter& emit) {
  if (op.getOpcode() != Opcode::kDot) return nullptr;
  const TensorType result = Describe(op).type;
  const DType dtype = TypeOf(op->getOperand(0)).dtype;
  if (IsHalf(dtype) || !HasOneDType(op) || result.element_count() == 0) return nullptr;
  const int64_t rows = result.shape[result.rank() - 2];
  const int64_t columns = result.shape.back();
  const int64_t batches = result.element_count() / (rows * columns);
  const int64_t depth = TypeOf(op->getOperand(0)).shape.back();
  const int64_t chunks = DepthChunks(result.shape, depth);
  if (chunks == 1) return nullptr;
  const int64_t length = depth / chunks;
  const mlir::Value lhs =
      emit.Emit({Opcode::kTranspose, {dtype, {batches, chunks, rows, length}}, {0, 2, 1, 3}},
                emit.Reshape(op->getOperand(0), {batches, rows, chunks, length}));
  const mlir::Value rhs = emit.Reshape(op->getOperand(1), {batches, chunks, length, columns});
  const mlir::Value parts =
      emit.Emit({Opcode::kDot, {dtype, {batches, chunks, rows, columns}}}, {lhs, rhs});
  return emit.Reshape(emit.Reduce(Opcode::kReduceSum, parts, {1}), result.shape);
}

struct SplitDotsPass : impl::SplitDotsPassBase<SplitDotsPass> {
  void runOnOperation() override { RewritePrimitives(getOperation(), Split); }
};

}  // namespace
}  // namespace keen::ir
