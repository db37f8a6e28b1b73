#include "lib/runtime/tensor.h"

#include "lib/runtime/call_observer.h"
#include "lib/runtime/residence.h"
#include "lib/runtime/shards.h"
#include "lib/runtime/thread_state.h"
#include "lib/runtime/trace.h"

namespace keen {
namespace {

// Counts a client as a writer, once no trace is left that would read the buffer later.
[[gnu::always_inline]] inline absl::Status AdmitWriter(Buffer& buffer) {
  buffer.AddClientWriter();
  if (!buffer.has_pending_readers()) return absl::OkStatus();
  for (Trace* trace : ThreadState::AllTraces()) {
    if (absl::Status status = trace->StopReading(buffer); !status.ok()) {
      buffer.RemoveClientWriter();
      return status;
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<HostTensor> ValuesOf(const Tensor& tensor) {
  const auto& [type, cell, device] = tensor;
  if (Trace* trace = cell->pending_in()) KEEN_RETURN_IF_ERROR(trace->EvaluateOnly(*cell));
  if (const Shards* shards = ShardsOf(*cell->buffer)) {
    KEEN_ASSIGN_OR_RETURN(Ref<Buffer> whole, shards->Assemble());
    return HostTensor{type, std::move(whole)};
  }
  if (LocationOf(*cell->buffer) != nullptr) {
    KEEN_ASSIGN_OR_RETURN(Ref<Buffer> copy, ReadableOnHost(*cell->buffer));
    return HostTensor{type, std::move(copy)};
  }
  HostTensor value{type, cell->buffer};
  return IsAlignedFor(*value.buffer, type.dtype) ? value : value.Clone();
}

}  // namespace

absl::StatusOr<HostTensor> Tensor::Evaluate() const {
  KEEN_ASSIGN_OR_RETURN(HostTensor value, ValuesOf(*this));
  for (const auto& observer : ThreadState::Current().observers) {
    if (observer->hidden_count == 0) observer->ObserveRead(*this, value);
  }
  return value;
}

absl::StatusOr<HostTensor> Tensor::ExposeToClient() const {
  if (Trace* trace = cell->pending_in()) KEEN_RETURN_IF_ERROR(trace->FlushFor(*cell));
  if (cell->is_constant || (cell->buffer->object() && FitsAccelerators(type.dtype))) {
    KEEN_ASSIGN_OR_RETURN(HostTensor copy,
                          cell->is_constant ? HostTensor{type, cell->buffer}.Clone() : Evaluate());
    copy.buffer->AddClientWriter();
    return copy;
  }
  KEEN_RETURN_IF_ERROR(AdmitWriter(*cell->buffer));
  return HostTensor{type, cell->buffer};
}

absl::StatusOr<Ref<Buffer>> Tensor::ExposeOn(Accelerator& accelerator) const {
  if (Trace* trace = cell->pending_in()) KEEN_RETURN_IF_ERROR(trace->FlushFor(*cell));
  Ref<Buffer> buffer = cell->buffer;
  if (LocationOf(*buffer) != &accelerator) {
    KEEN_ASSIGN_OR_RETURN(const HostTensor value, Evaluate());
    KEEN_ASSIGN_OR_RETURN(buffer, CopyTo(&accelerator, *value.buffer));
  }
  KEEN_RETURN_IF_ERROR(AdmitWriter(*buffer));
  absl::Status status = accelerator.Synchronize();
  if (status.ok()) return buffer;
  buffer->RemoveClientWriter();
  return status;
}

Accelerator* Tensor::location() const {
  Trace* trace = cell->pending_in();
  return trace != nullptr ? trace->Locate(*cell) : LocationOf(*cell->buffer);
}

const Device& Tensor::backing_device() const {
  if (device->accelerator == nullptr) return *device;
  const bool is_kept =
      !FitsAccelerators(type.dtype) || (IsShapeLike(type) && location() == nullptr);
  return is_kept ? Device::Host() : *device;
}

absl::StatusOr<Tensor> Tensor::Snapshot() const {
  if (cell->pending_in() != nullptr || !cell->buffer->client_can_write()) return *this;
  if (Accelerator* place = LocationOf(*cell->buffer)) {
    KEEN_ASSIGN_OR_RETURN(Ref<Buffer> copy, CopyTo(place, *cell->buffer));
    return Tensor{type, MakeRef<Cell>(std::move(copy)), device};
  }
  KEEN_ASSIGN_OR_RETURN(HostTensor copy, HostTensor{type, cell->buffer}.Clone());
  return FromHost(std::move(copy), *device);
}

}  // namespace keen
