#include "dialects/keen/transforms/inline.h"

#include "dialects/keen/ir/ops.h"
#include "dialects/keen/ir/sharding.h"
#include "dialects/keen/transforms/passes.h"
#include "llvm/ADT/MapVector.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/PatternMatch.h"

namespace keen::ir {

#define GEN_PASS_DEF_INLINEPASS
#include "dialects/keen/transforms/passes.h.inc"

namespace {

using mlir::func::CallOp;
using mlir::func::FuncOp;

// Functions that each call the next twice would otherwise take all memory.
constexpr int64_t kMaxInlinedOps = 1'000'000;

template <typename Op>
void Dissolve(mlir::Block& body) {
  mlir::IRRewriter rewriter(body.getParentOp()->getContext());
  for (Op op : llvm::make_early_inc_range(body.getOps<Op>())) {
    mlir::Operation* yield = op.getBody()->getTerminator();
    rewriter.inlineBlockBefore(op.getBody(), op, op.getInputs());
    rewriter.replaceOp(op, yield->getOperands());
    rewriter.eraseOp(yield);
  }
}

// The calls that can be inlined, and an order in which to do so.
class CallGraph {
 public:
  struct Call {
    CallOp op;
    FuncOp callee;
  };

  explicit CallGraph(mlir::ModuleOp module) {
    mlir::SymbolTableCollection symbols;
    for (FuncOp caller : module.getOps<FuncOp>()) {
      for (CallOp call : caller.getOps<CallOp>()) {
        auto callee = symbols.lookupSymbolIn<FuncOp>(module, call.getCalleeAttr());
        if (!callee.getBody().hasOneBlock() ||
            !mlir::isa<mlir::func::ReturnOp>(callee.front().back()))
          continue;
        nodes_[caller].calls.push_back({call, callee});
        nodes_[callee].callers.push_back(caller);
      }
    }
  }

  // Each call comes after the calls in its callee.
  mlir::LogicalResult SortBottomUp(std::vector<Call>& order) {
    llvm::SmallVector<FuncOp> ready;
    for (auto& [function, node] : nodes_) {
      node.waiting = node.calls.size();
      if (node.waiting == 0) ready.push_back(function);
    }
    int64_t inlined = 0;
    while (!ready.empty()) {
      FuncOp function = ready.pop_back_val();
      Node& node = nodes_[function];
      function.walk([&](mlir::Operation*) { ++node.size; });
      for (Call call : node.calls) {
        node.size += nodes_[call.callee].size;
        inlined += nodes_[call.callee].size;
        if (inlined > kMaxInlinedOps)
          return call.op.emitOpError("cannot be inlined: the module would grow by more than ")
                 << kMaxInlinedOps << " ops";
        order.push_back(call);
      }
      for (const FuncOp caller : node.callers) {
        if (--nodes_[caller].waiting == 0) ready.push_back(caller);
      }
    }
    for (auto& [function, node] : nodes_) {
      for (Call call : node.calls) {
        if (nodes_[call.callee].waiting != 0)
          return call.op.emitOpError("cannot be inlined: it leads to a recursive call");
      }
    }
    return mlir::success();
  }

 private:
  struct Node {
    llvm::SmallVector<Call> calls;
    llvm::SmallVector<FuncOp> callers;  // once for each call
    size_t waiting = 0;                 // calls whose callees are not in the order yet
    int64_t size = 0;                   // in ops, after inlining
  };

  llvm::MapVector<FuncOp, Node> nodes_;
};

mlir::LogicalResult ShareMesh(CallOp call, FuncOp callee) {
  const mlir::Attribute mesh = callee->getDiscardableAttr(kMeshAttr);
  if (!mesh) return mlir::success();
  auto caller = call->getParentOfType<FuncOp>();
  if (callee->hasAttr(kPartitionedAttr) != caller->hasAttr(kPartitionedAttr))
    return call.emitOpError("cannot be inlined: only one of the two functions is partitioned");
  if (const mlir::Attribute own = caller->getDiscardableAttr(kMeshAttr); own && own != mesh)
    return call.emitOpError("cannot be inlined: the callee has ") << mesh << "; expected " << own;
  caller->setDiscardableAttr(kMeshAttr, mesh);
  return mlir::success();
}

void Inline(CallOp call, FuncOp callee) {
  mlir::OpBuilder builder(call);
  const std::optional<Mesh> mesh =
      callee->hasAttr(kPartitionedAttr) ? std::nullopt : MeshOf(callee);
  const auto pass = [&](mlir::Value value, mlir::DictionaryAttr attributes) {
    return mesh && IsTensor(value.getType())
               ? ShardAs(builder, call.getLoc(), value, *mesh, attributes)
               : value;
  };
  mlir::IRMapping values;
  for (const auto [index, operand] : llvm::enumerate(call.getOperands()))
    values.map(callee.getArgument(index), pass(operand, callee.getArgAttrDict(index)));
  for (mlir::Operation& op : callee.front().without_terminator()) {
    builder.clone(op, values)->walk([&](mlir::Operation* clone) {
      clone->setLoc(mlir::CallSiteLoc::get(clone->getLoc(), call.getLoc()));
    });
  }
  for (const auto [index, result] : llvm::enumerate(callee.front().back().getOperands())) {
    call.getResult(index).replaceAllUsesWith(
        pass(values.lookup(result), callee.getResultAttrDict(index)));
  }
  call.erase();
}

mlir::LogicalResult InlineAll(mlir::ModuleOp module, llvm::SetVector<FuncOp>& callees) {
  for (FuncOp function : module.getOps<FuncOp>()) {
    for (mlir::Block& block : function) DissolveComposites(block);
  }
  std::vector<CallGraph::Call> calls;
  if (mlir::failed(CallGraph(module).SortBottomUp(calls))) return mlir::failure();
  for (const auto [call, callee] : calls) {
    if (mlir::failed(ShareMesh(call, callee))) return mlir::failure();
    Inline(call, callee);
    callees.insert(callee);
  }
  return mlir::success();
}

struct InlinePass : impl::InlinePassBase<InlinePass> {
  void runOnOperation() override {
    llvm::SetVector<FuncOp> callees;
    if (mlir::failed(InlineAll(getOperation(), callees))) return signalPassFailure();
    if (callees.empty()) return;
    mlir::SymbolTableCollection symbols;
    const mlir::SymbolUserMap users(symbols, getOperation());
    for (FuncOp callee : callees) {
      if (callee.isPrivate() && users.useEmpty(callee)) callee.erase();
    }
  }
};

}  // namespace

mlir::LogicalResult InlineCalls(mlir::ModuleOp module) {
  llvm::SetVector<FuncOp> callees;
  return InlineAll(module, callees);
}

void DissolveComposites(mlir::Block& body) { Dissolve<CompositeOp>(body); }

void DissolveFusions(mlir::Block& body) {
  DissolveComposites(body);
  Dissolve<FusionOp>(body);
}

}  // namespace keen::ir
