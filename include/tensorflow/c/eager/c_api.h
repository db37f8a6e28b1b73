// Running ops one by one. The rules at the top of tensorflow/c/c_api.h apply.
//
// Keen may put off an op's work until its result is needed, but what a call returns is as if each
// op had run in turn.
#ifndef TENSORFLOW_C_EAGER_C_API_H_
#define TENSORFLOW_C_EAGER_C_API_H_

#include <stddef.h>
#include <stdint.h>

#include "tensorflow/c/c_api.h"
#include "tensorflow/c/c_api_macros.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct TFE_ContextOptions TFE_ContextOptions;

// Devices, functions and named variables, shared with no other context. Many threads may use one.
typedef struct TFE_Context TFE_Context;

// A reference to a value that never changes, on some device and perhaps not computed yet. Many
// threads may use one.
typedef struct TFE_TensorHandle TFE_TensorHandle;

// An op or a function call being put together, by one thread at a time.
typedef struct TFE_Op TFE_Op;

// ---- Contexts ----

// What an op does about an input on another device, even from one CPU device to another.
typedef enum TFE_ContextDevicePlacementPolicy {
  TFE_DEVICE_PLACEMENT_EXPLICIT = 0,          // fails with INVALID_ARGUMENT
  TFE_DEVICE_PLACEMENT_WARN = 1,              // copies it and logs
  TFE_DEVICE_PLACEMENT_SILENT = 2,            // copies it; the default
  TFE_DEVICE_PLACEMENT_SILENT_FOR_INT32 = 3,  // copies int32 and refuses the rest
} TFE_ContextDevicePlacementPolicy;

TF_CAPI_EXPORT extern TFE_ContextOptions* TFE_NewContextOptions(void);
TF_CAPI_EXPORT extern void TFE_DeleteContextOptions(TFE_ContextOptions* options);

// `proto` is a ConfigProto; bytes that do not parse are INVALID_ARGUMENT.
TF_CAPI_EXPORT extern void TFE_ContextOptionsSetConfig(TFE_ContextOptions* options,
                                                       const void* proto, size_t proto_length,
                                                       TF_Status* status);

// Makes the context's default executor asynchronous; tfe_executor.h says what that means.
TF_CAPI_EXPORT extern void TFE_ContextOptionsSetAsync(TFE_ContextOptions* options,
                                                      unsigned char enable);
TF_CAPI_EXPORT extern void TFE_ContextOptionsSetDevicePlacementPolicy(
    TFE_ContextOptions* options, TFE_ContextDevicePlacementPolicy policy);

// A config that asks for no CPU device is NOT_FOUND.
TF_CAPI_EXPORT extern TFE_Context* TFE_NewContext(const TFE_ContextOptions* options,
                                                  TF_Status* status);

// Cancels collectives that are waiting. Ops and handles that remain keep alive what they need.
TF_CAPI_EXPORT extern void TFE_DeleteContext(TFE_Context* context);

// CPU:0 comes first, and custom devices are left out. The caller deletes the list.
TF_CAPI_EXPORT extern TF_DeviceList* TFE_ContextListDevices(TFE_Context* context,
                                                            TF_Status* status);

// Also restarts the generators of random ops that have fixed seeds.
TF_CAPI_EXPORT extern void TFE_ContextClearCaches(TFE_Context* context);

// The policy of the calling thread, which is the context's until the thread sets its own.
TF_CAPI_EXPORT extern void TFE_ContextSetThreadLocalDevicePlacementPolicy(
    TFE_Context* context, TFE_ContextDevicePlacementPolicy policy);
TF_CAPI_EXPORT extern TFE_ContextDevicePlacementPolicy TFE_ContextGetDevicePlacementPolicy(
    TFE_Context* context);

// Joins the cluster of the ServerDef in `proto`, replacing any earlier one, and renames the local
// devices after this task. Blocks until the other tasks answer or a default timeout passes. After a
// failure the context still works locally.
TF_CAPI_EXPORT extern void TFE_ContextSetServerDef(TFE_Context* context, int keep_alive_secs,
                                                   const void* proto, size_t proto_length,
                                                   TF_Status* status);

