#include "dialects/keen/ir/ops.h"
#include "dialects/keen/sharding/passes.h"
#include "dialects/keen/sharding/sharding_analysis.h"
#include "dialects/keen/transforms/dead_ops.h"

namespace keen::ir {

#define GEN_PASS_DEF_PARTITIONPASS
#include "dialects/keen/sharding/passes.h.inc"

namespace {

using Node = ShardingAnalysis::Node;
using mlir::Value;

Opcode AllReduceFor(Opcode reduction) {
  switch (reduction) {
    case Opcode::kReduceProd:
      return Opcode::kAllReduceProd;
    case Opcode::kReduceMax:
      return Opcode::kAllReduceMax;
    case Opcode::kReduceMin:
      return Opcode::kAllReduceMin;
    default:
      return Opcode::kAllReduceSum;
  }
}

// Splits only the axes that both shardings split over the same mesh axes.
Sharding SplitAlike(const Sharding& a, const Sharding& b) {
  Sharding common = a;
  for (int64_t& axis : common) {
    const auto agree = [axis](int64_t x, int64_t y) { return (x == axis) == (y == axis); };
    if (!std::ranges::equal(a, b, agree)) axis = kUnsplit;
  }
  return common;
}

Sharding Without(Sharding sharding, const Sharding& part) {
  for (const int64_t mesh_axis : MeshAxesOf(part)) sharding[mesh_axis] = kUnsplit;
  return sharding;
}

// Gives each op the types and the operands of blocks. What it inserts has the location of the op
// that needs it.
class Partitioner {
 public:
  Partitioner(mlir::func::FuncOp function, const ShardingAnalysis& analysis)
      : function_(function),
        analysis_(analysis),
        mesh_(analysis.mesh),
        builder_(function.getContext()),
        location_(function.getLoc()),
        writer_(mesh_, function.getContext()),
        blocks_(analysis.nodes.size()) {}

  void Run() {
    llvm::SmallVector<mlir::DictionaryAttr> arguments;
    for (const auto [index, node] : llvm::enumerate(analysis_.nodes)) {
      Value block;
      if (node.op == nullptr) {
        block = function_.getArgument(index);
        SetType(block, mesh_.LocalType(node.type, node.sharding));
        arguments.push_back(
            WithWholeShape(function_.getArgAttrDict(index), node.type, node.sharding));
      } else {
        block = Rewrite(node);
      }
      blocks_[index].emplace_back(node.sharding, block);
    }
    function_.setAllArgAttrs(arguments);
    RewriteReturn();
    function_->setDiscardableAttr(kPartitionedAttr, builder_.getUnitAttr());
    EraseDeadOps(function_.front());
  }

 private:
  void MoveTo(mlir::Operation* op) {
    builder_.setInsertionPoint(op);
    location_ = op->getLoc();
  }
  void SetType(Value value, const TensorType& type) {
    if (TypeOf(value) != type) value.setType(ToMlirType(type, builder_.getContext()));
  }
  Value Emit(const Primitive& primitive, mlir::ValueRange operands = {}) {
    return Create(builder_, location_, primitive, operands);
  }
  Value Convert(Value x, DType dtype) {
    const TensorType type = TypeOf(x);
    return type.dtype == dtype ? x : Emit({Opcode::kConvert, {dtype, type.shape}}, x);
  }

  // The types of blocks do not show how much padding they have.
  mlir::DictionaryAttr WithWholeShape(mlir::DictionaryAttr attributes, const TensorType& type,
                                      const Sharding& sharding) {
    const auto is_padded = [&](int64_t axis) {
      return axis != kUnsplit && type.shape[axis] % mesh_.BlockCount(sharding, axis) != 0;
    };
    if (llvm::none_of(sharding, is_padded)) return attributes;
    mlir::NamedAttrList list(attributes);
    list.set(kWholeShapeAttr,
             builder_.getDenseI64ArrayAttr({type.shape.data(), type.shape.size()}));
    return list.getDictionary(builder_.getContext());
  }

  void RewriteReturn() {
    mlir::Operation* terminator = function_.front().getTerminator();
    MoveTo(terminator);
    llvm::SmallVector<mlir::DictionaryAttr> attributes;
    for (const auto [index, result] : llvm::enumerate(analysis_.results)) {
      const Node& node = analysis_.nodes[result.node];
      const Sharding sharding = result.sharding.value_or(node.sharding);
      terminator->setOperand(index, Block(result.node, sharding));
      attributes.push_back(WithWholeShape(
          writer_.With(function_.getResultAttrDict(index), sharding, node.type.rank()), node.type,
          sharding));
    }
    function_.setFunctionType(builder_.getFunctionType(function_.front().getArgumentTypes(),
                                                       terminator->getOperandTypes()));
    function_.setAllResultAttrs(attributes);
  }

