#include "lib/compiler/symbolic/symbolic_program.h"

#include "lib/compiler/symbolic/variant.h"
#include "lib/support/status.h"

namespace keen {
namespace {

using compiler::Constant;
using compiler::Variant;

// The passes fold constants, so those that vary must be hidden from them.
Program WithConstantsAsInputs(const Program& program, absl::Span<const Constant> constants) {
  Program result{.inputs = program.inputs};
  for (const Constant& constant : constants) {
    if (!constant.bits) result.inputs.push_back({constant.dtype, {}});
  }
  auto next_input = static_cast<ValueId>(program.inputs.size());
  const auto renamed = [&, added = result.value_count() - next_input](ValueId value) {
    return program.IsInput(value) ? value : value + added;
  };
  result.instructions = program.instructions;
  for (Instruction& op : result.instructions) {
    for (ValueId& operand : op.operands) operand = renamed(operand);
    if (op.opcode != Opcode::kConstant) continue;
    if (!constants.front().bits) op = {{Opcode::kBroadcast, op.type}, {next_input++}, op.origin};
    constants.remove_prefix(1);
  }
  for (const ValueId value : program.results) result.results.push_back(renamed(value));
  result.RemoveDeadInstructions();
  return result;
}

}  // namespace

SymbolicProgram::SymbolicProgram(PlanTarget target) : target_(target) {}

SymbolicProgram::~SymbolicProgram() = default;

std::optional<PlannedProgram> SymbolicProgram::Find(const ProgramSizes& sizes) const {
  for (const auto& variant : variants()) {
    if (!variant->Admits(sizes)) continue;
    if (absl::StatusOr<PlannedProgram> plan = variant->At(sizes); plan.ok())
      return *std::move(plan);
  }
  return std::nullopt;
}

std::string SymbolicProgram::DescribeFailure(const ProgramSizes& sizes) const {
  return variants().empty() ? "" : variants().back()->DescribeFailure(sizes);
}

absl::StatusOr<PlannedProgram> SymbolicProgram::Add(const Program& program,
                                                    const ProgramSizes& sizes, int dump_id) {
  std::vector<Constant> constants;
  std::unique_lock<std::mutex> lock(mutex_);
  if (!constants_) constants_.emplace(sizes.constants.begin(), sizes.constants.end());
  for (const Instruction& op : program.instructions) {
    if (op.opcode != Opcode::kConstant) continue;
    std::optional<uint64_t>& usual = (*constants_)[constants.size()];
    constants.push_back({op.type.dtype, usual == op.bits ? usual : std::nullopt});
    if (count_ < kMaxVariants) usual = constants.back().bits;
  }
  lock.unlock();

  KEEN_ASSIGN_OR_RETURN(
      const compiler::FusedProgram fused,
      compiler::Fuse(WithConstantsAsInputs(program, constants), target_, dump_id));

  lock.lock();
  // Another thread may have been quicker.
  if (std::optional<PlannedProgram> plan = Find(sizes)) return *std::move(plan);
  auto variant = std::make_unique<const Variant>(fused, sizes, std::move(constants), variants());
  KEEN_ASSIGN_OR_RETURN(PlannedProgram plan, variant->At(sizes));
  if (count_ < kMaxVariants) {
    variants_[count_] = std::move(variant);
    count_.fetch_add(1, std::memory_order_release);
  }
  return plan;
}

}  // namespace keen
