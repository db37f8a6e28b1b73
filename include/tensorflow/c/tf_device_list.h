// A snapshot of the devices of a context or session.
#ifndef TENSORFLOW_C_TF_DEVICE_LIST_H_
#define TENSORFLOW_C_TF_DEVICE_LIST_H_

#include <stdint.h>

#include "tensorflow/c/c_api_macros.h"
#include "tensorflow/c/tf_status.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct TF_DeviceList TF_DeviceList;

TF_CAPI_EXPORT extern void TF_DeleteDeviceList(TF_DeviceList* list);
TF_CAPI_EXPORT extern int TF_DeviceListCount(const TF_DeviceList* list);

// In the functions below, an `index` out of range is INVALID_ARGUMENT.

// A full name, such as "/job:localhost/replica:0/task:0/device:CPU:0".
TF_CAPI_EXPORT extern const char* TF_DeviceListName(const TF_DeviceList* list, int index,
                                                    TF_Status* status);

// Such as "CPU".
TF_CAPI_EXPORT extern const char* TF_DeviceListType(const TF_DeviceList* list, int index,
                                                    TF_Status* status);

// -1 on failure.
TF_CAPI_EXPORT extern int64_t TF_DeviceListMemoryBytes(const TF_DeviceList* list, int index,
                                                       TF_Status* status);

// Tells a device from an earlier one of the same name. 0 on failure.
TF_CAPI_EXPORT extern uint64_t TF_DeviceListIncarnation(const TF_DeviceList* list, int index,
                                                        TF_Status* status);

#ifdef __cplusplus
}
#endif

#endif  // TENSORFLOW_C_TF_DEVICE_LIST_H_