  Value Rewrite(const Node& node) {
    MoveTo(node.op);
    node.op->removeDiscardableAttr(sharding_name_);
    if (!mlir::isa<ShardOp>(node.op)) return Compute(node, node.sharding, /*in_place=*/true);
    const mlir::Operation* previous = node.op->getPrevNode();
    const Value block = Block(node.operands[0], node.sharding);
    if (node.op->getPrevNode() != previous) InheritAttributes(block, node.op);
    return block;
  }

  static void InheritAttributes(Value replacement, mlir::Operation* op) {
    for (const mlir::NamedAttribute attribute : op->getDiscardableAttrs())
      replacement.getDefiningOp()->setDiscardableAttr(attribute.getName(), attribute.getValue());
  }

  // Whether a block of the value can be made anywhere, with no communication.
  bool IsFree(const Node& node) const {
    if (node.op == nullptr || IsDenseConstant(node.op)) return false;
    if (!mlir::isa<BroadcastOp>(node.op)) return node.operands.empty();
    const Node& operand = analysis_.nodes[node.operands[0]];
    return IsReplicated(operand.sharding) &&
           operand.type.element_count() < node.type.element_count();
  }

  // This device's block of a node's value under `sharding`.
  Value Block(int index, const Sharding& sharding) {
    for (const auto& [known, block] : blocks_[index]) {
      if (known == sharding) return block;
    }
    const Node& node = analysis_.nodes[index];
    const Sharding kept = SplitAlike(node.sharding, sharding);
    Value block;
    if (IsFree(node)) {
      block = Compute(node, sharding, /*in_place=*/false);
    } else if (kept == sharding) {
      block = Reshard(blocks_[index][0].second, node.type, node.sharding, sharding);
    } else {
      // Several shardings can share one gather.
      block = Reshard(Block(index, kept), node.type, kept, sharding);
    }
    blocks_[index].emplace_back(sharding, block);
    return block;
  }

  // An axis that is split another way is first made whole.
  Value Reshard(Value block, const TensorType& type, const Sharding& from, const Sharding& to) {
    if (from == to) return block;
    const Sharding kept = SplitAlike(from, to);
    if (kept != from)
      block = Emit({Opcode::kAllGather, mesh_.LocalType(type, kept), Without(from, kept)}, block);
    if (kept != to)
      block = Emit({Opcode::kAllSlice, mesh_.LocalType(type, to), Without(to, kept)}, block);
    return block;
  }

  // This device's part of a vector that runs along `axis`, in every element of a block.
  Value AlongAxis(Value vector, const Dims& block_shape, Sharding sharding, int64_t axis) {
    for (int64_t& split : sharding) split = split == axis ? 0 : kUnsplit;
    const TensorType part = mesh_.LocalType(TypeOf(vector), sharding);
    Dims shape(block_shape.size(), 1);
    shape[axis] = part.shape[0];
    Value value = Emit({Opcode::kAllSlice, part, sharding}, vector);
    value = Emit({Opcode::kReshape, {part.dtype, shape}}, value);
    return Emit({Opcode::kBroadcast, {part.dtype, block_shape}}, value);
  }

  // Puts `bits` in the part of a block that lies beyond the tensor along `axis`.
  Value FillPadding(Value block, int64_t size, const Sharding& sharding, int64_t axis,
                    uint64_t bits) {
    if (size % mesh_.BlockCount(sharding, axis) == 0) return block;
    const TensorType type = TypeOf(block);
    const Value is_inside =
        AlongAxis(Emit({.opcode = Opcode::kConstant, .type = {DType::kBool, {size}}, .bits = 1}),
                  type.shape, sharding, axis);
    const Value fill = Emit({.opcode = Opcode::kConstant, .type = type, .bits = bits});
    return Emit({Opcode::kSelect, type}, {is_inside, block, fill});
  }

  void RemarkOnGathers(const Node& node, size_t operand) const {
    const Sharding& sharding = analysis_.nodes[node.operands[operand]].sharding;
    for (const auto [axis, factor] : llvm::enumerate(node.rule.operands[operand])) {
      const int64_t blocks = mesh_.BlockCount(sharding, axis);
      if (blocks == 1 || (factor != kWhole && node.rule.factors[factor].even_size % blocks == 0))
        continue;
      mlir::emitRemark(location_) << node.op->getName().stripDialect() << " gathers operand "
                                  << operand << ", since it has no rule for axis " << axis << " in "
                                  << blocks << " blocks";
    }
  }

