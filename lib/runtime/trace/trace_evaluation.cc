// Turning a part of the trace into a plan, and running it.
#include <algorithm>
#include <map>

#include "lib/runtime/device/residence.h"
#include "lib/runtime/mesh/sharded_plan.h"
#include "lib/runtime/trace/trace.h"
#include "lib/support/options.h"
#include "lib/support/profile.h"
#include "lib/support/statistics.h"

namespace keen {

absl::Status Trace::Run(absl::Span<const int> targets, bool is_final, const char* reason) {
  ProfileSpan span("flush", "flush");
  Selection& selection = selection_;
  SelectNodes(targets);
  if (span) {
    span.Add("reason", reason);
    span.Add("ops", selection.nodes.size());
  }
  const bool is_sharded = mesh_ != nullptr && SelectionIsSharded();
  absl::Status status;
  if (involves_accelerator_ && !is_sharded) [[unlikely]] {
    status = RunInStages(is_final);
  } else {
    NumberValues(is_final);
    status = Finish(is_sharded ? RunSharded() : RunPlain(is_final), is_final);
  }
  if (status.ok()) Count(KEEN_COUNTER_FLUSHES);
  return status;
}

bool Trace::SelectionIsSharded() const {
  const auto is_sharded = [&](int slot) {
    return slots_[slot].buffer != nullptr && ShardsOf(*slots_[slot].buffer) != nullptr;
  };
  return std::ranges::any_of(selection_.nodes, [&](int node) {
    return nodes_[node].recipe->mesh != nullptr ||
           std::ranges::any_of(OperandsOf(nodes_[node]), is_sharded);
  });
}

[[gnu::always_inline]] inline absl::Status Trace::Finish(absl::Status status, bool is_final) {
  Selection& selection = selection_;
  for (size_t i = 0; status.ok() && i < selection.stored.size(); ++i) {
    Slot& slot = slots_[selection.stored[i]];
    slot.cell->buffer = std::move(selection.stored_buffers[i]);
    if (!is_final) {
      slot.buffer = slot.cell->buffer.get();
      slot.buffer->AddPendingReader();
      IndexFinished(selection.stored[i]);
      input_bytes_since_scan_ += ByteSize(*slot.buffer);
    }
    slot.cell->trace.store(nullptr, std::memory_order_release);
  }
  selection.stored_buffers.clear();
  return status;
}

absl::Status Trace::RunPlain(bool is_final) {
  Selection& selection = selection_;
  const auto may_overwrite = [&](int input) {
    const Slot& slot = slots_[selection.inputs[input]];
    return is_final && slot.cell && slot.is_orphaned();
  };
  return latest_plan_.Find(selection.key, [&] { return BuildProgram(); })
      .Run(selection.input_buffers, may_overwrite, max_threads_,
           absl::MakeSpan(selection.stored_buffers));
}

// The host and the accelerators take turns, and each runs all of its nodes that are ready. What a
// stage has computed stays, if a later one fails.
absl::Status Trace::RunInStages(bool is_final) {
  std::vector<int>& nodes = selection_.nodes;
  const Accelerator* const first = nodes_[nodes.front()].accelerator;
  if (std::ranges::all_of(nodes, [&](int node) { return nodes_[node].accelerator == first; }))
    return RunStage(/*may_donate=*/is_final, is_final);

  using Stage = std::pair<int, int>;  // a round, and a turn in it
  absl::flat_hash_map<int, Stage> stage_of;
  std::map<Stage, std::vector<int>> stages;
  // The nodes that a final run leaves out never run, so they keep no value from being overwritten.
  if (is_final) {
    for (Slot& slot : slots_) slot.uses = 0;
  }
  for (int index : nodes) {
    const Node& node = nodes_[index];
    Stage stage{0, node.accelerator != nullptr ? node.accelerator->ordinal() : -1};
    for (int slot : OperandsOf(node)) {
      if (is_final) ++slots_[slot].uses;
      if (slots_[slot].buffer != nullptr) continue;
      const auto [round, turn] = stage_of[slots_[slot].node];
      stage.first = std::max(stage.first, turn > stage.second ? round + 1 : round);
    }
    stages[stage_of[index] = stage].push_back(index);
  }
  for (auto& [stage, members] : stages) {
    nodes = std::move(members);
    KEEN_RETURN_IF_ERROR(RunStage(/*may_donate=*/is_final, /*is_final=*/false));
    if (!is_final) continue;
    for (int index : nodes) {
      for (int slot : OperandsOf(nodes_[index])) --slots_[slot].uses;
    }
  }
  return absl::OkStatus();
}

absl::Status Trace::RunStage(bool may_donate, bool is_final) {
  Selection& selection = selection_;
  NumberValues(is_final);
  Accelerator* const accelerator = nodes_[selection.nodes.front()].accelerator;
  NoteBusy(accelerator);
  const auto may_overwrite = [&](int input) {
    const int index = selection.inputs[input];
    const Slot& slot = slots_[index];
    return may_donate && (is_final || selection.uses[index] == slot.uses) && slot.cell &&
           slot.is_orphaned();
  };
  Plan& plan = latest_plan_.Find(selection.key, [&] { return BuildProgram(); });
  return Finish(plan.RunAt(accelerator, selection.input_buffers, may_overwrite, max_threads_,
                           absl::MakeSpan(selection.stored_buffers)),
                is_final);
}

void Trace::NoteBusy(Accelerator* accelerator) {
  if (accelerator != nullptr && std::ranges::count(busy_accelerators_, accelerator) == 0)
    busy_accelerators_.push_back(accelerator);
}

absl::Status Trace::RunSharded() {
  Selection& selection = selection_;
  for (const Device* device : mesh_->devices) NoteBusy(device->accelerator);
  PlanKey& key = selection.key;
  key.insert(key.begin(), {static_cast<uint64_t>(mesh_->id), selection.stored.size()});
  for (const Buffer* input : selection.input_buffers) {
    const Shards* shards = ShardsOf(*input);
    key.push_back(shards != nullptr ? shards->type.rank() : -1);
    if (shards == nullptr) continue;
    key.insert(key.end(), shards->type.shape.begin(), shards->type.shape.end());
    key.insert(key.end(), shards->layout.sharding.begin(), shards->layout.sharding.end());
  }
  const auto build = [&] {
    std::vector<std::optional<Sharding>> shardings;
    for (const Buffer* input : selection.input_buffers) {
      const Shards* shards = ShardsOf(*input);
      shardings.push_back(shards != nullptr ? std::optional(shards->layout.sharding)
                                            : std::nullopt);
    }
    return std::make_shared<ShardedPlan>(*mesh_, BuildProgram(), shardings);
  };
  return FindShardedPlan(key, build)
      ->Run(selection.input_buffers, max_threads_, absl::MakeSpan(selection.stored_buffers));
}

// Takes time in proportion to what it selects, since a long trace may be asked for many constants.
void Trace::SelectNodes(absl::Span<const int> targets) {
  Selection& selection = selection_;
  selection.nodes.clear();
  if (selection.is_selected.size() < nodes_.size()) selection.is_selected.resize(nodes_.size());
  const auto select_producer = [&](int index) {
    const Slot& slot = slots_[index];
    if (slot.buffer != nullptr || selection.is_selected[slot.node] != 0) return;
    selection.nodes.push_back(slot.node);
    selection.is_selected[slot.node] = 1;
  };
  for (int slot : targets) select_producer(slot);
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows as it is walked.
  for (size_t i = 0; i < selection.nodes.size(); ++i) {
    for (int slot : OperandsOf(nodes_[selection.nodes[i]])) select_producer(slot);
  }
  for (int node : selection.nodes) selection.is_selected[node] = 0;
  // A chain is found from its end.
  std::ranges::reverse(selection.nodes);
  if (!std::ranges::is_sorted(selection.nodes)) std::ranges::sort(selection.nodes);
}

// Finds the inputs and the values to store, and writes the key: each node's program and where its
// operands come from, then which values are stored. The operands' types follow from the programs.
void Trace::NumberValues(bool is_final) {
  Selection& selection = selection_;
  selection.inputs.clear();
  selection.input_buffers.clear();
  selection.stored.clear();

  if (selection.uses.size() < slots_.size()) {
    selection.uses.resize(slots_.size());
    selection.numbers.resize(slots_.size());
  }
  size_t words = 2;
  for (int index : selection.nodes) {
    for (int slot : OperandsOf(nodes_[index])) selection.uses[slot] = 0;
    words += 2 + OperandsOf(nodes_[index]).size();
  }
  selection.key.resize(words);
  uint64_t* word = selection.key.data();
  *word++ = PlanGeneration();
  *word++ = selection.nodes.size();

  int next_number = 0;
  for (int index : selection.nodes) {
    const Node& node = nodes_[index];
    word = std::ranges::copy(node.recipe->fingerprint, word).out;
    for (int slot : OperandsOf(node)) {
      if (selection.uses[slot]++ == 0 && slots_[slot].buffer != nullptr) {
        selection.inputs.push_back(slot);
        selection.input_buffers.push_back(slots_[slot].buffer);
        selection.numbers[slot] = -static_cast<int>(selection.inputs.size());
      }
      *word++ = selection.numbers[slot];
    }
    for (size_t i = 0; i < node.recipe->program.results.size(); ++i) {
      selection.numbers[node.first_result + i] = next_number++;
      selection.uses[node.first_result + i] = 0;
    }
  }

  for (int index : selection.nodes) {
    const Node& node = nodes_[index];
    for (size_t i = 0; i < node.recipe->program.results.size(); ++i) {
      const int slot = node.first_result + static_cast<int>(i);
      const bool is_read_later = !is_final && selection.uses[slot] < slots_[slot].uses;
      if (slots_[slot].is_wanted() || (slots_[slot].buffer == nullptr && is_read_later)) {
        selection.stored.push_back(slot);
        selection.key.push_back(selection.numbers[slot]);
      }
    }
  }
  selection.stored_buffers.resize(selection.stored.size());
}

Program Trace::BuildProgram() const {
  const Selection& selection = selection_;
  Program program;
  for (int index : selection.nodes) {
    const Node& node = nodes_[index];
    const absl::Span<const int> operands = OperandsOf(node);
    for (size_t i = 0; i < operands.size(); ++i) {
      const bool is_next_input =
          -selection.numbers[operands[i]] == static_cast<int>(program.inputs.size()) + 1;
      if (!is_next_input) continue;
      // A sharding refers to the shape that the value was computed in.
      const Shards* shards = ShardsOf(*slots_[operands[i]].buffer);
      program.inputs.push_back(shards != nullptr ? shards->type : node.recipe->program.inputs[i]);
    }
  }

  std::vector<ValueId> computed;
  const auto value_of = [&](int slot) {
    const int number = selection.numbers[slot];
    return number < 0 ? -number - 1 : computed[number];
  };
  for (int index : selection.nodes) {
    std::vector<ValueId> arguments;
    for (int slot : OperandsOf(nodes_[index])) arguments.push_back(value_of(slot));
    for (ValueId result : program.AppendCall(nodes_[index].recipe->program, arguments))
      computed.push_back(result);
  }
  for (int slot : selection.stored) program.results.push_back(value_of(slot));
  program.RemoveDeadInstructions();
  return program;
}

}  // namespace keen
