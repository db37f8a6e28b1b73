#include "lib/runtime/trace/tensor.h"

#include "lib/runtime/device/residence.h"
#include "lib/runtime/mesh/shards.h"
#include "lib/runtime/trace/trace.h"

namespace keen {

absl::StatusOr<HostTensor> Tensor::Evaluate() const {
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
  if (!client_can_write()) return *this;
  if (Accelerator* place = LocationOf(*cell->buffer)) {
    KEEN_ASSIGN_OR_RETURN(Ref<Buffer> copy, CopyTo(place, *cell->buffer));
    return Tensor{type, MakeRef<Cell>(std::move(copy)), device};
  }
  KEEN_ASSIGN_OR_RETURN(HostTensor copy, HostTensor{type, cell->buffer}.Clone());
  return FromHost(std::move(copy), *device);
}

}  // namespace keen
