#include "lib/runtime/trace/trace.h"

#include <algorithm>

#include "lib/runtime/device/residence.h"
#include "lib/runtime/mesh/shards.h"
#include "lib/runtime/trace/trace_team.h"
#include "lib/support/elastic_pool.h"

namespace keen {
namespace {

constexpr char kWait[] = "the client waits";
constexpr char kRead[] = "a value is read";
constexpr char kClientMemory[] = "an op reads large memory that the client can write";

}  // namespace

absl::Status Trace::Record(Ref<Recipe> recipe, TensorRefs operands, int max_threads,
                           Accelerator* accelerator, Cells& results, const char* graph_node) {
  // Before taking the lock, so that no thread ever holds two.
  const DeviceMesh* mesh = recipe->mesh;
  for (const Source& source : recipe->inputs) {
    if (source.kind != Source::kOperand) continue;
    const Cell& cell = *operands[source.index]->cell;
    Trace* owner = cell.pending_in();
    if (owner == this) continue;
    if (owner != nullptr) KEEN_RETURN_IF_ERROR(owner->FlushFor(cell));
    // An op is on the mesh of its first sharded operand, unless it names one.
    if (const Shards* shards = ShardsOf(*cell.buffer); shards != nullptr && mesh == nullptr)
      mesh = shards->layout.mesh;
  }

  std::unique_lock<std::mutex> lock(mutex_);
  if (cut_policy_.ShouldCutBefore(*recipe, ops_)) {
    FlushTeam(lock);
    KEEN_RETURN_IF_ERROR(FlushLocked("the trace has reached its bound"));
  }
  if (accelerator != nullptr && recipe->is_shape_arithmetic && AreOnHost(*recipe, operands))
    accelerator = nullptr;
  // No one accelerator has to hold the whole of a sharded value.
  Accelerator* const holder = mesh == nullptr && ops_.mesh == nullptr ? accelerator : nullptr;
  if (!memory_check_.Fits(*recipe, holder, ops_)) {
    // Running the trace lets go of the memory that only it holds.
    KEEN_RETURN_IF_ERROR(FlushLocked("memory is short"));
    KEEN_RETURN_IF_ERROR(CheckFreeMemoryAt(holder, recipe->computed_bytes));
  }
  if (mesh != nullptr) [[unlikely]] {
    if (ops_.mesh != nullptr && ops_.mesh != mesh)
      KEEN_RETURN_IF_ERROR(FlushLocked("an op is on another mesh"));
    ops_.mesh = mesh;
  }
  evaluator_.max_threads =
      ops_.nodes.empty() ? max_threads : std::min(evaluator_.max_threads, max_threads);
  cut_policy_.Note(*recipe, ops_);
  ++recorded_count_;

  const PendingOps::Size before = ops_.size();
  bool must_run_now = false;
  absl::Status status =
      ops_.Append({std::move(recipe), accelerator, graph_node}, operands, results, must_run_now);
  if (status.ok() && must_run_now) status = FlushLocked(kClientMemory);
  if (!status.ok()) {
    results.clear();
    ops_.Truncate(before);
  }
  return status;
}

Accelerator* Trace::Locate(const Cell& cell) {
  const std::scoped_lock lock(mutex_);
  return ops_.Locate(cell);
}

bool Trace::AreOnHost(const Recipe& recipe, TensorRefs operands) const {
  return std::ranges::all_of(recipe.inputs, [&](const Source& source) {
    return source.kind != Source::kOperand || ops_.Locate(*operands[source.index]->cell) == nullptr;
  });
}

bool Trace::RunsAtOnceOn(const Tensor& operand) {
  if (operand.cell->pending_in() != nullptr) return false;
  const Buffer& buffer = *operand.cell->buffer;
  return ByteSize(buffer) > kMaxSnapshotBytes && buffer.client_can_write();
}

void Trace::set_team(std::weak_ptr<TraceTeam> team) {
  const std::scoped_lock lock(mutex_);
  team_ = std::move(team);
}

void Trace::FlushTeam(std::unique_lock<std::mutex>& lock) {
  // Replicas that have threads of their own each cut their own trace, where their own op does.
  if (team_.expired() || IsRunningTogether()) return;
  const std::weak_ptr<TraceTeam> weak = team_;
  lock.unlock();
  if (const std::shared_ptr<TraceTeam> team = weak.lock()) team->Flush().IgnoreError();
  lock.lock();
}

absl::Status Trace::FlushLocked(const char* reason) {
  wanted_.clear();
  for (size_t index = 0; index < ops_.slots.size(); ++index) {
    if (ops_.slots[index].is_wanted()) wanted_.push_back(index);
  }
  if (!wanted_.empty()) KEEN_RETURN_IF_ERROR(evaluator_.Run(wanted_, /*is_final=*/true, reason));
  ops_.Truncate({});
  return absl::OkStatus();
}

PlanPolicy Trace::StartOver(PlanPolicy policy) {
  const std::scoped_lock lock(mutex_);
  if (!ops_.nodes.empty()) FlushLocked("a session's run begins or ends").IgnoreError();
  cut_policy_ = {};
  return std::exchange(evaluator_.policy, policy);
}

absl::Status Trace::Flush() {
  const std::scoped_lock lock(mutex_);
  return FlushLocked(kWait);
}

absl::Status Trace::FlushAndWait() {
  std::unique_lock<std::mutex> lock(mutex_);
  absl::Status status = FlushLocked(kWait);
  // Others who wait for this trace must find them too, until they are done.
  const auto busy = evaluator_.busy_accelerators;
  const uint64_t activity = recorded_count_;
  lock.unlock();
  if (busy.empty()) return status;
  for (Accelerator* accelerator : busy) status.Update(accelerator->Synchronize());
  lock.lock();
  if (status.ok() && activity == recorded_count_) evaluator_.busy_accelerators.clear();
  return status;
}

absl::Status Trace::FlushFor(const Cell& cell) {
  std::unique_lock<std::mutex> lock(mutex_);
  if (cell.pending_in() == this) FlushTeam(lock);
  if (cell.pending_in() != this) return absl::OkStatus();
  // Other tasks would take a second try for the next collective.
  const bool may_try_again = ops_.mesh == nullptr || !ops_.mesh->spans_tasks;
  if (absl::Status status = FlushLocked(kRead); status.ok() || !may_try_again) return status;
  // Some other value may be the one that does not fit.
  return evaluator_.Run({cell.slot}, /*is_final=*/false, kRead);
}

absl::Status Trace::FlushAndWaitIfCostly() {
  if (const std::scoped_lock lock(mutex_);
      ops_.cost < kMaxCostBetweenChecks || ops_.op_count < kMinOpsBetweenChecks)
    return absl::OkStatus();
  return FlushAndWait();
}

absl::Status Trace::FlushIfUnchanged(uint64_t activity) {
  const std::scoped_lock lock(mutex_);
  return recorded_count_ == activity ? FlushLocked("the caller is quiet") : absl::OkStatus();
}

uint64_t Trace::activity() {
  const std::scoped_lock lock(mutex_);
  return recorded_count_;
}

absl::Status Trace::EvaluateOnly(const Cell& cell) {
  const std::scoped_lock lock(mutex_);
  return cell.pending_in() == this ? evaluator_.Run({cell.slot}, /*is_final=*/false,
                                                    "an op needs the values of an operand")
                                   : absl::OkStatus();
}

void Trace::DropIfUnreferenced() {
  const std::scoped_lock lock(mutex_);
  if (std::ranges::none_of(ops_.slots, &PendingOps::Slot::is_wanted)) ops_.Truncate({});
}

absl::Status Trace::StopReading(const Buffer& buffer) {
  const std::scoped_lock lock(mutex_);
  for (PendingOps::Slot& slot : ops_.slots) {
    if (slot.buffer != &buffer) continue;
    if (ByteSize(buffer) > kMaxSnapshotBytes && slot.uses > 0) return FlushLocked(kClientMemory);
    KEEN_RETURN_IF_ERROR(ops_.ReplaceByCopy(slot));
  }
  return absl::OkStatus();
}

}  // namespace keen
