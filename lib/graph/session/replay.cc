#include "lib/graph/session/replay.h"

#include <algorithm>
#include <ranges>

#include "absl/functional/function_ref.h"
#include "lib/runtime/context/context.h"
#include "lib/runtime/eager/dispatch.h"
#include "lib/runtime/trace/thread_state.h"

namespace keen::session {
namespace {

using Slots = std::vector<Ref<Cell>>;

// Folding serves weights that are transposed, scaled or widened. So what it keeps may be a multiple
// of the constants and variables, and a little more, but does not grow with the length of a loop.
constexpr size_t kMaxGrowth = 8;
constexpr size_t kSpareFoldedBytes = size_t{32} << 20;

// Whether storing its result beats fusing it into what reads that, as views and broadcasts are.
bool IsWorthStoring(const Recipe& recipe) {
  constexpr size_t kSmallBytes = 4096;
  size_t input_bytes = 0;
  for (const TensorType& input : recipe.program.inputs) input_bytes += input.byte_size();
  const auto computes = [](const Instruction& op) {
    return FamilyOf(op.opcode) != Family::kView && FamilyOf(op.opcode) != Family::kSource;
  };
  const auto is_costly = [](const Instruction& op) {
    return FamilyOf(op.opcode) == Family::kContraction;
  };
  const auto& ops = recipe.program.instructions;
  return recipe.computed_bytes <= kSmallBytes || std::ranges::any_of(ops, is_costly) ||
         (std::ranges::any_of(ops, computes) && recipe.computed_bytes <= kMaxGrowth * input_bytes);
}

// False if it came out otherwise.
absl::StatusOr<bool> RunStep(const CallSite& site, const Replay::Step& step, Slots& slots) {
  absl::InlinedVector<Tensor, 4> inputs(step.inputs.size());
  absl::InlinedVector<const Tensor*, 4> operands(inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Replay::Operand& input = step.inputs[i];
    // An operand whose type is all that counts has no cell.
    inputs[i] = {input.type, input.slot >= 0 ? slots[input.slot] : nullptr, &Device::Host()};
    operands[i] = &inputs[i];
  }
  if (const auto* recipe = std::get_if<Ref<Recipe>>(&step.action)) {
    Cells cells;
    KEEN_RETURN_IF_ERROR(ThreadState::Current().trace.Record(
        *recipe, operands, site.context->max_threads(), nullptr, cells, step.node_name));
    for (size_t i = 0; i < cells.size(); ++i) slots[step.outputs[i].slot] = std::move(cells[i]);
    return true;
  }
  if (const auto* expected = std::get_if<Replay::SameValue>(&step.action)) {
    KEEN_ASSIGN_OR_RETURN(const HostTensor value, inputs[0].Evaluate());
    return absl::string_view(value.data(), value.type.byte_size()) == expected->bytes;
  }
  const auto& call = std::get<Replay::Redispatch>(step.action);
  Tensors results;
  KEEN_RETURN_IF_ERROR(
      Dispatch(site, *call.device, *call.op, call.attrs, operands, kMaxArgumentCount, results));
  for (size_t i = 0; i < results.size(); ++i) {
    if (results[i].type != step.outputs[i].type) return false;
    slots[step.outputs[i].slot] = std::move(results[i].cell);
  }
  return true;
}

// Notes after which step each slot can be emptied. Those in `is_kept` never are.
void MarkLastUses(std::vector<Replay::Step>& steps, std::vector<bool> is_kept) {
  for (Replay::Step& step : std::views::reverse(steps)) {
    for (const std::vector<Replay::Operand>* operands : {&step.outputs, &step.inputs}) {
      for (const Replay::Operand& operand : *operands) {
        if (operand.slot < 0 || is_kept[operand.slot]) continue;
        is_kept[operand.slot] = true;
        step.finished.push_back(operand.slot);
      }
    }
  }
}

// False if one came out otherwise.
absl::StatusOr<bool> RunSteps(const CallSite& site, const std::vector<Replay::Step>& steps,
                              Slots& slots) {
  for (const Replay::Step& step : steps) {
    KEEN_RETURN_IF_ERROR(CheckCancellation(site));
    KEEN_ASSIGN_OR_RETURN(const bool is_same, RunStep(site, step, slots));
    if (!is_same) return false;
    for (const int slot : step.finished) slots[slot] = nullptr;
  }
  return true;
}

// Of `steps`, those that give what `is_needed`, and that `is_skipped` does not take out. Adds their
// inputs to `is_needed`. The last step is asked about first.
std::vector<Replay::Step> NeededSteps(const std::vector<Replay::Step>& steps,
                                      std::vector<bool>& is_needed,
                                      absl::FunctionRef<bool(const Replay::Step&)> is_skipped) {
  std::vector<Replay::Step> needed;
  for (const Replay::Step& step : std::views::reverse(steps)) {
    const bool is_used = !std::holds_alternative<Ref<Recipe>>(step.action) ||
                         std::ranges::any_of(step.outputs, [&](const Replay::Operand& output) {
                           return is_needed[output.slot];
                         });
    if (!is_used || is_skipped(step)) continue;
    for (const Replay::Operand& input : step.inputs) {
      if (input.slot >= 0) is_needed[input.slot] = true;
    }
    needed.push_back(step);
  }
  std::ranges::reverse(needed);
  return needed;
}

}  // namespace

absl::StatusOr<std::shared_ptr<const Replay>> Replay::From(const CallSite& site,
                                                           Recording recording) {
  auto replay = std::make_shared<Replay>(std::move(recording));
  KEEN_RETURN_IF_ERROR(replay->Fold(site));
  return replay;
}

// Computes the results of fixed steps that the other steps need, and keeps them in place of those
// steps. Nothing else is stored on the way.
absl::Status Replay::Fold(const CallSite& site) {
  auto& [slots, steps, results, variables] = recording_;
  std::optional<Slots> values = InitialSlots();
  if (!values) return absl::AbortedError("a variable has changed");
  size_t budget = kSpareFoldedBytes;
  for (const Ref<Cell>& given : *values) {
    if (given) budget += kMaxGrowth * given->buffer->size();
  }

  std::vector<bool> is_result(slots.size());
  for (const Operand& result : results) is_result[result.slot] = true;
  std::vector<bool> is_needed = is_result;
  std::vector<bool> is_folded(slots.size());
  std::vector<Step> kept = NeededSteps(steps, is_needed, [&](const Step& step) {
    if (!step.is_fixed) return false;
    const Recipe& recipe = *std::get<Ref<Recipe>>(step.action);
    const size_t available = std::min(budget - bytes_, site.context->max_folded_bytes());
    if (recipe.computed_bytes > available || !IsWorthStoring(recipe)) return false;
    bytes_ += recipe.computed_bytes;
    for (const Operand& output : step.outputs) is_folded[output.slot] = is_needed[output.slot];
    return true;
  });

  std::vector<bool> feeds_folded = is_folded;
  std::vector<Step> folding =
      NeededSteps(steps, feeds_folded, [](const Step& step) { return !step.is_fixed; });
  MarkLastUses(folding, is_folded);
  KEEN_RETURN_IF_ERROR(RunSteps(site, folding, *values).status());
  KEEN_RETURN_IF_ERROR(ThreadState::Current().trace.Flush());
  for (size_t slot = 0; slot < slots.size(); ++slot) {
    if (is_folded[slot]) slots[slot] = std::move((*values)[slot]);
    if (!is_needed[slot]) slots[slot] = nullptr;
  }
  steps = std::move(kept);
  MarkLastUses(steps, std::move(is_result));
  return absl::OkStatus();
}

bool Replay::IsCurrent() const {
  return std::ranges::all_of(recording_.variables, [](const VariableRead& read) {
    const std::scoped_lock lock(read.variable->mutex);
    return read.variable->version() == read.version;
  });
}

std::optional<Slots> Replay::InitialSlots() const {
  Slots slots = recording_.slots;
  for (const VariableRead& read : recording_.variables) {
    const std::scoped_lock lock(read.variable->mutex);
    const std::optional<Tensor>& value = read.variable->value();
    if (!value || read.variable->version() != read.version) return std::nullopt;
    slots[read.slot] = value->cell;
  }
  return slots;
}

std::optional<Handles> Replay::Run(const CallSite& site, HandleSpan feeds) const {
  std::optional<Slots> initial = InitialSlots();
  if (!initial) return std::nullopt;
  Slots& slots = *initial;
  for (size_t i = 0; i < feeds.size(); ++i) slots[i] = feeds[i]->direct()->cell;
  if (!RunSteps(site, recording_.steps, slots).value_or(false)) return std::nullopt;
  Handles results;
  for (const Operand& result : recording_.results)
    results.push_back(MakeRef<Handle>(Tensor{result.type, slots[result.slot], &Device::Host()}));
  return results;
}

}  // namespace keen::session
