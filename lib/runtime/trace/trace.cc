// Recording, and deciding when to cut.
#include "lib/runtime/trace/trace.h"

#include <algorithm>

#include "lib/runtime/device/residence.h"
#include "lib/runtime/mesh/shards.h"
#include "lib/runtime/trace/trace_team.h"
#include "lib/support/elastic_pool.h"

namespace keen {
namespace {

// Past either bound a trace is cut where it began, in the sense of the last few ops being the
// same, so that a loop that never reads yields the same trace each time. Past twice the bound it
// is cut anywhere.
constexpr size_t kMaxNodes = 1024;
constexpr size_t kMaxOrphanedBytes = size_t{16} << 20;  // inputs that only the trace keeps alive

// Looking through the slots costs nothing beside moving this much memory.
constexpr size_t kBytesBetweenScans = size_t{4} << 20;

// Up to this size, copying memory that a client may overwrite is cheaper than losing fusion.
constexpr size_t kMaxSnapshotBytes = size_t{64} << 10;

constexpr char kWait[] = "the client waits";
constexpr char kRead[] = "a value is read";
constexpr char kClientMemory[] = "an op reads large memory that the client can write";

// A trace of one op is found to have a cell sooner by looking than by hashing.
constexpr int kUnindexedSlots = 6;

absl::StatusOr<Ref<Cell>> CopyOf(const Buffer& buffer) {
  KEEN_ASSIGN_OR_RETURN(Ref<Buffer> copy, CopyTo(LocationOf(buffer), buffer));
  return MakeRef<Cell>(std::move(copy));
}

}  // namespace

absl::Status Trace::Record(Ref<Recipe> recipe, TensorRefs operands, int max_threads,
                           Accelerator* accelerator, Cells& results) {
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
  const uint64_t history = (history_ << 8) ^ recipe->fingerprint[0];
  if (ShouldCutBefore(history)) {
    FlushTeam(lock);
    KEEN_RETURN_IF_ERROR(FlushLocked("the trace has reached its bound"));
  }
  if (accelerator != nullptr && recipe->is_shape_arithmetic && AreOnHost(*recipe, operands))
    accelerator = nullptr;
  // No one accelerator has to hold the whole of a sharded value.
  Accelerator* const holder = mesh == nullptr && mesh_ == nullptr ? accelerator : nullptr;
  if (!HasMemoryFor(*recipe, holder)) {
    // Running the trace lets go of the memory that only it holds.
    KEEN_RETURN_IF_ERROR(FlushLocked("memory is short"));
    KEEN_RETURN_IF_ERROR(CheckFreeMemoryAt(holder, recipe->computed_bytes));
  }
  if (mesh != nullptr) [[unlikely]] {
    if (mesh_ != nullptr && mesh_ != mesh)
      KEEN_RETURN_IF_ERROR(FlushLocked("an op is on another mesh"));
    mesh_ = mesh;
  }
  if (nodes_.empty()) first_history_ = history;
  max_threads_ = nodes_.empty() ? max_threads : std::min(max_threads_, max_threads);
  history_ = history;
  ++recorded_count_;
  involves_accelerator_ |= accelerator != nullptr;

  const size_t node_count = nodes_.size();
  const size_t operand_count = operands_.size();
  const size_t slot_count = slots_.size();
  bool must_run_now = false;
  absl::Status status = Append(std::move(recipe), operands, accelerator, results, must_run_now);
  if (status.ok() && must_run_now) status = FlushLocked(kClientMemory);
  if (!status.ok()) {
    results.clear();
    Truncate(node_count, operand_count, slot_count);
  }
  return status;
}

Accelerator* Trace::Locate(const Cell& cell) {
  const std::scoped_lock lock(mutex_);
  return LocateLocked(cell);
}

Accelerator* Trace::LocateLocked(const Cell& cell) const {
  return cell.pending_in() == this ? nodes_[slots_[cell.slot].node].accelerator
                                   : LocationOf(*cell.buffer);
}

bool Trace::AreOnHost(const Recipe& recipe, TensorRefs operands) const {
  return std::ranges::all_of(recipe.inputs, [&](const Source& source) {
    return source.kind != Source::kOperand ||
           LocateLocked(*operands[source.index]->cell) == nullptr;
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

[[gnu::noinline]] void Trace::CountOrphanedBytes() {
  input_bytes_since_scan_ = orphaned_bytes_ = 0;
  for (const Slot& slot : slots_) {
    if (slot.buffer != nullptr && slot.is_orphaned()) orphaned_bytes_ += ByteSize(*slot.buffer);
  }
}

bool Trace::ShouldCutBefore(uint64_t history) {
  if (input_bytes_since_scan_ >= kBytesBetweenScans) CountOrphanedBytes();
  const size_t factor = history == first_history_ ? 1 : 2;
  return nodes_.size() >= factor * kMaxNodes || orphaned_bytes_ >= factor * kMaxOrphanedBytes;
}

// An op whose results cannot fit must fail when it is issued, not when they are read.
bool Trace::HasMemoryFor(const Recipe& recipe, Accelerator* accelerator) {
  result_bytes_since_scan_ += recipe.computed_bytes;
  size_t interval = 8 * kBytesBetweenScans;
  if (accelerator != nullptr) interval = std::min(interval, accelerator->memory_bytes() / 64);
  return result_bytes_since_scan_ < interval || CheckFreeMemory(recipe, accelerator).ok();
}

[[gnu::noinline]] absl::Status Trace::CheckFreeMemory(const Recipe& recipe,
                                                      Accelerator* accelerator) {
  result_bytes_since_scan_ = 0;
  size_t bytes = recipe.computed_bytes;
  for (size_t index = 0; index < slots_.size(); ++index) {
    if (!slots_[index].is_wanted()) continue;
    const Node& node = nodes_[slots_[index].node];
    if (node.accelerator != accelerator) continue;
    const Program& program = node.recipe->program;
    bytes += program.TypeOf(program.results[index - node.first_result]).byte_size();
  }
  return CheckFreeMemoryAt(accelerator, bytes);
}

absl::Status Trace::Append(Ref<Recipe> recipe, TensorRefs operands, Accelerator* accelerator,
                           Cells& results, bool& must_run_now) {
  const int first_operand = static_cast<int>(operands_.size());
  for (const Source& source : recipe->inputs) {
    int slot = 0;
    if (source.kind == Source::kLiteral) {
      // Never shared with another call: that two literals are equal must not shape the plan.
      slot = AddFinishedSlot(nullptr, recipe->literals[source.index].buffer.get());
    } else {
      KEEN_ASSIGN_OR_RETURN(slot, SlotFor(*operands[source.index], must_run_now));
    }
    ++slots_[slot].uses;
    operands_.push_back(slot);
  }
  const int first_result = static_cast<int>(slots_.size());
  const int result_count = static_cast<int>(recipe->program.results.size());
  cost_ += recipe->cost;
  nodes_.push_back({std::move(recipe), first_operand, first_result, accelerator});
  for (int i = 0; i < result_count; ++i) {
    Slot& slot = slots_.emplace_back();
    slot.node = static_cast<int>(nodes_.size()) - 1;
    slot.cell = MakeRef<Cell>(this, first_result + i);
    results.push_back(Ref<Cell>::Adopt(slot.cell.get()));
  }
  return absl::OkStatus();
}

absl::StatusOr<int> Trace::SlotFor(const Tensor& operand, bool& must_run_now) {
  if (operand.cell->pending_in() == this) return operand.cell->slot;
  Buffer* buffer = operand.cell->buffer.get();
  if (const Shards* shards = ShardsOf(*buffer)) {
    // The value was still pending here when Record looked for a mesh, and a flush has come between.
    if (mesh_ == nullptr) mesh_ = shards->layout.mesh;
    if (shards->layout.mesh != mesh_) {
      KEEN_ASSIGN_OR_RETURN(const Ref<Buffer> whole, shards->Assemble());
      return AddFinishedSlot(MakeRef<Cell>(whole), whole.get());
    }
  }
  int index = FindFinished(*operand.cell);
  const bool is_new = index < 0;
  if (is_new) IndexFinished(index = AddFinishedSlot(operand.cell, buffer));
  if (buffer->client_can_write()) {
    if (ByteSize(*buffer) <= kMaxSnapshotBytes || !IsAlignedFor(*buffer, operand.type.dtype)) {
      if (is_new) Truncate(nodes_.size(), operands_.size(), index);
      KEEN_ASSIGN_OR_RETURN(Ref<Cell> copy, CopyOf(*buffer));
      return AddFinishedSlot(copy, copy->buffer.get());
    }
    must_run_now = true;
  }
  return index;
}

int Trace::FindFinished(const Cell& cell) const {
  for (int index = 0; index < std::min<int>(kUnindexedSlots, slots_.size()); ++index) {
    if (slots_[index].cell.get() == &cell) return index;
  }
  if (slot_of_finished_.empty()) return -1;
  const auto found = slot_of_finished_.find(&cell);
  return found == slot_of_finished_.end() ? -1 : found->second;
}

void Trace::IndexFinished(int slot) {
  if (slot >= kUnindexedSlots) slot_of_finished_.emplace(slots_[slot].cell.get(), slot);
}

int Trace::AddFinishedSlot(Ref<Cell> cell, Buffer* buffer) {
  slots_.push_back({.cell = std::move(cell), .buffer = buffer});
  buffer->AddPendingReader();
  input_bytes_since_scan_ += buffer->size();
  if (const DeviceMemory* memory = DeviceMemoryOf(*buffer)) [[unlikely]] {
    input_bytes_since_scan_ += memory->size;
    involves_accelerator_ = true;
  }
  return static_cast<int>(slots_.size()) - 1;
}

void Trace::ReleaseBuffer(Slot& slot) {
  if (slot.buffer == nullptr) return;
  if (slot.cell && !slot_of_finished_.empty()) slot_of_finished_.erase(slot.cell.get());
  std::exchange(slot.buffer, nullptr)->RemovePendingReader();
}

void Trace::Truncate(size_t nodes, size_t operands, size_t slots) {
  for (size_t index = slots; index < slots_.size(); ++index) ReleaseBuffer(slots_[index]);
  slots_.resize(slots);
  operands_.resize(operands);
  nodes_.resize(nodes);
  if (slots != 0) return;
  orphaned_bytes_ = input_bytes_since_scan_ = 0;
  cost_ = 0;
  mesh_ = nullptr;
  involves_accelerator_ = false;
}

absl::Status Trace::FlushLocked(const char* reason) {
  wanted_.clear();
  for (size_t index = 0; index < slots_.size(); ++index) {
    if (slots_[index].is_wanted()) wanted_.push_back(index);
  }
  if (!wanted_.empty()) KEEN_RETURN_IF_ERROR(Run(wanted_, /*is_final=*/true, reason));
  Truncate(0, 0, 0);
  return absl::OkStatus();
}

absl::Status Trace::Flush() {
  const std::scoped_lock lock(mutex_);
  return FlushLocked(kWait);
}

absl::Status Trace::FlushAndWait() {
  std::unique_lock<std::mutex> lock(mutex_);
  absl::Status status = FlushLocked(kWait);
  // Others who wait for this trace must find them too, until they are done.
  const auto busy = busy_accelerators_;
  const uint64_t activity = recorded_count_;
  lock.unlock();
  if (busy.empty()) return status;
  for (Accelerator* accelerator : busy) status.Update(accelerator->Synchronize());
  lock.lock();
  if (status.ok() && activity == recorded_count_) busy_accelerators_.clear();
  return status;
}

absl::Status Trace::FlushFor(const Cell& cell) {
  std::unique_lock<std::mutex> lock(mutex_);
  if (cell.pending_in() == this) FlushTeam(lock);
  if (cell.pending_in() != this) return absl::OkStatus();
  // Other tasks would take a second try for the next exchange.
  const bool may_try_again = mesh_ == nullptr || !mesh_->spans_tasks;
  if (absl::Status status = FlushLocked(kRead); status.ok() || !may_try_again) return status;
  // Some other value may be the one that does not fit.
  return Run({cell.slot}, /*is_final=*/false, kRead);
}

absl::Status Trace::FlushAndWaitIfCostly() {
  // Some tens of milliseconds of compiled code.
  constexpr double kMaxCost = 2e9;
  // With fewer, large values would be stored that fusion avoids.
  constexpr size_t kMinOps = 16;
  if (const std::scoped_lock lock(mutex_); cost_ < kMaxCost || nodes_.size() < kMinOps)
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
  return cell.pending_in() == this
             ? Run({cell.slot}, /*is_final=*/false, "an op needs the values of an operand")
             : absl::OkStatus();
}

void Trace::DropIfUnreferenced() {
  const std::scoped_lock lock(mutex_);
  if (std::ranges::none_of(slots_, &Slot::is_wanted)) Truncate(0, 0, 0);
}

absl::Status Trace::StopReading(const Buffer& buffer) {
  const std::scoped_lock lock(mutex_);
  for (Slot& slot : slots_) {
    if (slot.buffer != &buffer) continue;
    if (ByteSize(buffer) > kMaxSnapshotBytes && slot.uses > 0) return FlushLocked(kClientMemory);
    // A slot that no op reads still needs a buffer to count as finished, but any will do.
    KEEN_ASSIGN_OR_RETURN(Ref<Cell> copy, CopyOf(slot.uses > 0 ? buffer : *Buffer::Hold(nullptr)));
    ReleaseBuffer(slot);
    slot.cell = std::move(copy);
    slot.buffer = slot.cell->buffer.get();
    slot.buffer->AddPendingReader();
  }
  return absl::OkStatus();
}

}  // namespace keen
