#include "dialects/keen/transforms/plan_buffers.h"

#include "dialects/keen/ir/ops.h"
#include "dialects/keen/ir/program_conversion.h"
#include "dialects/keen/transforms/arena.h"
#include "dialects/keen/transforms/passes.h"

namespace keen::ir {

#define GEN_PASS_DEF_PLANBUFFERSPASS
#include "dialects/keen/transforms/passes.h.inc"

namespace {

// Or the op that defines it, if it has no user.
mlir::Operation* LastUser(mlir::Value value) {
  mlir::Operation* last = value.getDefiningOp();
  for (mlir::Operation* user : value.getUsers()) {
    if (last == nullptr || (last != user && last->isBeforeInBlock(user))) last = user;
  }
  return last;
}

// The last op that reads the value's memory, which in-place updates pass on.
mlir::Operation* LastReader(mlir::Value value) {
  while (true) {
    mlir::Operation* last = LastUser(value);
    if (InPlaceInput(last) != value) return last;
    value = last->getResult(0);
  }
}

void PlanArena(mlir::func::FuncOp function) {
  llvm::DenseMap<mlir::Operation*, int> steps;
  for (mlir::Operation& op : function.front()) steps.try_emplace(&op, steps.size());
  ArenaPlanner arena;
  mlir::Builder builder(function.getContext());
  for (mlir::Operation& op : function.front().without_terminator()) {
    if (IsDenseConstant(&op)) continue;
    llvm::SmallVector<int64_t> offsets;
    for (const mlir::Value value : op.getResults()) {
      mlir::Operation* last_reader = InPlaceInput(&op) ? nullptr : LastReader(value);
      offsets.push_back(last_reader == nullptr || last_reader == function.front().getTerminator()
                            ? -1
                            : arena.Place(TypeOf(value).byte_size(), steps.lookup(&op),
                                          steps.lookup(last_reader)));
    }
    op.setDiscardableAttr(kArenaOffsetsAttr, builder.getDenseI64ArrayAttr(offsets));
  }
  function->setDiscardableAttr(kArenaBytesAttr, builder.getI64IntegerAttr(arena.bytes()));
}

// The argument that `first_update` copies to the start of an empty value, as the first piece of a
// concatenation along the outermost axis. Null if it does something else.
mlir::Value AppendedTo(mlir::Operation* first_update) {
  auto fusion = mlir::dyn_cast<FusionOp>(first_update);
  if (!fusion || !fusion.getUpdatedInput()) return nullptr;
  auto update = fusion.getYielded()[0].getDefiningOp<UpdateSliceOp>();
  if (!update || llvm::any_of(update.getOffsets(), [](int64_t offset) { return offset != 0; }))
    return nullptr;
  mlir::Value piece = update->getOperand(1);
  const Dims part = TypeOf(piece).shape;
  const Dims whole = TypeOf(update->getResult(0)).shape;
  const size_t axis = llvm::mismatch(part, whole).first - part.begin();
  if (axis == part.size() || ElementCount(DimSpan(part).first(axis)) != 1 ||
      DimSpan(part).subspan(axis + 1) != DimSpan(whole).subspan(axis + 1))
    return nullptr;
  while (OpcodeOf(piece) == Opcode::kReshape) piece = piece.getDefiningOp()->getOperand(0);
  const auto inner = mlir::dyn_cast<mlir::BlockArgument>(piece);
  const mlir::Value input = inner ? fusion.getInputs()[inner.getArgNumber()] : nullptr;
  return input && mlir::isa<mlir::BlockArgument>(input) && LastUser(input) == first_update
             ? input
             : nullptr;
}

// Whether the kernel reads each element of `input` only to compute the results' elements at the
// same position. It then has read the element before it stores there.
bool ReadsOnlyInPlace(FusionOp fusion, mlir::Value input) {
  llvm::DenseSet<mlir::Value> derived;
  for (const auto [operand, argument] :
       llvm::zip(fusion.getInputs(), fusion.getBody()->getArguments())) {
    if (operand == input) derived.insert(argument);
  }
  for (PrimitiveOp op : fusion.getBody()->getOps<PrimitiveOp>()) {
    const Family family = keen::FamilyOf(op.getOpcode());
    if (family == Family::kReduction) return false;
    if (llvm::none_of(op->getOperands(),
                      [&](mlir::Value operand) { return derived.contains(operand); }))
      continue;
    if (family != Family::kElementwise && op.getOpcode() != Opcode::kReshape) return false;
    derived.insert(op->getResult(0));
  }
  return true;
}

// The input that first operands lead to, as `x` in `x * decay + y`, or null. A result that is the
// new state of something usually has the old state there, which is the likeliest to be given up.
mlir::Value LeadingInput(mlir::OpResult result) {
  auto fusion = mlir::cast<FusionOp>(result.getOwner());
  mlir::Value value = fusion.getYielded()[result.getResultNumber()];
  while (mlir::Operation* op = value.getDefiningOp()) {
    if (op->getNumOperands() == 0) return nullptr;
    value = op->getOperand(0);
  }
  return fusion.getInputs()[mlir::cast<mlir::BlockArgument>(value).getArgNumber()];
}

class DonationPlanner {
 public:
  explicit DonationPlanner(mlir::func::FuncOp function) : function_(function) {}

