// The parallel device, which runs each op once on each of several devices. docs/parallel.md is the
// guide.
#ifndef KEEN_PARALLEL_H_
#define KEEN_PARALLEL_H_

#include "tensorflow/c/c_api_macros.h"
#include "tensorflow/c/eager/c_api.h"

#ifdef __cplusplus
extern "C" {
#endif

// Adds a custom device, which lasts as long as the context. `name` is a full one, such as
// "/job:localhost/replica:0/task:0/device:CUSTOM:0". The 1 to 4096 underlying devices must exist,
// and may repeat or be custom devices themselves. A physical one may be given as "CPU:1".
TF_CAPI_EXPORT extern void KEEN_RegisterParallelDevice(TFE_Context* context, const char* name,
                                                       const char* const* underlying_devices,
                                                       int num_underlying_devices,
                                                       TF_Status* status);

// A value on the parallel device `name`, from one handle for each of its replicas. Nothing is
// copied. This is the op TPUReplicatedInput. The caller deletes the result, which is null on
// failure.
TF_CAPI_EXPORT extern TFE_TensorHandle* KEEN_ParallelPack(TFE_Context* context, const char* name,
                                                          TFE_TensorHandle* const* components,
                                                          int num_components, TF_Status* status);

// How many components the value has: 0 if it is null or not on a parallel device.
TF_CAPI_EXPORT extern int KEEN_ParallelNumComponents(TFE_TensorHandle* handle);

// Writes all the value's components, which the caller deletes. Nothing is copied or computed. This
// is the op TPUReplicatedOutput. On failure `components` is unchanged.
TF_CAPI_EXPORT extern void KEEN_ParallelUnpack(TFE_TensorHandle* handle,
                                               TFE_TensorHandle** components, int num_components,
                                               TF_Status* status);

#ifdef __cplusplus
}
#endif

#endif  // KEEN_PARALLEL_H_
