#include "dialects/keen/ir/ops.h"
#include "dialects/keen/sharding/passes.h"
#include "dialects/keen/sharding/sharding_analysis.h"
#include "dialects/keen/transforms/emitter.h"

namespace keen::ir {

#define GEN_PASS_DEF_OPTIMIZECOLLECTIVESPASS
#include "dialects/keen/sharding/passes.h.inc"

namespace {

using mlir::Operation;

// Whether one all-reduce can do the work of both, and keep all their attributes.
bool AreAlike(Operation* a, Operation* b) {
  return a->getName() == b->getName() && a->getRawDictionaryAttrs() == b->getRawDictionaryAttrs() &&
         a->getName().compareOpProperties(a->getPropertiesStorage(), b->getPropertiesStorage());
}

mlir::Location FusedLocation(llvm::ArrayRef<Operation*> ops) {
  return mlir::FusedLoc::get(ops[0]->getContext(),
                             llvm::map_to_vector(ops, [](Operation* op) { return op->getLoc(); }));
}

// The like all-reduces that give all of the op's operands, and serve nothing else. Else none.
llvm::SmallVector<Operation*, 2> SumsFor(Operation* op) {
  llvm::SmallVector<Operation*, 2> sums;
  for (const mlir::Value operand : op->getOperands()) {
    const auto sum = operand.getDefiningOp<AllReduceSumOp>();
    if (!sum || !operand.hasOneUse() || (!sums.empty() && !AreAlike(sums[0], sum))) return {};
    sums.push_back(sum);
  }
  return sums;
}

// Lets `op` read the partial sums, and all-reduces its result in place of its operands.
void SumAfter(Operation* op, llvm::ArrayRef<Operation*> sums) {
  Operation* kept = sums[0];
  kept->setLoc(FusedLocation(sums));
  for (const auto [use, sum] : llvm::zip(op->getOpOperands(), sums)) use.set(sum->getOperand(0));
  for (Operation* sum : sums.drop_front()) sum->erase();
  const mlir::Value partial = op->getResult(0);
  kept->moveAfter(op);
  kept->getResult(0).setType(partial.getType());
  op->replaceAllUsesWith(kept);
  kept->setOperand(0, partial);
}

// A slice of a sum is a reduce-scatter, and then a sum across the mesh axes that remain.
void Scatter(AllSliceOp slice, AllReduceSumOp sum) {
  Primitive primitive = Describe(slice);
  const Dims sliced = MeshAxesOf(primitive.axes);
  if (sliced.empty() || !std::ranges::includes(sum.getMeshAxes(), sliced)) return;
  mlir::OpBuilder builder(slice);
  primitive.opcode = Opcode::kReduceScatter;
  Operation* scatter =
      Create(builder, FusedLocation({sum, slice}), primitive, sum.getResult()).getDefiningOp();
  mlir::NamedAttrList attributes(sum->getRawDictionaryAttrs());
  for (const mlir::NamedAttribute own : slice->getDiscardableAttrs())
    attributes.set(own.getName(), own.getValue());
  scatter->setDiscardableAttrs(attributes);
  slice->replaceAllUsesWith(scatter);
  slice.erase();

  const auto remaining = llvm::filter_to_vector(
      sum.getMeshAxes(), [&](int64_t axis) { return !llvm::is_contained(sliced, axis); });
  if (remaining.empty()) {
    scatter->setOperand(0, sum.getOperand());
    sum.erase();
  } else {
    sum.setMeshAxes(remaining);
    SumAfter(scatter, {sum});
  }
}

void DelaySums(mlir::Block& body) {
  for (Operation& op : llvm::make_early_inc_range(body.without_terminator())) {
    // For these, the op on a sum is the sum of the op on its terms.
    const bool is_linear =
        mlir::isa<AddOp, SubOp, ReshapeOp, TransposeOp, SliceOp, ReduceSumOp>(op);
    if (!is_linear && !mlir::isa<AllSliceOp>(op)) continue;
    const llvm::SmallVector<Operation*, 2> sums = SumsFor(&op);
    if (sums.empty()) continue;
    if (is_linear) {
      SumAfter(&op, sums);
    } else {
      Scatter(mlir::cast<AllSliceOp>(op), mlir::cast<AllReduceSumOp>(sums[0]));
    }
  }
}

// Replaces adjacent all-reduces by one of their concatenation.
void Combine(llvm::ArrayRef<Operation*> group) {
  const mlir::Location fused = FusedLocation(group);
  const DType dtype = TypeOf(group[0]->getResult(0)).dtype;
  mlir::OpBuilder builder(group[0]);
  llvm::SmallVector<mlir::Value> pieces;
  TensorType all{dtype, {0}};
  for (Operation* op : group) {
    const int64_t count = TypeOf(op->getResult(0)).element_count();
    pieces.push_back(
        Create(builder, op->getLoc(), {Opcode::kReshape, {dtype, {count}}}, op->getOperand(0)));
    all.shape[0] += count;
  }
  const mlir::Value joined = Create(builder, fused, {Opcode::kConcatenate, all, {0}}, pieces);
  Operation* combined = builder.clone(*group[0]);
  combined->setLoc(fused);
  combined->setOperand(0, joined);
  combined->getResult(0).setType(joined.getType());

  int64_t start = 0;
  for (Operation* op : group) {
    const Emitter emit(builder, op);
    const TensorType type = TypeOf(op->getResult(0));
    const mlir::Value part =
        emit.Emit({Opcode::kSlice, {dtype, {type.element_count()}}, {}, {start}, {1}},
                  combined->getResult(0));
    op->getResult(0).replaceAllUsesWith(emit.Reshape(part, type.shape));
    op->erase();
    start += type.element_count();
  }
}

// The ops that have the same number of collectives on their longest path from the arguments.
// Those collectives cannot depend on each other, nor on the level's other ops.
struct Level {
  std::vector<llvm::SmallVector<Operation*>> groups;  // of small all-reduces that are alike
  std::vector<Operation*> others;

