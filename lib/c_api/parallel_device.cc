#include "lib/c_api/parallel_device.h"

#include "keen/parallel.h"
#include "lib/distributed/parallel_device/packing_ops.h"
#include "lib/distributed/parallel_device/parallel_device.h"
#include "tensorflow/c/eager/parallel_device/parallel_device.h"

using namespace keen;
using namespace keen::c_api;

namespace {

// What `device_info` points at. AllocateParallelDevice has no status, so its error waits here.
using Allocation = absl::StatusOr<std::shared_ptr<ParallelDevice>>;
using DeviceFinder = absl::FunctionRef<absl::StatusOr<const Device*>(const char*)>;

Allocation MakeDevice(const char* name, const char* const* underlying_devices, int count,
                      DeviceFinder find) {
  KEEN_ASSIGN_OR_RETURN(const Device* device, CustomDeviceNamed(name));
  if (count < 1 || count > Placement::kMaxCpuDevices) {
    return InvalidArgument("there are ", count, " underlying devices; expected 1 to ",
                           Placement::kMaxCpuDevices);
  }
  KEEN_REQUIRE_NON_NULL(underlying_devices);
  std::vector<const Device*> underlying;
  for (int i = 0; i < count; ++i) {
    if (underlying_devices[i] == nullptr)
      return InvalidArgument("underlying_devices[", i, "] is null");
    KEEN_ASSIGN_OR_RETURN(underlying.emplace_back(), find(underlying_devices[i]));
  }
  if (std::ranges::count(underlying, device) > 0)
    return InvalidArgument(name, " is one of its own underlying devices");
  return std::make_shared<ParallelDevice>(*device, std::move(underlying));
}

absl::StatusOr<const Device*> ParseDevice(const char* name) {
  KEEN_ASSIGN_OR_RETURN(const DeviceSpec spec, DeviceSpec::Parse(name));
  return &Device::Named(spec);
}

Allocation DeviceOf(void* info) {
  KEEN_REQUIRE_NON_NULL(info);
  return *static_cast<Allocation*>(info);
}

// ---- The callbacks, for a client that wraps or changes them ----

TFE_TensorHandle* CopyTo(TFE_Context* context, TFE_TensorHandle* handle, TF_Status* status,
                         void* info) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(context);
    KEEN_REQUIRE_NON_NULL(handle);
    KEEN_ASSIGN_OR_RETURN(const auto device, DeviceOf(info));
    return device->CopyTo(*Unwrap(context), Ref<Handle>::Share(Unwrap(handle))).status();
  });
  return nullptr;
}

TFE_TensorHandle* CopyFrom(TFE_Context* context, TFE_TensorHandle* handle, const char* /*target*/,
                           TF_Status* status, void* info) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(context);
    KEEN_REQUIRE_NON_NULL(handle);
    KEEN_ASSIGN_OR_RETURN(const auto device, DeviceOf(info));
    return device->CopyFrom(*Unwrap(context), Ref<Handle>::Share(Unwrap(handle)), Device::Host())
        .status();
  });
  return nullptr;
}

void Execute(const TFE_Op* op, int* num_outputs, TFE_TensorHandle** outputs, TF_Status* status,
             void* info) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(op);
    KEEN_REQUIRE_NON_NULL(num_outputs);
    if (*num_outputs > 0) KEEN_REQUIRE_NON_NULL(outputs);
    KEEN_ASSIGN_OR_RETURN(const auto device, DeviceOf(info));
    const Operation& operation = *Unwrap(op);
    const CallSite site{&operation.context(),
                        operation.device_name().empty() ? nullptr : &device->device().spec,
                        operation.cancellation().get()};
    Handles results;
    KEEN_RETURN_IF_ERROR(device->Execute(
        site, {operation.op_ref(), operation.attrs(), operation.inputs(), *num_outputs}, results));
    *num_outputs = static_cast<int>(results.size());
    for (Ref<Handle>& result : results) *outputs++ = Wrap(result.release());
    return absl::OkStatus();
  });
}

void Delete(void* info) { delete static_cast<Allocation*>(info); }

}  // namespace

absl::StatusOr<const Device*> keen::c_api::CustomDeviceNamed(const char* name) {
  KEEN_REQUIRE_NON_NULL(name);
  KEEN_ASSIGN_OR_RETURN(const DeviceSpec spec, DeviceSpec::Parse(name));
  if (spec.is_complete()) return &Device::Named(spec);
  return InvalidArgument("\"", name,
                         "\" is not a full name; expected /job:J/replica:R/task:T/device:TYPE:N");
}