  // Each result first tries its leading input, and then the earliest argument that is left.
  void Plan() {
    llvm::SmallVector<std::pair<unsigned, mlir::OpResult>> lacking;
    for (mlir::OpOperand& use : function_.front().getTerminator()->getOpOperands()) {
      const unsigned index = use.getOperandNumber();
      function_.removeResultAttr(index, mlir::StringAttr::get(function_.getContext(), kDonorAttr));
      function_.removeResultAttr(index,
                                 mlir::StringAttr::get(function_.getContext(), kAppendsAttr));
      // The memory of an update is that of the value which it started from.
      mlir::Value origin = use.get();
      while (const mlir::Value base = InPlaceInput(origin.getDefiningOp())) origin = base;
      if (origin.getDefiningOp<EmptyOp>() && Give(AppendedTo(LastUser(origin)), index))
        function_.setResultAttr(index, kAppendsAttr, mlir::UnitAttr::get(function_.getContext()));
      if (!origin.getDefiningOp<FusionOp>()) continue;
      const auto result = mlir::cast<mlir::OpResult>(origin);
      if (!Donate(LeadingInput(result), result, index)) lacking.emplace_back(index, result);
    }
    for (const auto& [index, result] : lacking) {
      auto arguments = llvm::filter_to_vector(result.getOwner()->getOperands(),
                                              llvm::IsaPred<mlir::BlockArgument>);
      llvm::sort(arguments, [](mlir::Value a, mlir::Value b) { return NumberOf(a) < NumberOf(b); });
      for (const mlir::Value argument : arguments) {
        if (Donate(argument, result, index)) break;
      }
    }
  }

 private:
  static unsigned NumberOf(mlir::Value argument) {
    return mlir::cast<mlir::BlockArgument>(argument).getArgNumber();
  }

  // `result` has the memory of the function's result `index`.
  bool Donate(mlir::Value input, mlir::OpResult result, unsigned index) {
    if (!input || !mlir::isa<mlir::BlockArgument>(input)) return false;
    auto producer = mlir::cast<FusionOp>(result.getOwner());
    const bool fits = TypeOf(input).element_count() == TypeOf(result).element_count() &&
                      TypeOf(input).byte_size() == TypeOf(result).byte_size();
    return fits && LastReader(input) == producer && ReadsOnlyInPlace(producer, input) &&
           Give(input, index);
  }

  bool Give(mlir::Value input, unsigned index) {
    if (!input || !donated_.insert(input).second) return false;
    function_.setResultAttr(
        index, kDonorAttr,
        mlir::Builder(function_.getContext()).getI64IntegerAttr(NumberOf(input)));
    return true;
  }

  mlir::func::FuncOp function_;
  llvm::DenseSet<mlir::Value> donated_;
};

mlir::LogicalResult CheckFused(mlir::func::FuncOp function) {
  if (const absl::Status status = CheckStraightLine(function); !status.ok())
    return function.emitOpError("cannot be planned: ") << std::string(status.message());
  for (mlir::Operation& op : function.front().without_terminator()) {
    if (mlir::isa<EmptyOp, CompositeOp>(op) || IsDenseConstant(&op)) continue;
    auto fusion = mlir::dyn_cast<FusionOp>(op);
    if (!fusion) return op.emitOpError("has no buffer before keen-fuse has run");
    const mlir::Value updated = fusion.getUpdatedInput();
    if (updated && (IsArgumentOrDenseConstant(updated) || !updated.hasOneUse()))
      return op.emitOpError("updates an argument or a shared value, which keen-fuse would copy");
  }
  return mlir::success();
}

struct PlanBuffersPass : impl::PlanBuffersPassBase<PlanBuffersPass> {
  void runOnOperation() override {
    mlir::func::FuncOp function = getOperation();
    if (function.isDeclaration()) return;
    if (mlir::failed(CheckFused(function))) return signalPassFailure();
    PlanArena(function);
    DonationPlanner(function).Plan();
  }
};

}  // namespace

mlir::Value InPlaceInput(mlir::Operation* op) {
  auto fusion = mlir::dyn_cast_if_present<FusionOp>(op);
  if (!fusion) return nullptr;
  if (const mlir::Value updated = fusion.getUpdatedInput()) return updated;
  if (fusion.getInputs().size() != 1 || fusion.getNumResults() != 1) return nullptr;
  const mlir::Value input = fusion.getInputs().front();
  const bool is_copy =
      llvm::all_of(fusion.getBody()->without_terminator(), llvm::IsaPred<ReshapeOp>);
  return is_copy && mlir::isa_and_present<FusionOp, CompositeOp>(input.getDefiningOp()) &&
                 LastUser(input) == op
             ? input
             : nullptr;
}

}  // namespace keen::ir
