#include "dialects/keen/ir/ops.h"
#include "dialects/keen/transforms/dead_ops.h"
#include "dialects/keen/transforms/emitter.h"
#include "dialects/keen/transforms/passes.h"
#include "dialects/keen/transforms/size_rules.h"
#include "llvm/ADT/EquivalenceClasses.h"

namespace keen::ir {

#define GEN_PASS_DEF_RECOMPUTESCORESPASS
#include "dialects/keen/transforms/passes.h.inc"

namespace {

Dims Turned(Dims list) {
  std::swap(list.end()[-2], list.back());
  return list;
}

mlir::Value TransposeMatrices(mlir::Value value, const Emitter& emit) {
  const TensorType type = TypeOf(value);
  return emit.Emit(
      {Opcode::kTranspose, {type.dtype, Turned(type.shape)}, Turned(Sequence(type.rank()))}, value);
}

// Whether the op is a view that leaves each matrix whole, though perhaps transposed.
bool KeepsMatrices(PrimitiveOp op) {
  const Primitive view = Describe(op);
  const int rank = view.type.rank();
  if (view.opcode == Opcode::kTranspose)
    return std::min(view.axes[rank - 2], view.axes[rank - 1]) == rank - 2;
  return view.opcode == Opcode::kReshape && rank >= 2 &&
         DimSpan(view.type.shape).last(2) == DimSpan(TypeOf(op->getOperand(0)).shape).last(2);
}

using Scores = llvm::DenseSet<mlir::Value>;

// The results of huge, shallow dots, and what is computed from them element by element; but only
// where two such dots meet, as they do in the gradient of attention.
Scores FindScores(mlir::Block& body) {
  llvm::EquivalenceClasses<void*> related;
  for (PrimitiveOp op : body.getOps<PrimitiveOp>()) {
    const mlir::Value value = op->getResult(0);
    if (op.getOpcode() == Opcode::kDot &&
        IsHugeProduct(TypeOf(value).shape, TypeOf(op->getOperand(0)).shape.back()))
      related.insert(value.getAsOpaquePointer());
    for (const mlir::Value operand : op->getOperands()) {
      if (related.contains(operand.getAsOpaquePointer()) &&
          (FamilyOf(value) == Family::kElementwise || KeepsMatrices(op)))
        related.unionSets(operand.getAsOpaquePointer(), value.getAsOpaquePointer());
    }
  }
  Scores scores;
  for (const auto* set : related) {
    const auto members = llvm::map_range(related.members(*set), mlir::Value::getFromOpaquePointer);
    const auto is_dot = [](mlir::Value value) { return OpcodeOf(value) == Opcode::kDot; };
    const auto is_returned = [&](mlir::Value value) {
      return llvm::is_contained(body.getTerminator()->getOperands(), value);
    };
    if (llvm::count_if(members, is_dot) > 1 && llvm::none_of(members, is_returned))
      scores.insert_range(members);
  }
  return scores;
}

// Makes scores again for one reader.
class Recomputation {
 public:
  Recomputation(const Scores& scores, const Emitter& emit) : scores_(scores), emit_(emit) {}

  mlir::Value Copy(mlir::Value value, bool turns) {
    if (const mlir::Value known = copies_.lookup({value, turns})) return known;
    const mlir::Value copy = Make(value, turns);
    return copies_[{value, turns}] = copy;
  }

 private:
  mlir::Value Make(mlir::Value value, bool turns) {
    if (!scores_.contains(value) && FamilyOf(value) != Family::kElementwise)
      return turns ? TransposeMatrices(value, emit_) : value;
    auto op = value.getDefiningOp<PrimitiveOp>();
    Primitive copy = Describe(op);
    if (turns) copy.type.shape = Turned(copy.type.shape);
    llvm::SmallVector<mlir::Value> operands(op->getOperands());
    if (copy.opcode == Opcode::kDot) {
      if (turns)
        operands = {TransposeMatrices(operands[1], emit_), TransposeMatrices(operands[0], emit_)};
      return emit_.Emit(copy, operands);
    }
    if (copy.opcode == Opcode::kTranspose && copy.axes.back() != copy.type.rank() - 1) {
      copy.axes = Turned(copy.axes);
      turns = !turns;
    }
    for (mlir::Value& operand : operands) operand = Copy(operand, turns);
    const bool moves_nothing = copy.opcode == Opcode::kTranspose && llvm::is_sorted(copy.axes);
    return moves_nothing ? operands[0] : emit_.Emit(copy, operands);
  }

  const Scores& scores_;
  const Emitter& emit_;
  llvm::DenseMap<std::pair<mlir::Value, int>, mlir::Value> copies_;
};

// A reader that takes the rows of its own copy in order, or null.
mlir::Value WithOwnScores(PrimitiveOp op, const Scores& scores, const Emitter& emit) {
  if (llvm::count_if(op->getOperands(), [&](mlir::Value v) { return scores.contains(v); }) != 1)
    return nullptr;
  Recomputation again(scores, emit);
  Primitive reader = Describe(op);
  const mlir::Value first = op->getOperand(0);
  if (reader.opcode == Opcode::kDot) {
    if (scores.contains(first))
      return emit.Emit(reader, {again.Copy(first, false), op->getOperand(1)});
    reader.type.shape = Turned(reader.type.shape);
    const mlir::Value lhs = again.Copy(op->getOperand(1), true);
    return TransposeMatrices(emit.Emit(reader, {lhs, TransposeMatrices(first, emit)}), emit);
  }
  const TensorType type = TypeOf(first);
  if (keen::FamilyOf(reader.opcode) != Family::kReduction || reader.axes != Dims{type.rank() - 1})
    return nullptr;
  const mlir::Value own = again.Copy(first, false);
  if (reader.opcode != Opcode::kReduceSum) return emit.Emit(reader, own);
  // The terms may come from two dots. As a dot's operand, they are stored by the second.
  Dims column = type.shape;
  column.back() = 1;
  Dims ones = Turned(type.shape);
  ones.back() = 1;
  const mlir::Value one = emit.Emit(
      {.opcode = Opcode::kConstant, .type = {type.dtype, ones}, .bits = BitsOf(type.dtype, 1)});
  return emit.Reshape(emit.Emit({Opcode::kDot, {type.dtype, column}}, {own, one}),
                      reader.type.shape);
}

struct RecomputeScoresPass : impl::RecomputeScoresPassBase<RecomputeScoresPass> {
  void runOnOperation() override {
    for (mlir::Block& body : getOperation()) {
      const Scores scores = FindScores(body);
      if (scores.empty()) continue;
      mlir::OpBuilder builder(&getContext());
      for (PrimitiveOp op : llvm::to_vector(body.getOps<PrimitiveOp>())) {
        if (scores.contains(op->getResult(0))) continue;
        if (const mlir::Value value = WithOwnScores(op, scores, Emitter(builder, op)))
          op->getResult(0).replaceAllUsesWith(value);
      }
      EraseDeadOps(body);
    }
  }
};

}  // namespace
}  // namespace keen::ir
