#include "dialects/keen/ir/ops.h"
#include "dialects/keen/ir/program_conversion.h"
#include "dialects/keen/transforms/dead_ops.h"
#include "dialects/keen/transforms/emitter.h"
#include "dialects/keen/transforms/fusion_groups.h"
#include "dialects/keen/transforms/inline.h"
#include "dialects/keen/transforms/passes.h"
#include "llvm/ADT/SetVector.h"
#include "mlir/IR/IRMapping.h"

namespace keen::ir {

#define GEN_PASS_DEF_FUSEPASS
#include "dialects/keen/transforms/passes.h.inc"

namespace {

mlir::LogicalResult CheckPrepared(mlir::Block& body) {
  for (mlir::Operation& op : body.without_terminator()) {
    if (IsDenseConstant(&op)) continue;
    if (!mlir::isa<PrimitiveOp>(op))
      return op.emitOpError("cannot be fused: it is not a primitive");
    if (FamilyOf(op.getResult(0)) == Family::kCollective)
      return op.emitOpError("cannot run on one device");
    const auto is_void = [](mlir::Value value) { return TypeOf(value).element_count() == 0; };
    const bool has_void = llvm::any_of(op.getOperands(), is_void) ||
                          (is_void(op.getResult(0)) && !mlir::isa<EmptyOp>(op));
    if (has_void || mlir::isa<ConcatenateOp>(op))
      return op.emitOpError("cannot be fused before keen-prepare has run");
  }
  return mlir::success();
}

// Makes `use` read a value that has memory of its own. A reshape that is stored is a copy.
void CopyOperand(mlir::OpOperand& use) {
  mlir::OpBuilder builder(use.getOwner()->getContext());
  const Emitter emit(builder, use.getOwner());
  const TensorType type = TypeOf(use.get());
  const bool has_contents = OpcodeOf(use.get()) != Opcode::kEmpty && type.element_count() != 0;
  use.set(has_contents ? emit.Emit({Opcode::kReshape, type}, use.get())
                       : emit.Emit({Opcode::kEmpty, type}));
}

// What is returned, and what is updated in place, must be computed here and serve only once.
void InsertCopies(mlir::Block& body) {
  for (PrimitiveOp update : body.getOps<PrimitiveOp>()) {
    if (!IsUpdate(update.getOpcode())) continue;
    const mlir::Value base = update->getOperand(0);
    if (IsArgumentOrDenseConstant(base) || !base.hasOneUse()) CopyOperand(update->getOpOperand(0));
  }
  llvm::DenseSet<mlir::Value> returned;
  for (mlir::OpOperand& use : body.getTerminator()->getOpOperands()) {
    if (IsArgumentOrDenseConstant(use.get()) || !returned.insert(use.get()).second)
      CopyOperand(use);
  }
}

// Rewrites a block as one fusion for each group.
class FusionWriter {
 public:
  FusionWriter(mlir::Block& body, llvm::ArrayRef<Root> roots)
      : body_(body), roots_(roots), builder_(body.getTerminator()) {
    for (const mlir::Value result : body.getTerminator()->getOperands())
      read_outside_.insert(result);
  }

  void Write(llvm::ArrayRef<llvm::SmallVector<int>> groups) {
    const auto originals = llvm::to_vector(body_.getOps<PrimitiveOp>());
    const auto inputs =
        llvm::map_to_vector(groups, [&](llvm::ArrayRef<int> group) { return InputsOf(group); });
    for (const auto& values : inputs) read_outside_.insert_range(values);
    for (const auto [group, values] : llvm::zip(groups, inputs))
      WriteGroup(group, values.getArrayRef());
    for (mlir::OpOperand& use : body_.getTerminator()->getOpOperands())
      use.set(stored_.lookup(use.get()));
    for (mlir::Operation* op : llvm::reverse(originals)) op->erase();
  }

 private:
  mlir::Value ValueOf(int root) const { return roots_[root].op->getResult(0); }

  llvm::SetVector<mlir::Value> InputsOf(llvm::ArrayRef<int> group) const {
    llvm::SetVector<mlir::Value> inputs;
    for (int root : group) {
      for (const Read& read : roots_[root].reads) inputs.insert(read.source);
    }
    for (int root : group) inputs.remove(ValueOf(root));
    return inputs;
  }

  void WriteGroup(llvm::ArrayRef<int> group, llvm::ArrayRef<mlir::Value> inputs) {
    mlir::Operation* last = roots_[group.back()].op;
    if (mlir::isa<EmptyOp>(last)) {
      builder_.clone(*last, stored_);
      return;
    }
    llvm::SmallVector<mlir::Operation*> ops;
    llvm::SmallVector<mlir::Value> results;
    for (int root : group) {
      llvm::append_range(ops, roots_[root].ops);
      if (read_outside_.contains(ValueOf(root))) results.push_back(ValueOf(root));
    }
    llvm::sort(ops, [](mlir::Operation* a, mlir::Operation* b) {
      return a != b && a->isBeforeInBlock(b);
    });
    ops.erase(llvm::unique(ops), ops.end());

    const auto operands = llvm::map_to_vector(
        inputs, [&](mlir::Value input) { return stored_.lookupOrDefault(input); });
    auto fusion =
        FusionOp::create(builder_, last->getLoc(), mlir::ValueRange(results).getTypes(), operands);
    stored_.map(results, fusion.getResults());

    mlir::Block& block = fusion.getRegion().emplaceBlock();
    mlir::IRMapping inside;
    for (const mlir::Value input : inputs)
      inside.map(input, block.addArgument(input.getType(), input.getLoc()));
    mlir::OpBuilder builder = mlir::OpBuilder::atBlockEnd(&block);
    for (mlir::Operation* op : ops) builder.clone(*op, inside);
    YieldOp::create(builder, last->getLoc(), llvm::map_to_vector(results, [&](mlir::Value result) {
                      return inside.lookup(result);
                    }));
  }

  mlir::Block& body_;
  llvm::ArrayRef<Root> roots_;
  mlir::OpBuilder builder_;
  llvm::DenseSet<mlir::Value> read_outside_;
  mlir::IRMapping stored_;  // from a root to the result that holds it
};

struct FusePass : impl::FusePassBase<FusePass> {
  using FusePassBase::FusePassBase;

  void runOnOperation() override {
    mlir::func::FuncOp function = getOperation();
    if (function.isDeclaration()) return;
    if (const absl::Status status = CheckStraightLine(function); !status.ok()) {
      function.emitOpError("cannot be fused: ") << std::string(status.message());
      return signalPassFailure();
    }
    mlir::Block& body = function.front();
    DissolveFusions(body);
    if (mlir::failed(CheckPrepared(body))) return signalPassFailure();
    InsertCopies(body);
    EraseDeadOps(body);
    const std::vector<Root> roots =
        FindRoots(body, {max_ops, copies_transposed, isolates_large_dots});
    FusionWriter(body, roots).Write(GroupRoots(roots, max_ops));
  }
};

}  // namespace
}  // namespace keen::ir
