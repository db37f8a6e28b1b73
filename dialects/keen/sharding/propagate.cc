#include "dialects/keen/ir/ops.h"
#include "dialects/keen/sharding/passes.h"
#include "dialects/keen/sharding/sharding_analysis.h"

namespace keen::ir {

#define GEN_PASS_DEF_PROPAGATESHARDINGSPASS
#include "dialects/keen/sharding/passes.h.inc"

namespace {

using Node = ShardingAnalysis::Node;

// A sharding only ever gains mesh axes, so the sweeps come to an end.
class Propagation {
 public:
  explicit Propagation(ShardingAnalysis& analysis) : analysis_(analysis) {}

  // What the operands imply goes first. What a user would like fills the gaps.
  void Run() {
    do {
      has_changed_ = false;
      for (Node& node : analysis_.nodes) Forward(node);
      for (const auto& [node, sharding] : analysis_.results) {
        if (sharding) Extend(analysis_.nodes[node], *sharding);
      }
      for (const Node& node : llvm::reverse(analysis_.nodes)) Backward(node);
    } while (has_changed_);
  }

 private:
  static bool CanExtend(const Node& node) {
    return !node.is_fixed && llvm::is_contained(node.sharding, kUnsplit) &&
           node.type.element_count() != 0;
  }

  void Forward(Node& node) {
    if (CanExtend(node))
      Extend(node, ShardingOf(node.rule.result, analysis_.Choose(node, node.sharding)));
  }

  void Backward(const Node& node) {
    std::vector<Node>& nodes = analysis_.nodes;
    if (llvm::none_of(node.operands, [&](int operand) { return CanExtend(nodes[operand]); }))
      return;
    if (mlir::isa<ShardOp>(node.op)) return Extend(nodes[node.operands[0]], node.sharding);
    const Assignment assignment = analysis_.Choose(node, node.sharding);
    for (const auto [operand, names] : llvm::zip(node.operands, node.rule.operands))
      Extend(nodes[operand], ShardingOf(names, assignment));
  }

  // Splits each axis that `wanted` does, if it is whole and those mesh axes are free.
  void Extend(Node& node, const Sharding& wanted) {
    if (!CanExtend(node)) return;
    Sharding& sharding = node.sharding;
    for (int64_t axis : wanted) {
      bool is_free = axis != kUnsplit && !llvm::is_contained(sharding, axis);
      for (size_t i = 0; i < wanted.size(); ++i)
        is_free = is_free && (wanted[i] != axis || sharding[i] == kUnsplit);
      if (!is_free) continue;
      for (size_t i = 0; i < wanted.size(); ++i) {
        if (wanted[i] == axis) sharding[i] = axis;
      }
      has_changed_ = true;
    }
  }

  ShardingAnalysis& analysis_;
  bool has_changed_ = false;
};

void WriteShardings(mlir::func::FuncOp function, ShardingAnalysis& analysis) {
  ShardingWriter writer(analysis.mesh, function.getContext());
  llvm::SmallVector<mlir::DictionaryAttr> arguments;
  for (Node& node : analysis.nodes) {
    node.is_fixed = true;
    if (node.op != nullptr) {
      writer.Set(node.op, node.sharding, node.type.rank());
    } else {
      arguments.push_back(
          writer.With(function.getArgAttrDict(arguments.size()), node.sharding, node.type.rank()));
    }
  }
  function.setAllArgAttrs(arguments);
}

struct PropagateShardingsPass : impl::PropagateShardingsPassBase<PropagateShardingsPass> {
  void runOnOperation() override {
    const auto propagate = [&] {
      auto& analysis = getAnalysis<ShardingAnalysis>();
      Propagation(analysis).Run();
      WriteShardings(getOperation(), analysis);
      markAnalysesPreserved<ShardingAnalysis>();
    };
    if (mlir::failed(RewriteOnMesh(getOperation(), Form::kWholeTensors, propagate)))
      signalPassFailure();
  }
};

}  // namespace
}  // namespace keen::ir
