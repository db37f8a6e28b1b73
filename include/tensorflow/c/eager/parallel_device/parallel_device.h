// A custom device whose tensors have one component per underlying device, and which runs each op on
// all of them. The function has C++ linkage, so C does not see it.
//
// Ops must be placed on the device explicitly. Nothing is copied on or off it: TPUReplicatedInput
// packs plain tensors, and TPUReplicatedOutput unpacks them. Components share a dtype but may
// differ in shape.
#ifndef TENSORFLOW_C_EAGER_PARALLEL_DEVICE_PARALLEL_DEVICE_H_
#define TENSORFLOW_C_EAGER_PARALLEL_DEVICE_PARALLEL_DEVICE_H_

#include "tensorflow/c/c_api.h"
#include "tensorflow/c/c_api_macros.h"
#include "tensorflow/c/eager/c_api.h"
#include "tensorflow/c/eager/c_api_experimental.h"

#ifdef __cplusplus
namespace tensorflow {
namespace parallel_device {

// Fills in `*device` and `*device_info` for TFE_RegisterCustomDevice, which takes them over and
// must be given the same `device_name`. Underlying devices may repeat, or be parallel themselves.
TF_CAPI_EXPORT extern void AllocateParallelDevice(const char* device_name,
                                                  const char* const* underlying_devices,
                                                  int num_underlying_devices,
                                                  TFE_CustomDevice* device, void** device_info);

}  // namespace parallel_device
}  // namespace tensorflow
#endif

#endif  // TENSORFLOW_C_EAGER_PARALLEL_DEVICE_PARALLEL_DEVICE_H_
