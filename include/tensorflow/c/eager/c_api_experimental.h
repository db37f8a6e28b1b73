// Additions to tensorflow/c/eager/c_api.h that TensorFlow does not promise to keep stable.
#ifndef TENSORFLOW_C_EAGER_C_API_EXPERIMENTAL_H_
#define TENSORFLOW_C_EAGER_C_API_EXPERIMENTAL_H_

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "tensorflow/c/c_api.h"
#include "tensorflow/c/c_api_macros.h"
#include "tensorflow/c/eager/c_api.h"
#include "tensorflow/c/eager/tfe_cancellation.h"
#include "tensorflow/c/eager/tfe_cluster.h"
#include "tensorflow/c/eager/tfe_custom_device.h"
#include "tensorflow/c/eager/tfe_executor.h"
#include "tensorflow/c/eager/tfe_monitoring.h"

#ifdef __cplusplus
extern "C" {
#endif

// ---- Contexts ----

// With soft placement, an op whose request no device meets runs on CPU:0 instead of failing.
TF_CAPI_EXPORT extern void TFE_ContextSetSoftDevicePlacement(TFE_Context* context,
                                                             unsigned char enable,
                                                             TF_Status* status);
TF_CAPI_EXPORT extern void TFE_ContextSetLogDevicePlacement(TFE_Context* context,
                                                            unsigned char enable,
                                                            TF_Status* status);

// Gives the context the devices CPU:0 to CPU:<num_cpus - 1> under the task name `prefix`. Use this
// or the ConfigProto's `device_count`, not both.
TF_CAPI_EXPORT extern void TFE_SetLogicalCpuDevices(TFE_Context* context, int num_cpus,
                                                    const char* prefix, TF_Status* status);

// The part of the local devices' names before "/device".
TF_CAPI_EXPORT extern void TFE_HostAddressSpace(TFE_Context* context, TF_Buffer* buffer);

// These three choose among TensorFlow's own ways of running an op.
TF_CAPI_EXPORT extern void TFE_ContextOptionsSetTfrt(TFE_ContextOptions* options, bool enable);
TF_CAPI_EXPORT extern void TFE_ContextSetRunEagerOpAsFunction(TFE_Context* context,
                                                              unsigned char enable,
                                                              TF_Status* status);
TF_CAPI_EXPORT extern void TFE_ContextSetJitCompileRewrite(TFE_Context* context,
                                                           unsigned char enable, TF_Status* status);

// ---- Functions ----

// In these three, an absent name is NOT_FOUND. The caller deletes the TF_Function.
TF_CAPI_EXPORT extern TF_Function* TFE_ContextGetFunction(TFE_Context* context, const char* name,
                                                          TF_Status* status);
TF_CAPI_EXPORT extern void TFE_ContextGetFunctionDef(TFE_Context* context, const char* name,
                                                     TF_Buffer* buffer, TF_Status* status);
TF_CAPI_EXPORT extern void TFE_ContextGetGraphDebugInfo(TFE_Context* context, const char* name,
                                                        TF_Buffer* buffer, TF_Status* status);

// Whether the graphs of called functions go into the RunMetadata.
TF_CAPI_EXPORT extern void TFE_ContextEnableGraphCollection(TFE_Context* context);
TF_CAPI_EXPORT extern void TFE_ContextDisableGraphCollection(TFE_Context* context);

// A debugging aid: the ops that functions have run, separated by commas.
TF_CAPI_EXPORT extern void TFE_GetExecutedOpNames(TFE_Context* context, TF_Buffer* buffer,
                                                  TF_Status* status);

// ---- Tensors and handles ----

// Like TF_AllocateTensor, but works out the size and says why it failed.
TF_CAPI_EXPORT extern TF_Tensor* TFE_AllocateHostTensor(TFE_Context* context, TF_DataType dtype,
                                                        const int64_t* dims, int num_dims,
                                                        TF_Status* status);

// Like TFE_NewTensorHandle, but the handle belongs to `context`.
TF_CAPI_EXPORT extern TFE_TensorHandle* TFE_NewTensorHandleFromTensor(TFE_Context* context,
                                                                      TF_Tensor* tensor,
                                                                      TF_Status* status);

// Takes over memory on a physical device, at any alignment, and calls `deallocator` once, on
// failure too. A `length` too short for the shape is refused. Once a synchronous op has returned,
// writing to the memory does not change what it computed, though an output that is its input
// unchanged may share the memory.
TF_CAPI_EXPORT extern TFE_TensorHandle* TFE_NewTensorHandleFromDeviceMemory(
    TFE_Context* context, const char* device_name, TF_DataType dtype, const int64_t* dims,
    int num_dims, void* data, size_t length,
    void (*deallocator)(void* data, size_t length, void* arg), void* deallocator_arg,
    TF_Status* status);

// One handle that stands for `*num_handles` others: in a function, each node sees the one on its
// own device. Packing nothing, or resolving the result, is INVALID_ARGUMENT.
TF_CAPI_EXPORT extern TFE_TensorHandle* TFE_CreatePackedTensorHandle(TFE_Context* context,
                                                                     TFE_TensorHandle** handles,
                                                                     int* num_handles,
                                                                     TF_Status* status);

// Blocks until the value is computed, and returns its address in the device's memory. Address and
// contents hold while the handle lives. A remote handle is INVALID_ARGUMENT. On a custom device the
// result is the handle's `data`.
TF_CAPI_EXPORT extern void* TFE_TensorHandleDevicePointer(TFE_TensorHandle* handle,
                                                          TF_Status* status);

// The number of bytes at that address. May block in the same way.
TF_CAPI_EXPORT extern size_t TFE_TensorHandleDeviceMemorySize(TFE_TensorHandle* handle,
                                                              TF_Status* status);

// The TYPE and the N of TFE_TensorHandleDeviceName.
TF_CAPI_EXPORT extern const char* TFE_TensorHandleDeviceType(TFE_TensorHandle* handle,
                                                             TF_Status* status);
TF_CAPI_EXPORT extern int TFE_TensorHandleDeviceID(TFE_TensorHandle* handle, TF_Status* status);

// The error that poisoned the handle, or OK.
TF_CAPI_EXPORT extern void TFE_TensorHandleGetStatus(TFE_TensorHandle* handle, TF_Status* status);

// ---- Ops ----

// Makes `op` as if new, without inputs or attributes. A null `device_name` requests no device.
TF_CAPI_EXPORT extern void TFE_OpReset(TFE_Op* op, const char* name, const char* device_name,
                                       TF_Status* status);

// `proto` is an AttrValue; bytes that do not parse are INVALID_ARGUMENT. Changes `op` despite the
// const.
TF_CAPI_EXPORT extern void TFE_OpSetAttrValueProto(const TFE_Op* op, const char* attr_name,
                                                   const void* proto, size_t proto_length,
                                                   TF_Status* status);

// An op's set and inferred attributes.
typedef struct TFE_OpAttrs TFE_OpAttrs;

// Borrowed from `op`.
TF_CAPI_EXPORT extern const TFE_OpAttrs* TFE_OpGetAttrs(const TFE_Op* op);

// Copies those that `op` does not have yet.
TF_CAPI_EXPORT extern void TFE_OpAddAttrs(TFE_Op* op, const TFE_OpAttrs* attrs);

// Writes a NameAttrList that bears the op's name.
TF_CAPI_EXPORT extern void TFE_OpAttrsSerialize(const TFE_OpAttrs* attrs, TF_Buffer* buffer,
                                                TF_Status* status);

#ifdef __cplusplus
}
#endif

#endif  // TENSORFLOW_C_EAGER_C_API_EXPERIMENTAL_H_
