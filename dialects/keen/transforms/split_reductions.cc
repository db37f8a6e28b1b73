#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include "dialects/keen/transforms/emitter.h"
#include "dialects/keen/transforms/passes.h"
#include "dialects/keen/transforms/size_rules.h"
#include "llvm/ADT/SetVector.h"
#include "mlir/IR/Iterators.h"

namespace keen::ir {

#define GEN_PASS_DEF_SPLITREDUCTIONSPASS
#include "dialects/keen/transforms/passes.h.inc"

namespace {

std::optional<Chunking> ChunkingOf(PrimitiveOp op) {
  if (keen::FamilyOf(op.getOpcode()) != Family::kReduction) return std::nullopt;
  const TensorType operand = TypeOf(op->getOperand(0));
  if (IsHalf(operand.dtype)) return std::nullopt;
  return Chunking::Of(operand.shape, Describe(op).axes);
}

// Cuts the operands of reductions into chunks and a remainder. Fusion would store a computed value
// that both parts read, so the cut is made before the elementwise ops that serve nothing else.
class Cutter {
 public:
  explicit Cutter(mlir::Operation* root) {
    const auto is_cut = [&](mlir::Operation* user) {
      if (only_reduced_.contains(user)) return true;
      const auto op = mlir::dyn_cast<PrimitiveOp>(user);
      const std::optional<Chunking> chunking = op ? ChunkingOf(op) : std::nullopt;
      return chunking && chunking->remainder() != 0;
    };
    root->walk<mlir::WalkOrder::PostOrder, mlir::ReverseIterator>([&](PrimitiveOp op) {
      const bool keeps_order = op.getOpcode() == Opcode::kReshape ||
                               keen::FamilyOf(op.getOpcode()) == Family::kElementwise;
      if (keeps_order && !op->use_empty() && llvm::all_of(op->getUsers(), is_cut))
        only_reduced_.insert(op);
    });
  }
  Cutter(const Cutter&) = delete;
  Cutter& operator=(const Cutter&) = delete;
  // Erases the ops that the parts have replaced.
  ~Cutter() {
    for (mlir::Operation* op : only_reduced_) op->erase();
  }

  // What the chunks cover, and the remainder.
  struct Parts {
    mlir::Value covered;
    mlir::Value rest;
  };

  Parts Cut(PrimitiveOp reduction, const Chunking& chunking, const Emitter& emit) {
    const mlir::Value value = reduction->getOperand(0);
    auto& known =
        parts_[{reduction->getBlock(), chunking.shape, chunking.axes[0], chunking.remainder()}];
    std::vector<mlir::Value> pending = {value};
    while (!pending.empty()) {
      const mlir::Value next = pending.back();
      mlir::Operation* op = next.getDefiningOp();
      if (known.contains(next)) {
        pending.pop_back();
      } else if (!only_reduced_.contains(op)) {
        known[next] = Slice(next, chunking, emit);
      } else {
        std::vector<mlir::Value> covered;
        std::vector<mlir::Value> rest;
        for (const mlir::Value operand : op->getOperands()) {
          if (!known.contains(operand)) pending.push_back(operand);
          covered.push_back(known.lookup(operand).covered);
          rest.push_back(known.lookup(operand).rest);
        }
        if (pending.back() == next) known[next] = {Apply(op, covered, emit), Apply(op, rest, emit)};
      }
    }
    return known[value];
  }

 private:
  static Parts Slice(mlir::Value value, const Chunking& chunking, const Emitter& emit) {
    const mlir::Value whole = emit.Reshape(value, chunking.shape);
    const auto slice = [&](int64_t start, int64_t size) {
      Primitive primitive{Opcode::kSlice, TypeOf(whole)};
      primitive.type.shape[chunking.axes[0]] = size;
      primitive.offsets.assign(primitive.type.rank(), 0);
      primitive.offsets[chunking.axes[0]] = start;
      primitive.strides.assign(primitive.type.rank(), 1);
      return emit.Emit(primitive, whole);
    };
    const int64_t covered = chunking.covered();
    return {slice(0, covered), slice(covered, chunking.remainder())};
  }

  static mlir::Value Apply(mlir::Operation* op, mlir::ValueRange operands, const Emitter& emit) {
    Primitive primitive = Describe(mlir::cast<PrimitiveOp>(op));
    if (primitive.opcode == Opcode::kReshape) return operands[0];
    primitive.type.shape = TypeOf(operands[0]).shape;
    return emit.Emit(primitive, operands);
  }

  llvm::SetVector<mlir::Operation*> only_reduced_;  // each after its users
  // By where and how they are cut, so that reductions share them.
  std::map<std::tuple<mlir::Block*, Dims, int64_t, int64_t>, llvm::DenseMap<mlir::Value, Parts>>
      parts_;
};

mlir::Value Split(PrimitiveOp op, Cutter& cutter, const Emitter& emit) {
  const std::optional<Chunking> chunking = ChunkingOf(op);
  if (!chunking) return nullptr;
  const Opcode opcode = op.getOpcode();
  const auto [covered, rest] = chunking->remainder() != 0 ? cutter.Cut(op, *chunking, emit)
                                                          : Cutter::Parts{op->getOperand(0)};

  // The chunks are a new axis, just before the first reduced one.
  const int64_t axis = chunking->axes[0];
  Dims shape = chunking->shape;
  shape[axis] /= chunking->chunks;
  shape.insert(shape.begin() + axis, chunking->chunks);
  Dims inner_axes = chunking->axes;
  for (int64_t& inner_axis : inner_axes) ++inner_axis;
  const mlir::Value chunked = emit.Reshape(covered, shape);
  mlir::Value total = emit.Reduce(opcode, emit.Reduce(opcode, chunked, inner_axes), {axis});
  if (rest) {
    total = emit.Emit({CombinerOf(opcode), TypeOf(total)},
                      {total, emit.Reduce(opcode, rest, chunking->axes)});
  }
  return emit.Reshape(total, TypeOf(op->getResult(0)).shape);
}

struct SplitReductionsPass : impl::SplitReductionsPassBase<SplitReductionsPass> {
  void runOnOperation() override {
    Cutter cutter(getOperation());
    RewritePrimitives(getOperation(),
                      [&](PrimitiveOp op, const Emitter& emit) { return Split(op, cutter, emit); });
  }
};

}  // namespace
}  // namespace keen::ir