// Steps nest. Ending the outermost drops per-step resources, such as stacks; no op that uses one
// may still be running.
TF_CAPI_EXPORT extern void TFE_ContextStartStep(TFE_Context* context);
TF_CAPI_EXPORT extern void TFE_ContextEndStep(TFE_Context* context);

TF_CAPI_EXPORT extern void TFE_ContextEnableRunMetadata(TFE_Context* context);
TF_CAPI_EXPORT extern void TFE_ContextDisableRunMetadata(TFE_Context* context);

// Waits for pending ops, then moves the RunMetadata gathered so far to `buffer`.
TF_CAPI_EXPORT extern void TFE_ContextExportRunMetadata(TFE_Context* context, TF_Buffer* buffer,
                                                        TF_Status* status);

// ---- Functions ----

// Registration is counted: an equal definition may be added again, and then needs one more removal.
// A different one, or an op's name, is INVALID_ARGUMENT. The body is checked at the first call.
TF_CAPI_EXPORT extern void TFE_ContextAddFunction(TFE_Context* context, TF_Function* function,
                                                  TF_Status* status);
TF_CAPI_EXPORT extern void TFE_ContextAddFunctionDef(TFE_Context* context, const char* proto,
                                                     size_t proto_length, TF_Status* status);

// Calls that were already issued keep the body. An absent name is INVALID_ARGUMENT.
TF_CAPI_EXPORT extern void TFE_ContextRemoveFunction(TFE_Context* context, const char* name,
                                                     TF_Status* status);

// False for a primitive op.
TF_CAPI_EXPORT extern unsigned char TFE_ContextHasFunction(TFE_Context* context, const char* name);

// ---- Handles ----

// Shares the memory of `tensor`, which the caller still deletes. The handle works in any context.
TF_CAPI_EXPORT extern TFE_TensorHandle* TFE_NewTensorHandle(const TF_Tensor* tensor,
                                                            TF_Status* status);
TF_CAPI_EXPORT extern void TFE_DeleteTensorHandle(TFE_TensorHandle* handle);

// Another reference to the value, deleted separately even if the pointer is the same.
TF_CAPI_EXPORT extern TFE_TensorHandle* TFE_TensorHandleCopySharingTensor(TFE_TensorHandle* handle,
                                                                          TF_Status* status);

// A new handle on the device named in full, as "/device:CPU:1" or as "CPU:1". Other spellings and
// absent devices are INVALID_ARGUMENT at once, under any executor.
TF_CAPI_EXPORT extern TFE_TensorHandle* TFE_TensorHandleCopyToDevice(TFE_TensorHandle* handle,
                                                                     TFE_Context* context,
                                                                     const char* device_name,
                                                                     TF_Status* status);

// Blocks until the value is computed, or reports the error that prevented it. The caller deletes
// the tensor, which may outlive the handle and the context but may share memory: do not write to
// it.
TF_CAPI_EXPORT extern TF_Tensor* TFE_TensorHandleResolve(TFE_TensorHandle* handle,
                                                         TF_Status* status);

// Never blocks.
TF_CAPI_EXPORT extern TF_DataType TFE_TensorHandleDataType(TFE_TensorHandle* handle);

// These three may wait for an asynchronous op, and report its error. They return -1 on failure. A
// `dim_index` out of range is INVALID_ARGUMENT.
TF_CAPI_EXPORT extern int TFE_TensorHandleNumDims(TFE_TensorHandle* handle, TF_Status* status);
TF_CAPI_EXPORT extern int64_t TFE_TensorHandleDim(TFE_TensorHandle* handle, int dim_index,
                                                  TF_Status* status);
TF_CAPI_EXPORT extern int64_t TFE_TensorHandleNumElements(TFE_TensorHandle* handle,
                                                          TF_Status* status);

// The device that the producing op or copy was placed on. Never blocks.
TF_CAPI_EXPORT extern const char* TFE_TensorHandleDeviceName(TFE_TensorHandle* handle,
                                                             TF_Status* status);

