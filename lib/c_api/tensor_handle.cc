#include <algorithm>

#include "lib/c_api/boundary.h"

struct TFE_TensorDebugInfo {
  keen::Dims shape;
};

using namespace keen;
using namespace keen::c_api;

namespace {

TFE_TensorHandle* NewHandle(Tensor tensor) { return Wrap(new Handle(std::move(tensor))); }

// Answers a question about a handle's tensor.
template <typename Result, typename Question>
Result Ask(TFE_TensorHandle* handle, TF_Status* status, Result fallback, Question question) {
  return Guard<Result>(status, fallback, [&]() -> absl::StatusOr<Result> {
    KEEN_REQUIRE_NON_NULL(handle);
    return question(Unwrap(handle)->tensor);
  });
}

}  // namespace

TFE_TensorHandle* TFE_NewTensorHandle(const TF_Tensor* tensor, TF_Status* status) {
  return Guard<TFE_TensorHandle*>(status, nullptr, [&]() -> absl::StatusOr<TFE_TensorHandle*> {
    KEEN_REQUIRE_NON_NULL(tensor);
    return NewHandle(Tensor::FromHost(tensor->value, Device::Host()));
  });
}

TFE_TensorHandle* TFE_NewTensorHandleFromTensor(TFE_Context* context, TF_Tensor* tensor,
                                                TF_Status* status) {
  if (context != nullptr) return TFE_NewTensorHandle(tensor, status);
  SetStatus(status, TF_INVALID_ARGUMENT, "context is null");
  return nullptr;
}

TFE_TensorHandle* TFE_NewTensorHandleFromDeviceMemory(TFE_Context* context, const char* device_name,
                                                      TF_DataType dtype, const int64_t* dims,
                                                      int num_dims, void* data, size_t length,
                                                      void (*deallocator)(void* data, size_t length,
                                                                          void* arg),
                                                      void* deallocator_arg, TF_Status* status) {
  return Guard<TFE_TensorHandle*>(status, nullptr, [&]() -> absl::StatusOr<TFE_TensorHandle*> {
    // Unless the handle takes it, this releases the client's memory on the way out.
    Ref<Buffer> borrowed = Buffer::Borrow(data, length, deallocator, deallocator_arg);
    KEEN_REQUIRE_NON_NULL(context);
    KEEN_REQUIRE_NON_NULL(device_name);
    KEEN_ASSIGN_OR_RETURN(const Device* device, Unwrap(context)->FindDevice(device_name));
    KEEN_ASSIGN_OR_RETURN(TensorType type, ReadTensorType(dtype, dims, num_dims));
    KEEN_RETURN_IF_ERROR(CheckMemoryFits(type, data, length));
    return NewHandle(Tensor::FromHost({std::move(type), std::move(borrowed)}, *device));
  });
}

void TFE_DeleteTensorHandle(TFE_TensorHandle* handle) {
  if (handle != nullptr) Unwrap(handle)->Release();
}

TFE_TensorHandle* TFE_TensorHandleCopySharingTensor(TFE_TensorHandle* handle, TF_Status* status) {
  return Ask<TFE_TensorHandle*>(handle, status, nullptr, [&](const Tensor&) {
    Unwrap(handle)->Retain();
    return handle;
  });
}

TFE_TensorHandle* TFE_TensorHandleCopyToDevice(TFE_TensorHandle* handle, TFE_Context* context,
                                               const char* device_name, TF_Status* status) {
  return Ask<TFE_TensorHandle*>(
      handle, status, nullptr, [&](Tensor tensor) -> absl::StatusOr<TFE_TensorHandle*> {
        KEEN_REQUIRE_NON_NULL(context);
        KEEN_REQUIRE_NON_NULL(device_name);
        // CPU devices share their memory.
        KEEN_ASSIGN_OR_RETURN(tensor.device, Unwrap(context)->FindDevice(device_name));
        return NewHandle(std::move(tensor));
      });
}

TF_Tensor* TFE_TensorHandleResolve(TFE_TensorHandle* handle, TF_Status* status) {
  return Ask<TF_Tensor*>(handle, status, nullptr,
                         [](const Tensor& tensor) -> absl::StatusOr<TF_Tensor*> {
                           KEEN_ASSIGN_OR_RETURN(HostTensor value, tensor.ExposeToClient());
                           return new TF_Tensor(std::move(value), TF_Tensor::AlreadyCounted{});
                         });
}

