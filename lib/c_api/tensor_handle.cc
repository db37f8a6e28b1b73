#include <algorithm>

#include "absl/cleanup/cleanup.h"
#include "lib/c_api/boundary.h"
#include "lib/runtime/context/remote.h"
#include "lib/runtime/device/accelerator.h"
#include "lib/runtime/eager/client_memory.h"

struct TFE_TensorDebugInfo {
  keen::Dims shape;
};

namespace keen::c_api {

absl::StatusOr<Handles> ShareHandles(absl::string_view name, TFE_TensorHandle* const* handles,
                                     int count) {
  if (count < 0 || count > kMaxArgumentCount)
    return InvalidArgument("there are ", count, " ", name, "; expected 0 to ", kMaxArgumentCount);
  Handles shared;
  for (int i = 0; i < count; ++i) {
    if (handles == nullptr || handles[i] == nullptr)
      return InvalidArgument(name, "[", i, "] is null");
    shared.push_back(Ref<Handle>::Share(Unwrap(handles[i])));
  }
  return shared;
}

absl::StatusOr<const Tensor*> AwaitForReading(const Handle& handle) {
  if (handle.direct() != nullptr) return handle.direct();
  if (handle.device().is_remote)
    return InvalidArgument("the value is on ", handle.device().name, "; copy it to a local device");
  if (const auto* promise = handle.As<Promise>()) KEEN_RETURN_IF_ERROR(promise->AwaitForReading());
  return handle.Await();
}

}  // namespace keen::c_api

using namespace keen;
using namespace keen::c_api;