// The device whose memory holds the value, which may be another.
TF_CAPI_EXPORT extern const char* TFE_TensorHandleBackingDeviceName(TFE_TensorHandle* handle,
                                                                    TF_Status* status);

// A snapshot of the shape as the device stores it, padding included, outermost dimension first.
typedef struct TFE_TensorDebugInfo TFE_TensorDebugInfo;

// May block like TFE_TensorHandleNumDims. The caller deletes the result.
TF_CAPI_EXPORT extern TFE_TensorDebugInfo* TFE_TensorHandleTensorDebugInfo(TFE_TensorHandle* handle,
                                                                           TF_Status* status);
TF_CAPI_EXPORT extern void TFE_DeleteTensorDebugInfo(TFE_TensorDebugInfo* info);
TF_CAPI_EXPORT extern int TFE_TensorDebugInfoOnDeviceNumDims(TFE_TensorDebugInfo* info);
TF_CAPI_EXPORT extern int64_t TFE_TensorDebugInfoOnDeviceDim(TFE_TensorDebugInfo* info,
                                                             int dim_index);

// ---- Ops ----

// A name that is neither an op nor one of the context's functions is NOT_FOUND.
TF_CAPI_EXPORT extern TFE_Op* TFE_NewOp(TFE_Context* context, const char* name, TF_Status* status);
TF_CAPI_EXPORT extern void TFE_DeleteOp(TFE_Op* op);

TF_CAPI_EXPORT extern const char* TFE_OpGetName(const TFE_Op* op, TF_Status* status);

// Borrowed.
TF_CAPI_EXPORT extern TFE_Context* TFE_OpGetContext(const TFE_Op* op, TF_Status* status);

// Checks the syntax only: "/job:J/replica:R/task:T/device:TYPE:N" with any part left out, or
// "/CPU:1". Anything else, even "CPU:1", is INVALID_ARGUMENT. An op with a resource input runs on
// the resource's device regardless.
TF_CAPI_EXPORT extern void TFE_OpSetDevice(TFE_Op* op, const char* device_name, TF_Status* status);

// The request in canonical spelling, or "".
TF_CAPI_EXPORT extern const char* TFE_OpGetDevice(const TFE_Op* op, TF_Status* status);

// Appends an input and infers its type attribute. A list may be given one element at a time, but
// then nothing is inferred. Nor are a function's attributes.
TF_CAPI_EXPORT extern void TFE_OpAddInput(TFE_Op* op, TFE_TensorHandle* input, TF_Status* status);

// Appends a list argument and infers its length and types. If the next argument is not a list it is
// INVALID_ARGUMENT.
TF_CAPI_EXPORT extern void TFE_OpAddInputList(TFE_Op* op, TFE_TensorHandle** inputs, int num_inputs,
                                              TF_Status* status);

// The inputs added so far, with lists flattened. The handle is borrowed from `op`; an `index` out
// of range is INVALID_ARGUMENT.
TF_CAPI_EXPORT extern int TFE_OpGetFlatInputCount(const TFE_Op* op, TF_Status* status);
TF_CAPI_EXPORT extern TFE_TensorHandle* TFE_OpGetFlatInput(const TFE_Op* op, int index,
                                                           TF_Status* status);

// How many tensors an argument has under the present attributes. An unknown name is
// INVALID_ARGUMENT.
TF_CAPI_EXPORT extern int TFE_OpGetInputLength(TFE_Op* op, const char* arg_name, TF_Status* status);
TF_CAPI_EXPORT extern int TFE_OpGetOutputLength(TFE_Op* op, const char* arg_name,
                                                TF_Status* status);

// The kind that the op declares for an attribute. An unknown attribute is INVALID_ARGUMENT.
TF_CAPI_EXPORT extern TF_AttrType TFE_OpGetAttrType(TFE_Op* op, const char* attr_name,
                                                    unsigned char* is_list, TF_Status* status);
