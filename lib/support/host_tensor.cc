#include "lib/support/host_tensor.h"

#include "lib/support/elements.h"

namespace keen {

absl::StatusOr<HostTensor> HostTensor::Allocate(TensorType type) {
  KEEN_RETURN_IF_ERROR(CheckType(type));
  const auto allocate = type.dtype == DType::kString ? Buffer::AllocateStrings : Buffer::Allocate;
  KEEN_ASSIGN_OR_RETURN(Ref<Buffer> buffer, allocate(type.byte_size()));
  return HostTensor{std::move(type), std::move(buffer)};
}

absl::StatusOr<HostTensor> HostTensor::Clone() const {
  if (buffer->object()) return HostTensor{type, Buffer::Hold(buffer->object())};
  KEEN_ASSIGN_OR_RETURN(HostTensor copy, Allocate(type));
  CopyElements(*this, 0, type.element_count(), copy, 0);
  copy.buffer->AllowRelease();
  return copy;
}

}  // namespace keen
