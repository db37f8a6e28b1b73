#include "dialects/keen/transforms/emitter.h"
#include "dialects/keen/transforms/passes.h"
#include "dialects/keen/transforms/size_rules.h"

namespace keen::ir {

#define GEN_PASS_DEF_DECOMPOSEPASS
#include "dialects/keen/transforms/passes.h.inc"

namespace {

mlir::Value DecomposeConcatenate(const Primitive& concatenate, mlir::ValueRange pieces,
                                 const Emitter& emit) {
  const int64_t axis = concatenate.axes[0];
  Primitive update{.opcode = Opcode::kUpdateSlice,
                   .type = concatenate.type,
                   .offsets = Dims(concatenate.type.rank(), 0)};
  mlir::Value joined = emit.Emit({Opcode::kEmpty, concatenate.type});
  for (const mlir::Value piece : pieces) {
    joined = emit.Emit(update, {joined, piece});
    update.offsets[axis] += TypeOf(piece).shape[axis];
  }
  return joined;
}

mlir::Value DecomposePad(Primitive pad, mlir::Value operand, mlir::Value fill,
                         const Emitter& emit) {
  // A kernel tests once for each row of unpadded elements whether it is inside the operand.
  constexpr int64_t kMinRowLength = 8;
  const Dims shape = TypeOf(operand).shape;
  int64_t row_length = 1;
  for (int64_t axis = std::ssize(shape) - 1; axis >= 0 && shape[axis] == pad.type.shape[axis];
       --axis)
    row_length *= shape[axis];
  if (row_length >= kMinRowLength) return nullptr;
  pad.opcode = Opcode::kUpdateSlice;
  return emit.Emit(pad, {emit.Emit({Opcode::kBroadcast, pad.type}, fill), operand});
}

mlir::Value DecomposeVectorDot(const TensorType& result, mlir::Value lhs, mlir::Value rhs,
                               const Emitter& emit) {
  const int last = result.rank() - 1;
  const bool has_one_column = result.shape[last] == 1;
  if (!has_one_column && result.shape[last - 1] != 1) return nullptr;
  const mlir::Value matrix = has_one_column ? lhs : rhs;
  mlir::Value vector = has_one_column ? rhs : lhs;
  Dims turned = TypeOf(vector).shape;
  std::swap(turned[last], turned[last - 1]);
  vector = emit.Broadcast(emit.Reshape(vector, turned), TypeOf(matrix).shape);
  const mlir::Value products = emit.Emit({Opcode::kMul, TypeOf(matrix)}, {matrix, vector});
  return emit.Reshape(emit.Reduce(Opcode::kReduceSum, products, {has_one_column ? last : last - 1}),
                      result.shape);
}

mlir::Value DecomposeNarrowDot(const TensorType& result, mlir::Value lhs, mlir::Value rhs,
                               const Emitter& emit) {
  const int64_t depth = TypeOf(lhs).shape.back();
  mlir::Value source = lhs;
  while (OpcodeOf(source) == Opcode::kReshape) source = source.getDefiningOp()->getOperand(0);
  if (result.rank() != 2 || FamilyOf(source) == Family::kView ||
      !IsNarrowDot(depth, result.shape[1]))
    return nullptr;
  const TensorType turned{result.dtype, {result.shape[1], depth}};
  // An update is stored, where a view would be read with a stride.
  const mlir::Value columns = emit.Emit(
      {.opcode = Opcode::kUpdateSlice, .type = turned, .offsets = {0, 0}},
      {emit.Emit({Opcode::kEmpty, turned}), emit.Emit({Opcode::kTranspose, turned, {1, 0}}, rhs)});
  const TensorType terms{result.dtype, {result.shape[0], result.shape[1], depth}};
  const mlir::Value rows =
      emit.Broadcast(emit.Reshape(lhs, {result.shape[0], 1, depth}), terms.shape);
  return emit.Reduce(Opcode::kReduceSum,
                     emit.Emit({Opcode::kMul, terms}, {rows, emit.Broadcast(columns, terms.shape)}),
                     {2});
}

// Whether a dot multiplies one row by a large argument, which is likely to be weights.
bool StreamsWeights(const TensorType& result, mlir::Value rhs) {
  if (result.rank() != 2 || result.shape[0] != 1) return false;
  const int64_t depth = TypeOf(rhs).shape[0];
  while (
      llvm::is_contained({Opcode::kConvert, Opcode::kReshape, Opcode::kTranspose}, OpcodeOf(rhs)))
    rhs = rhs.getDefiningOp()->getOperand(0);
  return mlir::isa<mlir::BlockArgument>(rhs) &&
         IsStreamedMatrix(depth, result.shape[1],
                          ByteWidth(TypeOf(rhs).dtype) < ByteWidth(result.dtype));
}

mlir::Value Decomposed(PrimitiveOp op, bool streams_weights, const Emitter& emit) {
  const mlir::OperandRange operands = op->getOperands();
  switch (op.getOpcode()) {
    case Opcode::kConcatenate:
      return DecomposeConcatenate(Describe(op), operands, emit);
    case Opcode::kPad:
      return DecomposePad(Describe(op), operands[0], operands[1], emit);
    case Opcode::kDot:
      // f16 and bf16 would be rounded after each product, even if the result is in f32.
      if (IsHalf(TypeOf(operands[0]).dtype) || !HasOneDType(op)) return nullptr;
      if (streams_weights && StreamsWeights(Describe(op).type, operands[1])) return nullptr;
      if (const mlir::Value sum =
              DecomposeVectorDot(Describe(op).type, operands[0], operands[1], emit))
        return sum;
      return DecomposeNarrowDot(Describe(op).type, operands[0], operands[1], emit);
    default:
      return nullptr;
  }
}

struct DecomposePass : impl::DecomposePassBase<DecomposePass> {
  using DecomposePassBase::DecomposePassBase;

  void runOnOperation() override {
    RewritePrimitives(getOperation(), [&](PrimitiveOp op, const Emitter& emit) {
      return Decomposed(op, streams_weights, emit);
    });
  }
};

}  // namespace
}  // namespace keen::ir
