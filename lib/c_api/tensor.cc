#include <cstring>

#include "lib/c_api/boundary.h"
#include "lib/runtime/trace/thread_state.h"
#include "lib/support/system_limits.h"

namespace keen::c_api {

absl::StatusOr<TensorType> ReadTensorType(const TF_DataType& dtype, const int64_t* dims,
                                          int num_dims) {
  if (num_dims < 0 || num_dims > kMaxRank)
    return InvalidArgument("rank is ", num_dims, "; expected 0 to ", kMaxRank);
  if (num_dims != 0) KEEN_REQUIRE_NON_NULL(dims);
  TensorType type{ToDType(dtype), Dims(dims, dims + num_dims)};
  if (const absl::Status status = CheckType(type); !status.ok())
    return InvalidArgument(status.message());
  return type;
}

absl::Status CheckMemoryFits(const TensorType& type, const void* data, size_t length) {
  if (length != 0) KEEN_REQUIRE_NON_NULL(data);
  if (length >= type.byte_size()) return absl::OkStatus();
  return InvalidArgument(ToString(type), " needs ", type.byte_size(), " bytes, but the buffer has ",
                         length);
}

namespace {

absl::StatusOr<Ref<Buffer>> AllocateBuffer(size_t length) {
  absl::StatusOr<Ref<Buffer>> buffer = Buffer::Allocate(length);
  if (buffer.ok() || length > MachineMemoryBytes()) return buffer;
  // Running the traces lets go of the memory that only they hold.
  for (Trace* trace : ThreadState::AllTraces()) trace->Flush().IgnoreError();
  return Buffer::Allocate(length);
}

absl::StatusOr<TF_Tensor*> Allocate(TensorType type, size_t length) {
  if (length < type.byte_size())
    return InvalidArgument("the length is too short for ", ToString(type));
  KEEN_ASSIGN_OR_RETURN(Ref<Buffer> buffer, AllocateBuffer(length));
  // The cells start empty. What the client puts in them is the client's to free.
  if (type.dtype == DType::kString) std::memset(buffer->data(), 0, length);
  return new TF_Tensor({std::move(type), std::move(buffer)});
}

bool IsAligned(const void* data) {
  return reinterpret_cast<uintptr_t>(data) % Buffer::kAlignment == 0;
}

}  // namespace
}  // namespace keen::c_api

using namespace keen;
using namespace keen::c_api;

size_t TF_DataTypeSize(TF_DataType dtype) {
  return ToDType(dtype) == DType::kString ? 0 : ByteWidth(ToDType(dtype));
}

TF_Tensor* TF_NewTensor(TF_DataType dtype, const int64_t* dims, int num_dims, void* data,
                        size_t length, void (*deallocator)(void* data, size_t length, void* arg),
                        void* deallocator_arg) {
  return Guard<TF_Tensor*>(nullptr, nullptr, [&]() -> absl::StatusOr<TF_Tensor*> {
    // Unless the tensor takes it, this releases the client's memory on the way out.
    Ref<Buffer> borrowed = Buffer::Borrow(data, length, deallocator, deallocator_arg);
    KEEN_ASSIGN_OR_RETURN(TensorType type, ReadTensorType(dtype, dims, num_dims));
    KEEN_RETURN_IF_ERROR(CheckMemoryFits(type, data, length));
    // String cells may point at each other or at themselves, so they stay where they are.
    if (IsAligned(data) || type.dtype == DType::kString)
      return new TF_Tensor({std::move(type), std::move(borrowed)});
    KEEN_ASSIGN_OR_RETURN(TF_Tensor * tensor, Allocate(std::move(type), length));
    std::memcpy(tensor->value.data(), data, length);
    return tensor;
  });
}

TF_Tensor* TF_AllocateTensor(TF_DataType dtype, const int64_t* dims, int num_dims, size_t length) {
  return Guard<TF_Tensor*>(nullptr, nullptr, [&]() -> absl::StatusOr<TF_Tensor*> {
    KEEN_ASSIGN_OR_RETURN(TensorType type, ReadTensorType(dtype, dims, num_dims));
    return Allocate(std::move(type), length);
  });
}

