#include "lib/runtime/trace/pending_ops.h"

#include <algorithm>

#include "lib/runtime/device/residence.h"
#include "lib/runtime/mesh/shards.h"

namespace keen {
namespace {

// A trace of one op is found to have a cell sooner by looking than by hashing.
constexpr int kUnindexedSlots = 6;

absl::StatusOr<Ref<Cell>> CopyOf(const Buffer& buffer) {
  KEEN_ASSIGN_OR_RETURN(Ref<Buffer> copy, CopyTo(LocationOf(buffer), buffer));
  return MakeRef<Cell>(std::move(copy));
}

}  // namespace

Accelerator* PendingOps::Locate(const Cell& cell) const {
  return cell.pending_in() == &owner_ ? nodes[slots[cell.slot].node].accelerator
                                      : LocationOf(*cell.buffer);
}

absl::Status PendingOps::Append(Node node, TensorRefs operands, Cells& results,
                                bool& must_run_now) {
  const Recipe& recipe = *node.recipe;
  involves_accelerator |= node.accelerator != nullptr;
  node.first_operand = static_cast<int>(operands_.size());
  for (const Source& source : recipe.inputs) {
    int slot = 0;
    if (source.kind == Source::kLiteral) {
      // Never shared with another call: that two literals are equal must not shape the plan.
      slot = AddFinishedSlot(nullptr, recipe.literals[source.index].buffer.get());
    } else {
      KEEN_ASSIGN_OR_RETURN(slot, SlotFor(*operands[source.index], must_run_now));
    }
    ++slots[slot].uses;
    operands_.push_back(slot);
  }
  const int first_result = node.first_result = static_cast<int>(slots.size());
  const int result_count = static_cast<int>(recipe.program.results.size());
  cost += recipe.cost;
  op_count += recipe.op_count;
  nodes.push_back(std::move(node));
  for (int i = 0; i < result_count; ++i) {
    Slot& slot = slots.emplace_back();
    slot.node = static_cast<int>(nodes.size()) - 1;
    slot.cell = MakeRef<Cell>(&owner_, first_result + i);
    results.push_back(Ref<Cell>::Adopt(slot.cell.get()));
  }
  return absl::OkStatus();
}

absl::StatusOr<int> PendingOps::SlotFor(const Tensor& operand, bool& must_run_now) {
  if (operand.cell->pending_in() == &owner_) return operand.cell->slot;
  Buffer* buffer = operand.cell->buffer.get();
  if (const Shards* shards = ShardsOf(*buffer)) {
    // The value was still pending here when Record looked for a mesh, and a flush has come between.
    if (mesh == nullptr) mesh = shards->layout.mesh;
    if (shards->layout.mesh != mesh) {
      KEEN_ASSIGN_OR_RETURN(const Ref<Buffer> whole, shards->Assemble());
      return AddFinishedSlot(MakeRef<Cell>(whole), whole.get());
    }
  }
  int index = FindFinished(*operand.cell);
  const bool is_new = index < 0;
  if (is_new) IndexFinished(index = AddFinishedSlot(operand.cell, buffer));
  if (buffer->client_can_write()) {
    if (ByteSize(*buffer) <= kMaxSnapshotBytes || !IsAlignedFor(*buffer, operand.type.dtype)) {
      if (is_new) Truncate({nodes.size(), operands_.size(), static_cast<size_t>(index)});
      KEEN_ASSIGN_OR_RETURN(Ref<Cell> copy, CopyOf(*buffer));
      return AddFinishedSlot(copy, copy->buffer.get());
    }
    must_run_now = true;
  }
  return index;
}

int PendingOps::FindFinished(const Cell& cell) const {
  for (int index = 0; index < std::min<int>(kUnindexedSlots, slots.size()); ++index) {
    if (slots[index].cell.get() == &cell) return index;
  }
  if (slot_of_finished_.empty()) return -1;
  const auto found = slot_of_finished_.find(&cell);
  return found == slot_of_finished_.end() ? -1 : found->second;
}

void PendingOps::IndexFinished(int slot) {
  if (slot >= kUnindexedSlots) slot_of_finished_.emplace(slots[slot].cell.get(), slot);
}

int PendingOps::AddFinishedSlot(Ref<Cell> cell, Buffer* buffer) {
  slots.push_back({.cell = std::move(cell), .buffer = buffer});
  buffer->AddPendingReader();
  input_bytes += buffer->size();
  if (const DeviceMemory* memory = DeviceMemoryOf(*buffer)) [[unlikely]] {
    input_bytes += memory->size;
    involves_accelerator = true;
  }
  return static_cast<int>(slots.size()) - 1;
}

void PendingOps::ReleaseBuffer(Slot& slot) {
  if (slot.buffer == nullptr) return;
  if (slot.cell && !slot_of_finished_.empty()) slot_of_finished_.erase(slot.cell.get());
  std::exchange(slot.buffer, nullptr)->RemovePendingReader();
}

void PendingOps::Truncate(Size kept) {
  for (size_t index = kept.slots; index < slots.size(); ++index) ReleaseBuffer(slots[index]);
  slots.resize(kept.slots);
  operands_.resize(kept.operands);
  nodes.resize(kept.nodes);
  if (kept.slots != 0) return;
  input_bytes = 0;
  cost = 0;
  op_count = 0;
  mesh = nullptr;
  involves_accelerator = false;
}

void PendingOps::KeepAsInput(int index) {
  Slot& slot = slots[index];
  slot.buffer = slot.cell->buffer.get();
  slot.buffer->AddPendingReader();
  IndexFinished(index);
  input_bytes += ByteSize(*slot.buffer);
}

absl::Status PendingOps::ReplaceByCopy(Slot& slot) {
  // A slot that no op reads still needs a buffer to count as finished, but any will do.
  KEEN_ASSIGN_OR_RETURN(Ref<Cell> copy,
                        CopyOf(slot.uses > 0 ? *slot.buffer : *Buffer::Hold(nullptr)));
  ReleaseBuffer(slot);
  slot.cell = std::move(copy);
  slot.buffer = slot.cell->buffer.get();
  slot.buffer->AddPendingReader();
  return absl::OkStatus();
}

}  // namespace keen
