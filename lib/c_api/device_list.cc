// Listing the devices of a context.
#include <vector>

#include "absl/hash/hash.h"
#include "lib/c_api/boundary.h"
#include "lib/runtime/device/accelerator.h"
#include "lib/support/system_limits.h"

struct TF_DeviceList {
  std::vector<const keen::Device*> devices;
};

using namespace keen;
using namespace keen::c_api;

namespace {

template <typename Result, typename Question>
Result AskDevice(const TF_DeviceList* list, int index, TF_Status* status, Result fallback,
                 Question question) {
  return Guard<Result>(status, fallback, [&]() -> absl::StatusOr<Result> {
    KEEN_REQUIRE_NON_NULL(list);
    if (index >= 0 && index < list->devices.size()) return question(*list->devices[index]);
    return InvalidArgument("index is ", index, ", but the list has ", list->devices.size(),
                           " devices");
  });
}

}  // namespace

TF_DeviceList* TFE_ContextListDevices(TFE_Context* context, TF_Status* status) {
  return Guard<TF_DeviceList*>(status, nullptr, [&]() -> absl::StatusOr<TF_DeviceList*> {
    KEEN_REQUIRE_NON_NULL(context);
    const Placement& placement = Unwrap(context)->placement();
    std::vector<const Device*> devices = placement.devices();
    const std::vector<const Device*>& remote = placement.remote_devices();
    devices.insert(devices.end(), remote.begin(), remote.end());
    return new TF_DeviceList{std::move(devices)};
  });
}

void TF_DeleteDeviceList(TF_DeviceList* list) { delete list; }

int TF_DeviceListCount(const TF_DeviceList* list) {
  return list != nullptr ? static_cast<int>(list->devices.size()) : -1;
}

const char* TF_DeviceListName(const TF_DeviceList* list, int index, TF_Status* status) {
  return AskDevice<const char*>(list, index, status, nullptr,
                                [](const Device& device) { return device.name.c_str(); });
}

const char* TF_DeviceListType(const TF_DeviceList* list, int index, TF_Status* status) {
  return AskDevice<const char*>(list, index, status, nullptr,
                                [](const Device& device) { return device.spec.type.c_str(); });
}

int64_t TF_DeviceListMemoryBytes(const TF_DeviceList* list, int index, TF_Status* status) {
  return AskDevice<int64_t>(list, index, status, -1, [](const Device& device) {
    return static_cast<int64_t>(device.accelerator != nullptr ? device.accelerator->memory_bytes()
                                                              : MachineMemoryBytes());
  });
}

uint64_t TF_DeviceListIncarnation(const TF_DeviceList* list, int index, TF_Status* status) {
  // Abseil seeds its hashes anew in each process.
  return AskDevice<uint64_t>(list, index, status, 0,
                             [](const Device& device) { return absl::HashOf(device.name) | 1; });
}