absl::StatusOr<std::shared_ptr<CustomDevice>> keen::c_api::ParallelDeviceBehind(
    const TFE_CustomDevice& callbacks, void* info, const Device& name) {
  if (callbacks.execute != Execute || callbacks.copy_tensor_to_device != CopyTo ||
      callbacks.copy_tensor_from_device != CopyFrom || callbacks.delete_device != Delete ||
      callbacks.pack != nullptr || callbacks.shall_pin_to_this_device != nullptr)
    return nullptr;
  KEEN_ASSIGN_OR_RETURN(std::shared_ptr<CustomDevice> device, DeviceOf(info));
  if (&device->device() == &name) return device;
  return InvalidArgument("the parallel device was allocated as ", device->device().name,
                         ", and cannot be registered as ", name.name);
}

void tensorflow::parallel_device::AllocateParallelDevice(const char* device_name,
                                                         const char* const* underlying_devices,
                                                         int num_underlying_devices,
                                                         TFE_CustomDevice* device,
                                                         void** device_info) {
  if (device == nullptr || device_info == nullptr) return;
  *device = {.copy_tensor_to_device = CopyTo,
             .copy_tensor_from_device = CopyFrom,
             .execute = Execute,
             .delete_device = Delete};
  *device_info = Guard<void*>(nullptr, nullptr, [&]() -> absl::StatusOr<void*> {
    return new Allocation(
        MakeDevice(device_name, underlying_devices, num_underlying_devices, ParseDevice));
  });
}

void KEEN_RegisterParallelDevice(TFE_Context* context, const char* name,
                                 const char* const* underlying_devices, int num_underlying_devices,
                                 TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(context);
    const auto find = [&](const char* each) -> absl::StatusOr<const Device*> {
      if (const auto custom = Unwrap(context)->FindCustomDevice(each)) return &custom->device();
      return Unwrap(context)->placement().FindDevice(each);
    };
    KEEN_ASSIGN_OR_RETURN(auto device,
                          MakeDevice(name, underlying_devices, num_underlying_devices, find));
    return Unwrap(context)->AddCustomDevice(std::move(device));
  });
}

TFE_TensorHandle* KEEN_ParallelPack(TFE_Context* context, const char* name,
                                    TFE_TensorHandle* const* components, int num_components,
                                    TF_Status* status) {
  return Guard<TFE_TensorHandle*>(status, nullptr, [&]() -> absl::StatusOr<TFE_TensorHandle*> {
    KEEN_REQUIRE_NON_NULL(context);
    KEEN_REQUIRE_NON_NULL(name);
    const std::shared_ptr<CustomDevice> device = Unwrap(context)->FindCustomDevice(name);
    if (!device) return InvalidArgument("there is no parallel device called \"", name, "\"");
    KEEN_ASSIGN_OR_RETURN(const Handles parts,
                          ShareHandles("components", components, num_components));
    KEEN_ASSIGN_OR_RETURN(Ref<Handle> packed, PackOn({Unwrap(context)}, device->device(), parts));
    return Wrap(packed.release());
  });
}

int KEEN_ParallelNumComponents(TFE_TensorHandle* handle) {
  const auto* value = handle != nullptr ? Unwrap(handle)->As<ParallelValue>() : nullptr;
  return value != nullptr ? static_cast<int>(value->components().size()) : 0;
}

void KEEN_ParallelUnpack(TFE_TensorHandle* handle, TFE_TensorHandle** components,
                         int num_components, TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(handle);
    KEEN_REQUIRE_NON_NULL(components);
    const auto* value = Unwrap(handle)->As<ParallelValue>();
    if (value == nullptr || value->components().size() != num_components) {
      return InvalidArgument("num_components is ", num_components, ", but the value on ",
                             Unwrap(handle)->device().name, " has ",
                             KEEN_ParallelNumComponents(handle));
    }
    // Without an op if the context is deleted, so that results can still be read.
    KEEN_ASSIGN_OR_RETURN(Handles parts,
                          value->context().FindCustomDevice(value->device().device().name)
                              ? UnpackValue({&value->context()}, Ref<Handle>::Share(Unwrap(handle)))
                              : value->Unpack());
    for (Ref<Handle>& part : parts) *components++ = Wrap(part.release());
    return absl::OkStatus();
  });
}