  void AddToGroup(Operation* op) {
    const auto group = llvm::find_if(groups, [&](llvm::ArrayRef<Operation*> members) {
      return AreAlike(members[0], op) &&
             TypeOf(members[0]->getResult(0)).dtype == TypeOf(op->getResult(0)).dtype;
    });
    (group == groups.end() ? groups.emplace_back() : *group).push_back(op);
  }
};

void CombineAllReduces(mlir::Block& body, int64_t max_bytes) {
  std::vector<Level> levels(1);
  llvm::DenseMap<Operation*, size_t> depths;
  for (Operation& op : body.without_terminator()) {
    size_t depth = 0;
    for (const mlir::Value operand : op.getOperands())
      depth = std::max(depth, depths.lookup(operand.getDefiningOp()));
    const std::optional<Opcode> opcode = OpcodeOf(op.getResult(0));
    if (opcode && Communicates(*opcode)) ++depth;
    if (depth > 0) depths[&op] = depth;
    Level& level = depth < levels.size() ? levels[depth] : levels.emplace_back();
    if (opcode && IsAllReduce(*opcode) && TypeOf(op.getResult(0)).byte_size() <= max_bytes) {
      level.AddToGroup(&op);
    } else {
      level.others.push_back(&op);
    }
  }
  // The ops of the first level are left behind as the others move to the end.
  for (const Level& level : llvm::drop_begin(levels)) {
    for (const llvm::ArrayRef<Operation*> group : level.groups) {
      for (Operation* op : group) op->moveBefore(body.getTerminator());
      if (group.size() > 1) Combine(group);
    }
    for (Operation* op : level.others) op->moveBefore(body.getTerminator());
  }
}

struct OptimizeCollectivesPass : impl::OptimizeCollectivesPassBase<OptimizeCollectivesPass> {
  using OptimizeCollectivesPassBase::OptimizeCollectivesPassBase;

  void runOnOperation() override {
    const auto optimize = [&] {
      DelaySums(getOperation().front());
      CombineAllReduces(getOperation().front(), max_combined_bytes);
    };
    if (mlir::failed(RewriteOnMesh(getOperation(), Form::kBlocks, optimize))) signalPassFailure();
  }
};

}  // namespace
}  // namespace keen::ir