void* TFE_TensorHandleDevicePointer(TFE_TensorHandle* handle, TF_Status* status) {
  return Ask<void*>(handle, status, nullptr, [](const Tensor& tensor) -> absl::StatusOr<void*> {
    // Nothing tells when the client is done with the pointer, so the memory stays writable.
    const bool is_exposed =
        tensor.cell->pending_in() == nullptr && tensor.cell->buffer->is_borrowed();
    if (!is_exposed) KEEN_RETURN_IF_ERROR(tensor.ExposeToClient().status());
    return tensor.cell->buffer->data();
  });
}

size_t TFE_TensorHandleDeviceMemorySize(TFE_TensorHandle* handle, TF_Status* status) {
  return Ask<size_t>(handle, status, 0,
                     [](const Tensor& tensor) { return tensor.type.byte_size(); });
}

TF_DataType TFE_TensorHandleDataType(TFE_TensorHandle* handle) {
  return static_cast<TF_DataType>(handle != nullptr ? Unwrap(handle)->tensor.type.dtype
                                                    : DType::kInvalid);
}

int TFE_TensorHandleNumDims(TFE_TensorHandle* handle, TF_Status* status) {
  return Ask<int>(handle, status, -1, [](const Tensor& tensor) { return tensor.type.rank(); });
}

int64_t TFE_TensorHandleDim(TFE_TensorHandle* handle, int dim_index, TF_Status* status) {
  return Ask<int64_t>(handle, status, -1, [&](const Tensor& tensor) -> absl::StatusOr<int64_t> {
    if (dim_index >= 0 && dim_index < tensor.type.rank()) return tensor.type.shape[dim_index];
    return InvalidArgument(ToString(tensor.type), " has no dimension ", dim_index);
  });
}

int64_t TFE_TensorHandleNumElements(TFE_TensorHandle* handle, TF_Status* status) {
  return Ask<int64_t>(handle, status, -1,
                      [](const Tensor& tensor) { return tensor.type.element_count(); });
}

const char* TFE_TensorHandleDeviceName(TFE_TensorHandle* handle, TF_Status* status) {
  return Ask<const char*>(handle, status, nullptr,
                          [](const Tensor& tensor) { return tensor.device->name.c_str(); });
}

const char* TFE_TensorHandleBackingDeviceName(TFE_TensorHandle* handle, TF_Status* status) {
  return TFE_TensorHandleDeviceName(handle, status);
}

const char* TFE_TensorHandleDeviceType(TFE_TensorHandle* handle, TF_Status* status) {
  return Ask<const char*>(handle, status, nullptr,
                          [](const Tensor& tensor) { return tensor.device->spec.type.c_str(); });
}

int TFE_TensorHandleDeviceID(TFE_TensorHandle* handle, TF_Status* status) {
  return Ask<int>(handle, status, -1,
                  [](const Tensor& tensor) { return tensor.device->spec.index.value_or(-1); });
}

void TFE_TensorHandleGetStatus(TFE_TensorHandle* handle, TF_Status* status) {
  // An op that fails on a synchronous executor gives no handle.
  Ask<bool>(handle, status, false, [](const Tensor&) { return true; });
}

TFE_TensorDebugInfo* TFE_TensorHandleTensorDebugInfo(TFE_TensorHandle* handle, TF_Status* status) {
  return Ask<TFE_TensorDebugInfo*>(handle, status, nullptr, [](const Tensor& tensor) {
    return new TFE_TensorDebugInfo{tensor.type.shape};
  });
}

void TFE_DeleteTensorDebugInfo(TFE_TensorDebugInfo* info) { delete info; }

int TFE_TensorDebugInfoOnDeviceNumDims(TFE_TensorDebugInfo* info) {
  return info != nullptr ? static_cast<int>(info->shape.size()) : -1;
}

int64_t TFE_TensorDebugInfoOnDeviceDim(TFE_TensorDebugInfo* info, int dim_index) {
  return dim_index >= 0 && dim_index < TFE_TensorDebugInfoOnDeviceNumDims(info)
             ? info->shape[dim_index]
             : -1;
}
