// What TFE_RegisterCustomDevice needs to know of AllocateParallelDevice.
#ifndef KEEN_LIB_C_API_PARALLEL_DEVICE_H_
#define KEEN_LIB_C_API_PARALLEL_DEVICE_H_

#include <memory>

#include "lib/c_api/boundary.h"

namespace keen::c_api {

// The device that the callbacks stand for, so that it can be called without them. Null unless they
// are a parallel device's, unchanged. Fails if its arguments were bad, or it has another name.
absl::StatusOr<std::shared_ptr<CustomDevice>> ParallelDeviceBehind(
    const TFE_CustomDevice& callbacks, void* info, const Device& name);

// INVALID_ARGUMENT unless `name` is a full one.
absl::StatusOr<const Device*> CustomDeviceNamed(const char* name);

}  // namespace keen::c_api

#endif  // KEEN_LIB_C_API_PARALLEL_DEVICE_H_