TF_CAPI_EXPORT extern TF_AttrType TFE_OpNameGetAttrType(TFE_Context* context, const char* op_name,
                                                        const char* attr_name,
                                                        unsigned char* is_list, TF_Status* status);

// The first value that an attribute gets, set or inferred, stays. Attributes that the op does not
// declare are ignored, and values are checked by TFE_Execute, not here. Shapes may be partial.
TF_CAPI_EXPORT extern void TFE_OpSetAttrString(TFE_Op* op, const char* attr_name, const void* value,
                                               size_t length);
TF_CAPI_EXPORT extern void TFE_OpSetAttrStringList(TFE_Op* op, const char* attr_name,
                                                   const void* const* values, const size_t* lengths,
                                                   int num_values);
TF_CAPI_EXPORT extern void TFE_OpSetAttrInt(TFE_Op* op, const char* attr_name, int64_t value);
TF_CAPI_EXPORT extern void TFE_OpSetAttrIntList(TFE_Op* op, const char* attr_name,
                                                const int64_t* values, int num_values);
TF_CAPI_EXPORT extern void TFE_OpSetAttrFloat(TFE_Op* op, const char* attr_name, float value);
TF_CAPI_EXPORT extern void TFE_OpSetAttrFloatList(TFE_Op* op, const char* attr_name,
                                                  const float* values, int num_values);
TF_CAPI_EXPORT extern void TFE_OpSetAttrBool(TFE_Op* op, const char* attr_name,
                                             unsigned char value);
TF_CAPI_EXPORT extern void TFE_OpSetAttrBoolList(TFE_Op* op, const char* attr_name,
                                                 const unsigned char* values, int num_values);
TF_CAPI_EXPORT extern void TFE_OpSetAttrType(TFE_Op* op, const char* attr_name, TF_DataType value);
TF_CAPI_EXPORT extern void TFE_OpSetAttrTypeList(TFE_Op* op, const char* attr_name,
                                                 const TF_DataType* values, int num_values);
TF_CAPI_EXPORT extern void TFE_OpSetAttrShape(TFE_Op* op, const char* attr_name,
                                              const int64_t* dims, int num_dims, TF_Status* status);
TF_CAPI_EXPORT extern void TFE_OpSetAttrShapeList(TFE_Op* op, const char* attr_name,
                                                  const int64_t** dims, const int* num_dims,
                                                  int num_values, TF_Status* status);
TF_CAPI_EXPORT extern void TFE_OpSetAttrTensor(TFE_Op* op, const char* attr_name, TF_Tensor* value,
                                               TF_Status* status);
TF_CAPI_EXPORT extern void TFE_OpSetAttrFunctionName(TFE_Op* op, const char* attr_name,
                                                     const char* name, size_t length);

// A function value is the name and the attributes of the op given. With those in its
// attributes it has at most 1,024 functions, nested 32 deep.
TF_CAPI_EXPORT extern void TFE_OpSetAttrFunction(TFE_Op* op, const char* attr_name,
                                                 const TFE_Op* value);
TF_CAPI_EXPORT extern void TFE_OpSetAttrFunctionList(TFE_Op* op, const char* attr_name,
                                                     const TFE_Op** values, int num_values);

// Issues the op and writes new handles to `retvals`. `*num_retvals` is the capacity on entry and
// the number of outputs on return; too small a capacity is INVALID_ARGUMENT. The op drops its
// inputs and keeps its attributes, so it can run again with new inputs.
//
// A missing attribute (NOT_FOUND), a wrong input type and a request that no device meets
// (INVALID_ARGUMENT) are always reported here. Errors of the computation itself, such as mismatched
// shapes or an index out of range, are reported here under a synchronous executor, and leave the
// outputs null. An asynchronous executor holds them for later.
TF_CAPI_EXPORT extern void TFE_Execute(TFE_Op* op, TFE_TensorHandle** retvals, int* num_retvals,
                                       TF_Status* status);

#ifdef __cplusplus
}
#endif

#endif  // TENSORFLOW_C_EAGER_C_API_H_
