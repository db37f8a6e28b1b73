#include "lib/session/replay.h"

#include <algorithm>
#include <ranges>

#include "lib/runtime/context.h"
#include "lib/runtime/dispatch.h"
#include "lib/runtime/thread_state.h"

namespace keen::session {
namespace {

using Slots = std::vector<Ref<Cell>>;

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
         (std::ranges::any_of(ops, computes) && recipe.computed_bytes <= 8 * input_bytes);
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
    Trace::Cells cells;
    KEEN_RETURN_IF_ERROR(ThreadState::Current().trace.Record(
        *recipe, operands, site.context->max_threads(), nullptr, cells));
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

}  // namespace

absl::StatusOr<std::shared_ptr<const Replay>> Replay::From(const CallSite& site,
                                                           Recording recording) {
  auto replay = std::make_shared<Replay>(std::move(recording));
  KEEN_RETURN_IF_ERROR(replay->Fold(site));
  replay->MarkLastUses();
  return replay;
}

// Records the fixed steps, keeps those of their results that the others need, and computes them.
absl::Status Replay::Fold(const CallSite& site) {
  auto& [slots, steps, results, variables] = recording_;
  const Slots given = slots;
  for (const Step& step : steps) {
    if (step.is_fixed) KEEN_RETURN_IF_ERROR(RunStep(site, step, slots).status());
  }
  std::vector<bool> is_needed(slots.size());
  for (const Operand& result : results) is_needed[result.slot] = true;
  std::vector<Step> kept;
  for (Step& step : std::views::reverse(steps)) {
    if (const auto* recipe = std::get_if<Ref<Recipe>>(&step.action)) {
      const bool is_used = std::ranges::any_of(
          step.outputs, [&](const Operand& output) { return is_needed[output.slot]; });
      if (!is_used || (step.is_fixed && IsWorthStoring(**recipe))) continue;
    }
    for (const Operand& output : step.outputs) slots[output.slot] = nullptr;
    for (const Operand& input : step.inputs) {
      if (input.slot >= 0) is_needed[input.slot] = true;
    }
    kept.push_back(std::move(step));
  }
  steps.assign(std::make_move_iterator(kept.rbegin()), std::make_move_iterator(kept.rend()));
  for (size_t slot = 0; slot < slots.size(); ++slot) {
    if (!is_needed[slot]) slots[slot] = nullptr;
  }
  KEEN_RETURN_IF_ERROR(ThreadState::Current().trace.Flush());
  for (size_t slot = 0; slot < slots.size(); ++slot) {
    if (slots[slot] && !given[slot]) bytes_ += slots[slot]->buffer->size();
  }
  return absl::OkStatus();
}

void Replay::MarkLastUses() {
  std::vector<bool> is_used_later(recording_.slots.size());
  for (const Operand& result : recording_.results) is_used_later[result.slot] = true;
  for (Step& step : std::views::reverse(recording_.steps)) {
    for (const std::vector<Operand>* operands : {&step.outputs, &step.inputs}) {
      for (const Operand& operand : *operands) {
        if (operand.slot < 0 || is_used_later[operand.slot]) continue;
        is_used_later[operand.slot] = true;
        step.finished.push_back(operand.slot);
      }
    }
  }
}

bool Replay::IsCurrent() const {
  return std::ranges::all_of(recording_.variables, [](const VariableValue& read) {
    const std::scoped_lock lock(read.variable->mutex);
    const std::optional<Tensor>& value = read.variable->value;
    return value && value->cell == read.value.cell && value->type == read.value.type;
  });
}

std::optional<Handles> Replay::Run(const CallSite& site, HandleSpan feeds) const {
  Slots slots = recording_.slots;
  for (size_t i = 0; i < feeds.size(); ++i) slots[i] = feeds[i]->direct()->cell;
  for (const Step& step : recording_.steps) {
    if (!site.cancellation->Check().ok() || !RunStep(site, step, slots).value_or(false))
      return std::nullopt;
    for (const int slot : step.finished) slots[slot] = nullptr;
  }
  Handles results;
  for (const Operand& result : recording_.results)
    results.push_back(MakeRef<Handle>(Tensor{result.type, slots[result.slot], &Device::Host()}));
  return results;
}

}  // namespace keen::session
