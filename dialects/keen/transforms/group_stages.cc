#include "dialects/keen/ir/ops.h"
#include "dialects/keen/ir/primitive.h"
#include "dialects/keen/transforms/passes.h"
#include "llvm/ADT/SetVector.h"
#include "mlir/IR/IRMapping.h"

namespace keen::ir {

#define GEN_PASS_DEF_GROUPSTAGESPASS
#include "dialects/keen/transforms/passes.h.inc"

namespace {

enum class Kind : uint8_t { kOther, kDot, kWindow, kPad, kSoftmax, kReduction };

template <typename Op>
bool Has(FusionOp fusion) {
  return !fusion.getBody()->getOps<Op>().empty();
}

Kind KindOf(FusionOp fusion) {
  if (Has<DotOp>(fusion)) return Kind::kDot;
  const bool reduces = Has<ReduceSumOp>(fusion) || Has<ReduceMaxOp>(fusion);
  if (reduces && Has<AffineViewOp>(fusion)) return Kind::kWindow;
  if (reduces) return Has<ExpOp>(fusion) ? Kind::kSoftmax : Kind::kReduction;
  return Has<PadOp>(fusion) ? Kind::kPad : Kind::kOther;
}

int64_t ElementsOf(FusionOp fusion) { return TypeOf(fusion.getResult(0)).element_count(); }

// Whether its result is wider than the rows that it is made from.
bool Expands(FusionOp fusion) {
  return llvm::any_of(fusion.getBody()->getOps<DotOp>(), [](DotOp dot) {
    return TypeOf(dot.getResult()).shape.back() > TypeOf(dot.getLhs()).shape.back();
  });
}

bool IsRhsOf(FusionOp fusion, mlir::Value input) {
  return llvm::any_of(fusion.getBody()->getOps<DotOp>(), [&](DotOp dot) {
    mlir::Value rhs = dot.getRhs();
    while (rhs.getDefiningOp() != nullptr && FamilyOf(rhs) == Family::kView)
      rhs = rhs.getDefiningOp()->getOperand(0);
    const auto argument = mlir::dyn_cast<mlir::BlockArgument>(rhs);
    return argument && fusion.getInputs()[argument.getArgNumber()] == input;
  });
}

bool Joins(FusionOp producer, FusionOp consumer) {
  // A tile needs all of a right operand.
  if (IsRhsOf(consumer, producer.getResult(0))) return false;
  if (producer.getNumResults() != 1 || !producer->hasOneUse() || producer.getUpdatedInput())
    return false;
  const Kind kind = KindOf(producer);
  const bool is_larger = Expands(producer) || ElementsOf(producer) > ElementsOf(consumer);
  switch (KindOf(consumer)) {
    case Kind::kDot:
      return is_larger || kind == Kind::kPad || kind == Kind::kSoftmax;
    case Kind::kWindow:
      return is_larger;
    case Kind::kSoftmax:
      return kind == Kind::kDot && consumer->getNumResults() == 1;
    case Kind::kReduction:
      return Expands(producer) && consumer->getNumResults() == 1;
    default:
      return false;
  }
}

// A result of the function may take over the memory of an argument that its fusion reads, as a new
// weight does. That saves more than tiles would.
bool MayOverwriteArgument(FusionOp fusion) {
  const auto is_returned = [](mlir::Operation* user) {
    return user->hasTrait<mlir::OpTrait::IsTerminator>();
  };
  return llvm::any_of(fusion->getUsers(), is_returned) &&
         llvm::any_of(fusion.getInputs(), [&](mlir::Value input) {
           return mlir::isa<mlir::BlockArgument>(input) &&
                  TypeOf(input).element_count() == ElementsOf(fusion) && !IsRhsOf(fusion, input);
         });
}

// In program order.
llvm::SmallVector<FusionOp> StagesEndingIn(FusionOp last) {
  llvm::SmallVector<FusionOp> stages = {last};
  if (last.getUpdatedInput() || MayOverwriteArgument(last)) return stages;
  for (size_t i = 0; i < stages.size(); ++i) {
    for (const mlir::Value input : stages[i].getInputs()) {
      if (auto producer = input.getDefiningOp<FusionOp>(); producer && Joins(producer, stages[i])) {
        stages.push_back(producer);
        break;
      }
    }
  }
  std::ranges::reverse(stages);
  return stages;
}

llvm::StringRef NameOf(llvm::ArrayRef<FusionOp> stages) {
  const auto kinds = llvm::map_to_vector(stages, KindOf);
  if (llvm::equal(kinds, std::array{Kind::kPad, Kind::kDot})) return "convolution";
  return std::ranges::search(kinds, std::array{Kind::kDot, Kind::kSoftmax, Kind::kDot}).empty()
             ? "chain"
             : "attention";
}

CompositeOp Group(llvm::ArrayRef<FusionOp> stages) {
  llvm::SetVector<mlir::Value> inputs;
  for (FusionOp stage : stages) inputs.insert_range(stage.getInputs());
  for (FusionOp stage : stages) inputs.remove(stage.getResult(0));
  FusionOp last = stages.back();
  mlir::OpBuilder builder(last);
  auto composite = CompositeOp::create(builder, last.getLoc(), last.getResultTypes(),
                                       NameOf(stages), inputs.getArrayRef());
  last->replaceAllUsesWith(composite);
  mlir::Block& body = composite.getRegion().emplaceBlock();
  mlir::IRMapping inside;
  for (const mlir::Value input : inputs)
    inside.map(input, body.addArgument(input.getType(), input.getLoc()));
  for (FusionOp stage : stages) {
    stage->moveBefore(&body, body.end());
    for (mlir::OpOperand& use : stage->getOpOperands()) use.set(inside.lookupOrDefault(use.get()));
  }
  builder.setInsertionPointToEnd(&body);
  YieldOp::create(builder, last.getLoc(), last.getResults());
  return composite;
}

struct GroupStagesPass : impl::GroupStagesPassBase<GroupStagesPass> {
  void runOnOperation() override {
    for (mlir::Block& body : getOperation()) {
      for (mlir::Operation* op = &body.back(); op != nullptr; op = op->getPrevNode()) {
        auto last = mlir::dyn_cast<FusionOp>(op);
        if (!last || last.getNumResults() == 0) continue;
        if (const auto stages = StagesEndingIn(last); stages.size() > 1) op = Group(stages);
      }
    }
  }
};

}  // namespace
}  // namespace keen::ir
