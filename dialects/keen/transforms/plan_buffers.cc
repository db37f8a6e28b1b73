#include <map>

#include "dialects/keen/ir/ops.h"
#include "dialects/keen/ir/program_conversion.h"
#include "dialects/keen/transforms/passes.h"
#include "lib/base/buffer.h"

namespace keen::ir {

#define GEN_PASS_DEF_PLANBUFFERSPASS
#include "dialects/keen/transforms/passes.h.inc"

namespace {

// An arena this large could not be allocated anyway; stopping here keeps sums from overflowing.
constexpr int64_t kMaxArenaBytes = int64_t{1} << 60;

bool IsUpdatedInPlace(mlir::Operation* op) {
  auto fusion = mlir::dyn_cast<FusionOp>(op);
  return fusion && fusion.getUpdatedInput();
}

// The last op that reads the value's memory, which in-place updates pass on.
mlir::Operation* LastReader(mlir::Value value) {
  while (true) {
    mlir::Operation* last = value.getDefiningOp();
    for (mlir::Operation* user : value.getUsers()) {
      if (last == nullptr || (last != user && last->isBeforeInBlock(user))) last = user;
    }
    auto fusion = mlir::dyn_cast_if_present<FusionOp>(last);
    if (!fusion || fusion.getUpdatedInput() != value) return last;
    value = fusion.getResult(0);
  }
}

// Gives each value the lowest place that is free for as long as it lives.
void PlanArena(mlir::func::FuncOp function) {
  struct Tenant {
    int64_t end;
    mlir::Operation* last_reader;
  };
  std::map<int64_t, Tenant> tenants;  // by offset
  int64_t arena_bytes = 0;
  mlir::Builder builder(function.getContext());
  for (mlir::Operation& op : function.front().without_terminator()) {
    llvm::SmallVector<int64_t> offsets;
    for (const mlir::Value value : op.getResults()) {
      mlir::Operation* last_reader = IsUpdatedInPlace(&op) ? nullptr : LastReader(value);
      if (last_reader == nullptr || last_reader == function.front().getTerminator()) {
        offsets.push_back(-1);
        continue;
      }
      const int64_t bytes =
          RoundUp(std::min<int64_t>(TypeOf(value).byte_size(), kMaxArenaBytes), Buffer::kAlignment);
      int64_t offset = 0;
      for (const auto& [start, tenant] : tenants) {
        if (start - offset >= bytes) break;
        offset = tenant.end;
      }
      const int64_t end = std::min(offset + bytes, kMaxArenaBytes);
      if (end > offset) tenants[offset] = {end, last_reader};
      arena_bytes = std::max(arena_bytes, end);
      offsets.push_back(offset);
    }
    op.setDiscardableAttr(kArenaOffsetsAttr, builder.getDenseI64ArrayAttr(offsets));
    std::erase_if(tenants, [&](const auto& entry) { return entry.second.last_reader == &op; });
  }
  function->setDiscardableAttr(kArenaBytesAttr, builder.getI64IntegerAttr(arena_bytes));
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

void PlanDonations(mlir::func::FuncOp function) {
  llvm::DenseSet<mlir::Value> donated;
  for (const auto [index, result] :
       llvm::enumerate(function.front().getTerminator()->getOperands())) {
    function.removeResultAttr(index, mlir::StringAttr::get(function.getContext(), kDonorAttr));
    auto producer = result.getDefiningOp<FusionOp>();
    // The memory of an update is that of the value which it started from.
    while (producer && producer.getUpdatedInput())
      producer = producer.getUpdatedInput().getDefiningOp<FusionOp>();
    if (!producer) continue;
    const TensorType type = TypeOf(result);
    for (const mlir::Value input : producer.getInputs()) {
      const auto argument = mlir::dyn_cast<mlir::BlockArgument>(input);
      const bool fits = argument && TypeOf(input).element_count() == type.element_count() &&
                        TypeOf(input).byte_size() == type.byte_size();
      if (fits && LastReader(input) == producer && ReadsOnlyInPlace(producer, input) &&
          donated.insert(input).second) {
        function.setResultAttr(
            index, kDonorAttr,
            mlir::Builder(function.getContext()).getI64IntegerAttr(argument.getArgNumber()));
        break;
      }
    }
  }
}

mlir::LogicalResult CheckFused(mlir::func::FuncOp function) {
  if (const absl::Status status = CheckStraightLine(function); !status.ok())
    return function.emitOpError("cannot be planned: ") << std::string(status.message());
  for (mlir::Operation& op : function.front().without_terminator()) {
    if (mlir::isa<EmptyOp>(op)) continue;
    auto fusion = mlir::dyn_cast<FusionOp>(op);
    if (!fusion) return op.emitOpError("has no buffer before keen-fuse has run");
    const mlir::Value updated = fusion.getUpdatedInput();
    if (updated && (mlir::isa<mlir::BlockArgument>(updated) || !updated.hasOneUse()))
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
    PlanDonations(function);
  }
};

}  // namespace
}  // namespace keen::ir
