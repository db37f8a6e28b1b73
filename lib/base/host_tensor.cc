#include "lib/base/host_tensor.h"

#include "tensorflow/c/tf_tstring.h"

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
  if (type.dtype == DType::kString) {
    for (int64_t i = 0, count = type.element_count(); i < count; ++i) {
      const TF_TString* cell = data<TF_TString>() + i;
      TF_TString_Copy(copy.data<TF_TString>() + i, TF_TString_GetDataPointer(cell),
                      TF_TString_GetSize(cell));
    }
  } else if (type.byte_size() != 0) {
    std::memcpy(copy.data(), data(), type.byte_size());
  }
  return copy;
}

}  // namespace keen
