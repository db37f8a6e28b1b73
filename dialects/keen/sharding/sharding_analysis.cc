#include "dialects/keen/sharding/sharding_analysis.h"

#include <bitset>
#include <numeric>

#include "dialects/keen/ir/ops.h"
#include "dialects/keen/ir/program_conversion.h"

namespace keen::ir {
namespace {

mlir::LogicalResult CheckOp(mlir::Operation& op, Form form) {
  if (auto primitive = mlir::dyn_cast<PrimitiveOp>(op)) {
    const bool is_partitioned = form == Form::kBlocks;
    if (keen::FamilyOf(primitive.getOpcode()) != Family::kCollective ||
        mlir::isa<ShardOp>(op) != is_partitioned)
      return mlir::success();
    return op.emitOpError(is_partitioned ? "has no place in" : "belongs in")
           << " a partitioned function";
  }
  if (mlir::isa<FusionOp, CompositeOp>(op))
    return op.emitOpError("cannot be sharded: partition before fusing");
  if (!mlir::isa<FactorRuleOpInterface>(op))
    return op.emitOpError("cannot be sharded: it has no factor rule");
  if (op.getNumResults() != 1 || !IsTensor(op.getResult(0).getType()) || !mlir::isPure(&op))
    return op.emitOpError("cannot be sharded: expected one static tensor and no side effects");
  return mlir::success();
}

// A set of the mesh's axes, of which there are no more than a tensor may have.
using AxisSet = std::bitset<kMaxRank>;

// Those that split the factor in a tensor whose axes have these names.
AxisSet AxesSplitting(int64_t factor, const Dims& names, const Sharding& sharding) {
  AxisSet axes;
  for (size_t i = 0; i < sharding.size(); ++i) {
    if (sharding[i] != kUnsplit && names[sharding[i]] == factor) axes.set(i);
  }
  return axes;
}

}  // namespace

mlir::LogicalResult RewriteOnMesh(mlir::func::FuncOp function, Form form,
                                  llvm::function_ref<void()> rewrite) {
  if (!function->hasAttr(kMeshAttr) || function.isDeclaration() ||
      function->hasAttr(kPartitionedAttr) != (form == Form::kBlocks))
    return mlir::success();
  if (const absl::Status status = CheckStraightLine(function); !status.ok())
    return function.emitOpError("cannot be sharded: ") << std::string(status.message());
  for (mlir::Operation& op : function.front().without_terminator()) {
    if (mlir::failed(CheckOp(op, form))) return mlir::failure();
  }
  rewrite();
  return mlir::success();
}

Sharding ShardingOf(const Dims& names, const Assignment& assignment) {
  Sharding sharding;
  for (int64_t factor : assignment) {
    const auto axis = factor == kUnsplit ? names.end() : std::ranges::find(names, factor);
    sharding.push_back(axis == names.end() ? kUnsplit : axis - names.begin());
  }
  return sharding;
}

ShardingAnalysis::ShardingAnalysis(mlir::func::FuncOp function)
    : mesh(MeshOf(function).value_or(Mesh())) {
  mlir::Block& body = function.front();
  const size_t count = body.getNumArguments() + body.getOperations().size();
  nodes.reserve(count);
  llvm::DenseMap<mlir::Value, int> positions(count);
  const auto add = [&](mlir::Value value, std::optional<Sharding> given) -> Node& {
    positions[value] = static_cast<int>(nodes.size());
    Node& node = nodes.emplace_back();
    node.op = value.getDefiningOp();
    node.type = TypeOf(value);
    node.is_fixed = node.op == nullptr || given;
    node.sharding = given ? *std::move(given) : mesh.Replicated();
    return node;
  };
  for (const mlir::BlockArgument argument : body.getArguments())
    add(argument, ShardingIn(mesh, function.getArgAttrDict(argument.getArgNumber())));
  for (mlir::Operation& op : body.without_terminator()) {
    auto shard = mlir::dyn_cast<ShardOp>(op);
    Node& node = add(op.getResult(0),
                     shard ? Describe(shard).axes : ShardingIn(mesh, op.getRawDictionaryAttrs()));
    bool has_elements = node.type.element_count() != 0;
    for (const mlir::Value operand : op.getOperands()) {
      node.operands.push_back(positions.lookup(operand));
      has_elements &= nodes[node.operands.back()].type.element_count() != 0;
    }
    node.largest_first.resize(node.operands.size());
    std::iota(node.largest_first.begin(), node.largest_first.end(), 0);
    std::ranges::sort(node.largest_first, {}, [&](int i) {
      return std::pair(-nodes[node.operands[i]].type.element_count(), i);
    });
    node.rule =
        has_elements ? mlir::cast<FactorRuleOpInterface>(op).getFactorRule() : WholeRule(&op);
  }
  for (const auto [index, value] : llvm::enumerate(body.getTerminator()->getOperands()))
    results.push_back(
        {positions.lookup(value), ShardingIn(mesh, function.getResultAttrDict(index))});
}

Assignment ShardingAnalysis::Choose(const Node& node, const Sharding& of_result) const {
  const FactorRule& rule = node.rule;
  Assignment assignment = mesh.Replicated();
  // A factor takes all of a tensor's mesh axes or none, since its blocks depend on them all.
  const auto offer = [&](int64_t factor, const AxisSet& axes) {
    int64_t blocks = 1;
    for (int i = 0; i < mesh.rank(); ++i) {
      if (assignment[i] == factor || (axes[i] && assignment[i] != kUnsplit)) return;
      if (axes[i]) blocks *= mesh.sizes[i];
    }
    if (rule.factors[factor].even_size % blocks != 0) return;
    for (int i = 0; i < mesh.rank(); ++i) {
      if (axes[i]) assignment[i] = factor;
    }
  };
  const auto offer_all = [&](const Dims& names, const Sharding& sharding) {
    for (int64_t axis : sharding) {
      if (axis != kUnsplit && names[axis] != kWhole)
        offer(names[axis], AxesSplitting(names[axis], names, sharding));
    }
  };
  const auto operand = [&](size_t i) -> const Node& { return nodes[node.operands[i]]; };

  for (int64_t factor = 0; factor < std::ssize(rule.factors); ++factor) {
    if (!rule.factors[factor].is_reduced) continue;
    absl::InlinedVector<AxisSet, 2> splits;
    for (const auto [i, names] : llvm::enumerate(rule.operands)) {
      if (llvm::is_contained(names, factor))
        splits.push_back(AxesSplitting(factor, names, operand(i).sharding));
    }
    if (!splits.empty() && llvm::all_equal(splits)) offer(factor, splits[0]);
  }
  offer_all(rule.result, of_result);
  for (const int i : node.largest_first) offer_all(rule.operands[i], operand(i).sharding);
  return assignment;
}

}  // namespace keen::ir
