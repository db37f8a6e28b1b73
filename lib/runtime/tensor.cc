#include "lib/runtime/tensor.h"

#include "lib/runtime/shards.h"
#include "lib/runtime/thread_state.h"
#include "lib/runtime/trace.h"

namespace keen {

absl::StatusOr<HostTensor> Tensor::Evaluate() const {
  if (Trace* trace = cell->pending_in()) KEEN_RETURN_IF_ERROR(trace->EvaluateOnly(*cell));
  if (const Shards* shards = ShardsOf(*cell->buffer)) {
    KEEN_ASSIGN_OR_RETURN(Ref<Buffer> whole, shards->Assemble());
    return HostTensor{type, std::move(whole)};
  }
  HostTensor value{type, cell->buffer};
  return IsAlignedFor(*value.buffer, type.dtype) ? value : value.Clone();
}

absl::StatusOr<HostTensor> Tensor::ExposeToClient() const {
  if (Trace* trace = cell->pending_in()) KEEN_RETURN_IF_ERROR(trace->FlushFor(*cell));
  if (cell->is_constant || ShardsOf(*cell->buffer) != nullptr) {
    KEEN_ASSIGN_OR_RETURN(HostTensor copy,
                          cell->is_constant ? HostTensor{type, cell->buffer}.Clone() : Evaluate());
    copy.buffer->AddClientWriter();
    return copy;
  }
  Buffer& buffer = *cell->buffer;
  buffer.AddClientWriter();
  if (buffer.has_pending_readers()) {
    for (Trace* trace : ThreadState::AllTraces()) {
      if (absl::Status status = trace->StopReading(buffer); !status.ok()) {
        buffer.RemoveClientWriter();
        return status;
      }
    }
  }
  return HostTensor{type, cell->buffer};
}

absl::StatusOr<Tensor> Tensor::Snapshot() const {
  if (cell->pending_in() != nullptr || !cell->buffer->client_can_write()) return *this;
  KEEN_ASSIGN_OR_RETURN(HostTensor copy, HostTensor{type, cell->buffer}.Clone());
  return FromHost(std::move(copy), *device);
}

}  // namespace keen
