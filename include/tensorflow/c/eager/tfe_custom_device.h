// Devices that the client implements with callbacks.
#ifndef TENSORFLOW_C_EAGER_TFE_CUSTOM_DEVICE_H_
#define TENSORFLOW_C_EAGER_TFE_CUSTOM_DEVICE_H_

#include <stdbool.h>
#include <stdint.h>

#include "tensorflow/c/c_api_macros.h"
#include "tensorflow/c/eager/c_api.h"

#ifdef __cplusplus
extern "C" {
#endif

#define TFE_CUSTOM_DEVICE_VERSION 4

// Only C++ has default member values. In C, set `version` and null the optional callbacks.
#ifdef __cplusplus
#define KEEN_MEMBER_DEFAULT(value) = value
#else
#define KEEN_MEMBER_DEFAULT(value)
#endif

// Callbacks borrow the ops and handles that they are given, and hand over those that they produce.
// They may call back into the API.
typedef struct TFE_CustomDevice {
  int version KEEN_MEMBER_DEFAULT(TFE_CUSTOM_DEVICE_VERSION);

  TFE_TensorHandle* (*copy_tensor_to_device)(TFE_Context* context, TFE_TensorHandle* handle,
                                             TF_Status* status, void* device_info);

  // Also serves TFE_TensorHandleResolve, and ops that are placed on a physical device.
  TFE_TensorHandle* (*copy_tensor_from_device)(TFE_Context* context, TFE_TensorHandle* handle,
                                               const char* target_device_name, TF_Status* status,
                                               void* device_info);

  // Gets each op that names this device, or names none and has an input on it; TFE_OpGetDevice
  // tells which. Other inputs arrive uncopied, and a function call arrives as one op. Runs inside
  // TFE_Execute under any executor, and its status is that call's.
  void (*execute)(const TFE_Op* op, int* num_outputs, TFE_TensorHandle** outputs, TF_Status* status,
                  void* device_info);

  void (*delete_device)(void* device_info);

  // Optional. Serves TFE_CreatePackedTensorHandle when a handle is on this device, which is
  // UNIMPLEMENTED without it.
  // clang-format off
  TFE_TensorHandle* (*pack)(TFE_Context* context, TFE_TensorHandle** handles, int num_handles,
                            TF_Status* status, void* device_info) KEEN_MEMBER_DEFAULT(nullptr);
  // clang-format on

  // Optional. False sends an op that its inputs would draw here to a physical device instead.
  bool (*shall_pin_to_this_device)(const TFE_Op* op, TF_Status* status)
      KEEN_MEMBER_DEFAULT(nullptr);
} TFE_CustomDevice;

// How to ask about the `data` behind a handle on a custom device.
typedef struct TFE_CustomDeviceTensorHandleMethods {
  int version KEEN_MEMBER_DEFAULT(TFE_CUSTOM_DEVICE_VERSION);

  // Called only when the shape is wanted, so they may block.
  int (*num_dims)(void* data, TF_Status* status);
  int64_t (*dim)(void* data, int dim_index, TF_Status* status);

  void (*deallocator)(void* data);

  // Optional. Returns a new buffer with the value as messages should show it, or null on failure.
  // clang-format off
  TF_Buffer* (*summarize)(void* data, TF_Status* status) KEEN_MEMBER_DEFAULT(nullptr);
  // clang-format on
} TFE_CustomDeviceTensorHandle;

#undef KEEN_MEMBER_DEFAULT

// `device_name` must be a full name (else INVALID_ARGUMENT) that no device has (else
// ALREADY_EXISTS). Another `version`, or a missing required callback, is refused too. Takes over
// `device_info`: `delete_device` runs once, with the context, or at once on failure. Nodes inside a
// function cannot be placed on the device.
TF_CAPI_EXPORT extern void TFE_RegisterCustomDevice(TFE_Context* context, TFE_CustomDevice device,
                                                    const char* device_name, void* device_info,
                                                    TF_Status* status);
TF_CAPI_EXPORT extern bool TFE_IsCustomDevice(TFE_Context* context, const char* device_name);

// Takes over `data`: the deallocator runs once, after the last reference, or at once on failure.
TF_CAPI_EXPORT extern TFE_TensorHandle* TFE_NewCustomDeviceTensorHandle(
    TFE_Context* context, const char* device_name, TF_DataType dtype, void* data,
    TFE_CustomDeviceTensorHandle methods, TF_Status* status);

#ifdef __cplusplus
}
#endif

#endif  // TENSORFLOW_C_EAGER_TFE_CUSTOM_DEVICE_H_
