#include "lib/runtime/eager/client_memory.h"

#include "lib/runtime/device/residence.h"
#include "lib/runtime/mesh/shards.h"
#include "lib/runtime/trace/thread_state.h"
#include "lib/support/mutex.h"

namespace keen {
namespace {

[[gnu::always_inline]] inline absl::Status StopPendingReaders(const Buffer& buffer) {
  if (!buffer.has_pending_readers()) return absl::OkStatus();
  for (Trace* trace : ThreadState::AllTraces()) KEEN_RETURN_IF_ERROR(trace->StopReading(buffer));
  return absl::OkStatus();
}

// Whether the client may have the tensor's own memory.
absl::StatusOr<bool> MayLend(const Handle& handle, const Tensor& tensor, const Accelerator* place) {
  if (IsObjectType(tensor.type.dtype)) return true;
  const Cell& cell = *tensor.cell;
  const Buffer& buffer = *cell.buffer;
  if (cell.is_constant || LocationOf(buffer) != place || ShardsOf(buffer) != nullptr) return false;
  // Whatever passes such memory on takes a snapshot, so only the client can have shared it.
  if (buffer.client_can_write()) return true;
  if (!handle.HasOneReference()) return false;
  // Whether an op has run yet must not decide the answer.
  KEEN_RETURN_IF_ERROR(StopPendingReaders(buffer));
  // Another thread may have been lent the memory in the meantime.
  return (cell.HasOneReference() && buffer.HasOneReference()) || buffer.client_can_write();
}

absl::StatusOr<Ref<Buffer>> CopyAt(Accelerator* place, const Tensor& tensor) {
  if (place != nullptr && LocationOf(*tensor.cell->buffer) != nullptr)
    return CopyTo(place, *tensor.cell->buffer);
  KEEN_ASSIGN_OR_RETURN(HostTensor value, tensor.Evaluate());
  if (place != nullptr) return CopyTo(place, *value.buffer);
  // It may be a download, or assembled from shards, and so a copy already.
  if (!value.buffer->HasOneReference()) {
    KEEN_ASSIGN_OR_RETURN(value, value.Clone());
  }
  return std::move(value.buffer);
}

}  // namespace

absl::StatusOr<Ref<Buffer>> ExposeToClient(const Handle& handle, const Tensor& tensor,
                                           Accelerator* place) {
  const Cell& cell = *tensor.cell;
  if (Trace* trace = cell.pending_in()) KEEN_RETURN_IF_ERROR(trace->FlushFor(cell));
  KEEN_ASSIGN_OR_RETURN(const bool may_lend, MayLend(handle, tensor, place));
  Ref<Buffer> copy;
  if (!may_lend) {
    KEEN_ASSIGN_OR_RETURN(copy, CopyAt(place, tensor));
  }
  Buffer& buffer = may_lend ? *cell.buffer : *copy;
  buffer.AddClientWriter();
  // Another thread may have recorded a reader since.
  absl::Status status = StopPendingReaders(buffer);
  if (place != nullptr) status.Update(place->Synchronize());
  if (status.ok()) return Ref<Buffer>::Share(&buffer);
  buffer.RemoveClientWriter();
  return status;
}

absl::StatusOr<void*> ExposeForGood(const Handle& handle, const Tensor& tensor) {
  static auto& mutex = *new Mutex;
  if (const std::scoped_lock lock(mutex); handle.exposed()) return PointerTo(*handle.exposed());
  // Nothing tells when the client is done with the pointer, so the memory stays writable.
  KEEN_ASSIGN_OR_RETURN(Ref<Buffer> buffer,
                        ExposeToClient(handle, tensor, tensor.backing_device().accelerator));
  const std::scoped_lock lock(mutex);
  if (!handle.exposed()) handle.exposed() = std::move(buffer);
  return PointerTo(*handle.exposed());
}

}  // namespace keen
