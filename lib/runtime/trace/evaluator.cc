#include "lib/runtime/trace/evaluator.h"

#include <algorithm>

#include "lib/runtime/mesh/sharded_plan.h"
#include "lib/runtime/trace/device_schedule.h"
#include "lib/support/profile.h"
#include "lib/support/statistics.h"

namespace keen {
namespace {

using Slot = PendingOps::Slot;

}  // namespace

absl::Status Evaluator::Run(absl::Span<const int> targets, bool is_final, const char* reason) {
  ProfileSpan span("flush", "flush");
  selection_.SelectNodes(targets);
  if (span) {
    span.Add("reason", reason);
    int op_count = 0;
    for (const int node : selection_.nodes) op_count += ops_.nodes[node].recipe->op_count;
    span.Add("ops", op_count);
  }
  const bool is_sharded = ops_.mesh != nullptr && SelectionIsSharded();
  absl::Status status;
  if (ops_.involves_accelerator && !is_sharded) [[unlikely]] {
    status = RunByDevice(is_final);
  } else {
    selection_.NumberValues(is_final);
    status = is_sharded ? Finish(RunSharded(), is_final) : RunOnHost(is_final);
  }
  if (status.ok()) Count(KEEN_COUNTER_FLUSHES);
  return status;
}

bool Evaluator::SelectionIsSharded() const {
  const auto is_sharded = [&](int slot) {
    return ops_.slots[slot].buffer != nullptr && ShardsOf(*ops_.slots[slot].buffer) != nullptr;
  };
  return std::ranges::any_of(selection_.nodes, [&](int node) {
    return ops_.nodes[node].recipe->mesh != nullptr ||
           std::ranges::any_of(ops_.OperandsOf(ops_.nodes[node]), is_sharded);
  });
}

absl::Span<Ref<Buffer>> Evaluator::NewOutputs() {
  outputs_.resize(selection_.stored.size());
  return absl::MakeSpan(outputs_);
}

[[gnu::always_inline]] inline absl::Status Evaluator::Finish(absl::Status status, bool is_final) {
  for (size_t i = 0; status.ok() && i < outputs_.size(); ++i)
    ops_.Finish(selection_.stored[i], std::move(outputs_[i]), is_final);
  outputs_.clear();
  return status;
}

absl::Status Evaluator::RunOnHost(bool is_final) {
  const auto may_overwrite = [&](int input) {
    const Slot& slot = ops_.slots[selection_.inputs[input]];
    return is_final && slot.cell && slot.is_orphaned();
  };
  FindPlan();
  if (!latest_.plan().Prepare(latest_.shape(), selection_, policy.tiering))
    return RunOpByOp(is_final);
  return Finish(
      latest_.plan().Run(latest_.shape(), selection_, policy.tiering,
                         {selection_.input_buffers, may_overwrite, max_threads, NewOutputs()}),
      is_final);
}

// Each op has a plan of its own, which it shares with all traces.
absl::Status Evaluator::RunOpByOp(bool is_final) {
  std::vector<std::vector<int>> stages;
  stages.reserve(selection_.nodes.size());
  for (const int node : selection_.nodes) stages.push_back({node});
  return RunInStages(std::move(stages), Tiering::kOpByOp, is_final);
}

absl::Status Evaluator::RunByDevice(bool is_final) {
  const std::vector<int>& nodes = selection_.nodes;
  const Accelerator* const first = ops_.nodes[nodes.front()].accelerator;
  if (std::ranges::all_of(nodes, [&](int node) { return ops_.nodes[node].accelerator == first; }))
    return RunStage(policy.tiering, /*may_donate=*/is_final, is_final);
  return RunInStages(ScheduleByDevice(ops_, nodes), policy.tiering, is_final);
}

// What a stage has computed stays, if a later one fails.
absl::Status Evaluator::RunInStages(std::vector<std::vector<int>> stages, Tiering tiering,
                                    bool is_final) {
  std::vector<int>& nodes = selection_.nodes;
  const auto count_uses = [&](int change) {
    for (int index : nodes) {
      for (int slot : ops_.OperandsOf(ops_.nodes[index])) ops_.slots[slot].uses += change;
    }
  };
  // The nodes that a final run leaves out never run, so they keep no value from being overwritten.
  if (is_final) {
    for (Slot& slot : ops_.slots) slot.uses = 0;
    count_uses(1);
  }
  for (std::vector<int>& stage : stages) {
    nodes = std::move(stage);
    KEEN_RETURN_IF_ERROR(RunStage(tiering, /*may_donate=*/is_final, /*is_final=*/false));
    if (is_final) count_uses(-1);
  }
  return absl::OkStatus();
}

absl::Status Evaluator::RunStage(Tiering tiering, bool may_donate, bool is_final) {
  selection_.NumberValues(is_final);
  Accelerator* const accelerator = ops_.nodes[selection_.nodes.front()].accelerator;
  NoteBusy(accelerator);
  const auto may_overwrite = [&](int input) {
    const int index = selection_.inputs[input];
    const Slot& slot = ops_.slots[index];
    return may_donate && (is_final || selection_.HasAllUsesOf(index)) && slot.cell &&
           slot.is_orphaned();
  };
  FindPlan();
  return Finish(
      latest_.plan().RunAt(accelerator, latest_.shape(), selection_, tiering,
                           {selection_.input_buffers, may_overwrite, max_threads, NewOutputs()}),
      is_final);
}

void Evaluator::NoteBusy(Accelerator* accelerator) {
  if (accelerator != nullptr && std::ranges::count(busy_accelerators, accelerator) == 0)
    busy_accelerators.push_back(accelerator);
}

absl::Status Evaluator::RunSharded() {
  for (const Device* device : ops_.mesh->devices) NoteBusy(device->accelerator);
  PlanKey& key = selection_.key;
  key.insert(key.begin(), {static_cast<uint64_t>(ops_.mesh->id), selection_.stored.size(),
                           selection_.sizes_id[0], selection_.sizes_id[1]});
  for (const Buffer* input : selection_.input_buffers) {
    const Shards* shards = ShardsOf(*input);
    key.push_back(shards != nullptr ? shards->type.rank() : -1);
    if (shards == nullptr) continue;
    key.insert(key.end(), shards->type.shape.begin(), shards->type.shape.end());
    key.insert(key.end(), shards->layout.sharding.begin(), shards->layout.sharding.end());
  }
  const auto build = [&] {
    std::vector<std::optional<Sharding>> shardings;
    for (const Buffer* input : selection_.input_buffers) {
      const Shards* shards = ShardsOf(*input);
      shardings.push_back(shards != nullptr ? std::optional(shards->layout.sharding)
                                            : std::nullopt);
    }
    Program program = selection_.BuildProgram();
    program.RemoveDeadInstructions();
    return ShardedPlan::Create(*ops_.mesh, program, shardings);
  };
  KEEN_ASSIGN_OR_RETURN(const auto plan, FindShardedPlan(key, build));
  return plan->Run(selection_.input_buffers, max_threads, NewOutputs());
}

}  // namespace keen