namespace {

TFE_TensorHandle* NewHandle(Tensor tensor) { return Wrap(new Handle(std::move(tensor))); }

template <typename Result, typename Question>
Result Ask(TFE_TensorHandle* handle, TF_Status* status, Result fallback, Question question) {
  return Guard<Result>(status, fallback, [&]() -> absl::StatusOr<Result> {
    KEEN_REQUIRE_NON_NULL(handle);
    return question(*Unwrap(handle));
  });
}

// `question` takes whether the rank is known, and the sizes, which are -1 where they are not.
template <typename Result, typename Question>
Result AskShape(TFE_TensorHandle* handle, TF_Status* status, Result fallback, Question question) {
  return Ask<Result>(handle, status, fallback, [&](const Handle& self) -> absl::StatusOr<Result> {
    if (const Tensor* tensor = self.direct()) return question(true, tensor->type.shape);
    KEEN_ASSIGN_OR_RETURN(const PartialShape shape, self.Shape());
    return question(shape.has_rank, shape.sizes);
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
    absl::Cleanup release = [&] {
      if (deallocator != nullptr) deallocator(data, length, deallocator_arg);
    };
    KEEN_REQUIRE_NON_NULL(context);
    KEEN_REQUIRE_NON_NULL(device_name);
    KEEN_ASSIGN_OR_RETURN(const Device* device,
                          Unwrap(context)->placement().FindDevice(device_name));
    KEEN_ASSIGN_OR_RETURN(TensorType type, ReadTensorType(dtype, dims, num_dims));
    KEEN_RETURN_IF_ERROR(CheckMemoryFits(type, data, length));
    Accelerator* const gpu = device->accelerator;
    if (gpu != nullptr && !FitsAccelerators(type.dtype))
      return InvalidArgument(device->name, " cannot hold ", ToString(type),
                             "; expected numbers or bools");
    std::move(release).Cancel();
    KEEN_ASSIGN_OR_RETURN(Ref<Buffer> borrowed,
                          gpu != nullptr
                              ? gpu->Borrow(data, length, deallocator, deallocator_arg)
                              : Buffer::Borrow(data, length, deallocator, deallocator_arg));
    return NewHandle(Tensor::FromHost({std::move(type), std::move(borrowed)}, *device));
  });
}

void TFE_DeleteTensorHandle(TFE_TensorHandle* handle) {
  if (handle != nullptr) Unwrap(handle)->Release();
}

TFE_TensorHandle* TFE_TensorHandleCopySharingTensor(TFE_TensorHandle* handle, TF_Status* status) {
  return Ask<TFE_TensorHandle*>(handle, status, nullptr, [&](const Handle& self) {
    self.Retain();
    return handle;
  });
}

TFE_TensorHandle* TFE_TensorHandleCopyToDevice(TFE_TensorHandle* handle, TFE_Context* context,
                                               const char* device_name, TF_Status* status) {
  return Ask<TFE_TensorHandle*>(
      handle, status, nullptr, [&](Handle& self) -> absl::StatusOr<TFE_TensorHandle*> {
        KEEN_REQUIRE_NON_NULL(context);
        KEEN_REQUIRE_NON_NULL(device_name);
        const auto custom = Unwrap(context)->FindCustomDevice(device_name);
        KEEN_ASSIGN_OR_RETURN(
            const Device* device,
            custom ? &custom->device() : Unwrap(context)->placement().FindDevice(device_name));
        KEEN_ASSIGN_OR_RETURN(Ref<Handle> copy,
                              CopyToDevice({Unwrap(context)}, Ref<Handle>::Share(&self), *device));
        return Wrap(copy.release());
      });
}

TFE_TensorHandle* TFE_CreatePackedTensorHandle(TFE_Context* context, TFE_TensorHandle** handles,
                                               int* num_handles, TF_Status* status) {
  return Guard<TFE_TensorHandle*>(status, nullptr, [&]() -> absl::StatusOr<TFE_TensorHandle*> {
    KEEN_REQUIRE_NON_NULL(context);
    KEEN_REQUIRE_NON_NULL(num_handles);
    KEEN_ASSIGN_OR_RETURN(const Handles components, ShareHandles("handles", handles, *num_handles));
    const auto custom = std::ranges::find_if(components, &Handle::As<CustomValue>);
    KEEN_ASSIGN_OR_RETURN(Ref<Handle> packed, custom == components.end()
                                                  ? PackedValue::Pack(components)
                                                  : (*custom)->As<CustomValue>()->device().Pack(
                                                        *Unwrap(context), components));
    return Wrap(packed.release());
  });
}

TF_Tensor* TFE_TensorHandleResolve(TFE_TensorHandle* handle, TF_Status* status) {
  return Ask<TF_Tensor*>(handle, status, nullptr, [](Handle& self) -> absl::StatusOr<TF_Tensor*> {
    Ref<Handle> copy;
    if (self.direct() == nullptr &&
        (self.As<CustomValue>() != nullptr || self.device().is_remote)) {
      KEEN_ASSIGN_OR_RETURN(copy, OnPhysicalDevice(Ref<Handle>::Share(&self)));
      if (copy->device().is_remote) {
        KEEN_ASSIGN_OR_RETURN(copy, CopyBetweenTasks({}, *copy, Device::Host()));
      }
    }
    const Handle& local = copy ? *copy : self;
    KEEN_ASSIGN_OR_RETURN(const Tensor* tensor, AwaitForReading(local));
    KEEN_ASSIGN_OR_RETURN(Ref<Buffer> buffer, ExposeToClient(local, *tensor, /*place=*/nullptr));
    return new TF_Tensor({tensor->type, std::move(buffer)}, TF_Tensor::AlreadyCounted{});
  });
}

void* TFE_TensorHandleDevicePointer(TFE_TensorHandle* handle, TF_Status* status) {
  return Ask<void*>(handle, status, nullptr, [](const Handle& self) -> absl::StatusOr<void*> {
    if (const auto* custom = self.As<CustomValue>()) return custom->data();
    KEEN_ASSIGN_OR_RETURN(const Tensor* tensor, AwaitForReading(self));
    return ExposeForGood(self, *tensor);
  });
}

size_t TFE_TensorHandleDeviceMemorySize(TFE_TensorHandle* handle, TF_Status* status) {
  return Ask<size_t>(handle, status, 0, [](const Handle& self) -> absl::StatusOr<size_t> {
    KEEN_ASSIGN_OR_RETURN(const Tensor* tensor,
                          self.device().is_remote ? AwaitForReading(self) : self.Await());
    return tensor->type.byte_size();
  });
}

TF_DataType TFE_TensorHandleDataType(TFE_TensorHandle* handle) {
  return static_cast<TF_DataType>(handle != nullptr ? Unwrap(handle)->dtype() : DType::kInvalid);
}

int TFE_TensorHandleNumDims(TFE_TensorHandle* handle, TF_Status* status) {
  return AskShape<int>(handle, status, -1, [](bool has_rank, DimSpan sizes) {
    return has_rank ? static_cast<int>(sizes.size()) : -1;
  });
}

int64_t TFE_TensorHandleDim(TFE_TensorHandle* handle, int dim_index, TF_Status* status) {
  return AskShape<int64_t>(
      handle, status, -1, [&](bool has_rank, DimSpan sizes) -> absl::StatusOr<int64_t> {
        if (dim_index >= 0 && dim_index < sizes.size()) return sizes[dim_index];
        return InvalidArgument(has_rank ? ToString(sizes) : "a shape of unknown rank",
                               " has no dimension ", dim_index);
      });
}

int64_t TFE_TensorHandleNumElements(TFE_TensorHandle* handle, TF_Status* status) {
  return AskShape<int64_t>(handle, status, -1,
                           [](bool has_rank, DimSpan sizes) -> absl::StatusOr<int64_t> {
                             if (!has_rank) return InvalidArgument("the rank is unknown");
                             KEEN_RETURN_IF_ERROR(CheckShape(sizes));
                             return ElementCount(sizes);
                           });
}

const char* TFE_TensorHandleDeviceName(TFE_TensorHandle* handle, TF_Status* status) {
  return Ask<const char*>(handle, status, nullptr,
                          [](const Handle& self) { return self.device().name.c_str(); });
}

const char* TFE_TensorHandleBackingDeviceName(TFE_TensorHandle* handle, TF_Status* status) {
  return Ask<const char*>(handle, status, nullptr, [](const Handle& self) {
    const Tensor* tensor =
        self.device().accelerator != nullptr ? self.Await().value_or(nullptr) : nullptr;
    return (tensor != nullptr ? tensor->backing_device() : self.device()).name.c_str();
  });
}

const char* TFE_TensorHandleDeviceType(TFE_TensorHandle* handle, TF_Status* status) {
  return Ask<const char*>(handle, status, nullptr,
                          [](const Handle& self) { return self.device().spec.type.c_str(); });
}

int TFE_TensorHandleDeviceID(TFE_TensorHandle* handle, TF_Status* status) {
  return Ask<int>(handle, status, -1,
                  [](const Handle& self) { return self.device().spec.index.value_or(-1); });
}

void TFE_TensorHandleGetStatus(TFE_TensorHandle* handle, TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(handle);
    return Unwrap(handle)->status();
  });
}

TFE_TensorDebugInfo* TFE_TensorHandleTensorDebugInfo(TFE_TensorHandle* handle, TF_Status* status) {
  return AskShape<TFE_TensorDebugInfo*>(
      handle, status, nullptr, [](bool /*has_rank*/, DimSpan sizes) {
        return new TFE_TensorDebugInfo{{sizes.begin(), sizes.end()}};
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