TF_Tensor* TFE_AllocateHostTensor(TFE_Context* context, TF_DataType dtype, const int64_t* dims,
                                  int num_dims, TF_Status* status) {
  return Guard<TF_Tensor*>(status, nullptr, [&]() -> absl::StatusOr<TF_Tensor*> {
    KEEN_REQUIRE_NON_NULL(context);
    KEEN_ASSIGN_OR_RETURN(const TensorType type, ReadTensorType(dtype, dims, num_dims));
    if (type.dtype != DType::kString) return Allocate(type, type.byte_size());
    // As in TensorFlow, this one frees its strings, and TF_AllocateTensor's does not.
    KEEN_ASSIGN_OR_RETURN(HostTensor strings, HostTensor::Allocate(type));
    return new TF_Tensor(std::move(strings));
  });
}

void TF_DeleteTensor(TF_Tensor* tensor) { delete tensor; }

TF_Tensor* TF_TensorMaybeMove(TF_Tensor* tensor) {
  if (tensor == nullptr) return nullptr;
  const Buffer& buffer = *tensor->value.buffer;
  return buffer.HasOneReference() && !buffer.is_borrowed() ? tensor : nullptr;
}

TF_DataType TF_TensorType(const TF_Tensor* tensor) {
  return static_cast<TF_DataType>(tensor != nullptr ? tensor->value.type.dtype : DType::kInvalid);
}

int TF_NumDims(const TF_Tensor* tensor) {
  return tensor != nullptr ? tensor->value.type.rank() : -1;
}

int64_t TF_Dim(const TF_Tensor* tensor, int dim_index) {
  return dim_index >= 0 && dim_index < TF_NumDims(tensor) ? tensor->value.type.shape[dim_index]
                                                          : -1;
}

int64_t TF_TensorElementCount(const TF_Tensor* tensor) {
  return tensor != nullptr ? tensor->value.type.element_count() : 0;
}

size_t TF_TensorByteSize(const TF_Tensor* tensor) {
  return tensor != nullptr ? tensor->value.buffer->size() : 0;
}

void* TF_TensorData(const TF_Tensor* tensor) {
  return tensor != nullptr ? tensor->value.data() : nullptr;
}

size_t TF_TensorDefaultAlignment() { return Buffer::kAlignment; }

bool TF_TensorIsAligned(const TF_Tensor* tensor) {
  return tensor != nullptr && IsAligned(tensor->value.data());
}

void TF_SetShape(TF_Tensor* tensor, const int64_t* dims, int num_dims) {
  Guard(nullptr, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(tensor);
    KEEN_ASSIGN_OR_RETURN(TensorType type, ReadTensorType(TF_TensorType(tensor), dims, num_dims));
    KEEN_RETURN_IF_ERROR(CheckMemoryFits(type, tensor->value.data(), tensor->value.buffer->size()));
    tensor->value.type = std::move(type);
    return absl::OkStatus();
  });
}

void TF_TensorBitcastFrom(const TF_Tensor* from, TF_DataType dtype, TF_Tensor* to,
                          const int64_t* dims, int num_dims, TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(from);
    KEEN_REQUIRE_NON_NULL(to);
    KEEN_ASSIGN_OR_RETURN(TensorType type, ReadTensorType(dtype, dims, num_dims));
    const TensorType& source = from->value.type;
    if (TF_DataTypeSize(dtype) == 0 || TF_DataTypeSize(TF_TensorType(from)) == 0 ||
        type.byte_size() != source.byte_size()) {
      return InvalidArgument("cannot bitcast ", ToString(source), " to ", ToString(type),
                             "; expected fixed-size dtypes and the same number of bytes");
    }
    TF_Tensor view({std::move(type), from->value.buffer});
    std::swap(to->value, view.value);
    return absl::OkStatus();
  });
}