  // The operand's block. For a partial result it has `dtype`, and its padding changes nothing.
  Value PrepareOperand(const Node& node, size_t operand, const Assignment& assignment,
                       std::optional<DType> partial_dtype) {
    RemarkOnGathers(node, operand);
    const Dims& names = node.rule.operands[operand];
    const Sharding sharding = ShardingOf(names, assignment);
    Value block = Block(node.operands[operand], sharding);
    if (!partial_dtype) return block;
    const Dims& shape = analysis_.nodes[node.operands[operand]].type.shape;
    for (const auto [axis, factor] : llvm::enumerate(names)) {
      if (factor == kWhole || !node.rule.factors[factor].is_reduced) continue;
      block = FillPadding(Convert(block, *partial_dtype), shape[axis], sharding, axis,
                          IdentityBits(node.rule.reduction, *partial_dtype));
    }
    return block;
  }

  // Makes the node's op, or a copy of it, compute a block.
  Value Retype(const Node& node, bool in_place, mlir::ValueRange operands, const TensorType& type) {
    mlir::Operation* op = in_place ? node.op : builder_.clone(*node.op);
    builder_.setInsertionPointAfter(op);
    op->setOperands(operands);
    SetType(op->getResult(0), type);
    if (auto constant = mlir::dyn_cast<ConstantOp>(op); constant && !constant.isDense()) {
      constant.setValueAttr(
          mlir::cast<mlir::DenseElementsAttr>(constant.getValue()).resizeSplat(constant.getType()));
    }
    return op->getResult(0);
  }

  Value Compute(const Node& node, const Sharding& wanted, bool in_place) {
    const Assignment assignment = analysis_.Choose(node, wanted);
    const Sharding computed = ShardingOf(node.rule.result, assignment);
    TensorType type = mesh_.LocalType(node.type, computed);

    // The one op whose blocks differ though its operands do not.
    if (auto iota = mlir::dyn_cast<IotaOp>(node.op);
        iota && llvm::is_contained(computed, static_cast<int64_t>(iota.getAxis()))) {
      const Value all = Emit({Opcode::kIota, {type.dtype, {node.type.shape[iota.getAxis()]}}, {0}});
      InheritAttributes(all, iota);
      return Reshard(AlongAxis(all, type.shape, computed, iota.getAxis()), node.type, computed,
                     wanted);
    }

    Dims partial_axes;
    for (int i = 0; i < mesh_.rank(); ++i) {
      if (assignment[i] != kUnsplit && node.rule.factors[assignment[i]].is_reduced)
        partial_axes.push_back(i);
    }
    std::optional<DType> partial_dtype;
    // f16 and bf16 are rounded once, after the devices' parts have been combined.
    if (!partial_axes.empty())
      partial_dtype = type.dtype = IsHalf(type.dtype) ? DType::kF32 : type.dtype;
    llvm::SmallVector<Value, 4> operands;
    for (size_t i = 0; i < node.operands.size(); ++i)
      operands.push_back(PrepareOperand(node, i, assignment, partial_dtype));
    Value block = Retype(node, in_place, operands, type);
    if (partial_dtype) {
      block = Convert(Emit({AllReduceFor(node.rule.reduction), type, partial_axes}, block),
                      node.type.dtype);
    }
    return Reshard(block, node.type, computed, wanted);
  }

  mlir::func::FuncOp function_;
  const ShardingAnalysis& analysis_;
  const Mesh& mesh_;
  mlir::OpBuilder builder_;
  const mlir::StringAttr sharding_name_ = builder_.getStringAttr(kShardingAttr);
  mlir::Location location_;
  ShardingWriter writer_;
  // For each node, its blocks under each sharding that has been needed. Its own comes first.
  std::vector<llvm::SmallVector<std::pair<Sharding, Value>, 1>> blocks_;
};

struct PartitionPass : impl::PartitionPassBase<PartitionPass> {
  void runOnOperation() override {
    const auto partition = [&] {
      Partitioner(getOperation(), getAnalysis<ShardingAnalysis>()).Run();
    };
    if (mlir::failed(RewriteOnMesh(getOperation(), Form::kWholeTensors, partition)))
      signalPassFailure();
  }
};

}  // namespace
}  // namespace keen::ir
