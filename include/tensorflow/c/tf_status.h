// The outcome of a call: a code, a message and optional payloads.
#ifndef TENSORFLOW_C_TF_STATUS_H_
#define TENSORFLOW_C_TF_STATUS_H_

#include "tensorflow/c/c_api_macros.h"

#ifdef __cplusplus
extern "C" {
#endif

// The TSL_ names are TensorFlow's. The tags are part of the ABI: they appear in the mangled names
// of the functions that have C++ linkage.
typedef struct TSL_Status TSL_Status;
typedef TSL_Status TF_Status;

// The numbers are gRPC's.
typedef enum TSL_Code {
  TSL_OK = 0,
  TSL_CANCELLED = 1,
  TSL_UNKNOWN = 2,
  TSL_INVALID_ARGUMENT = 3,
  TSL_DEADLINE_EXCEEDED = 4,
  TSL_NOT_FOUND = 5,
  TSL_ALREADY_EXISTS = 6,
  TSL_PERMISSION_DENIED = 7,
  TSL_RESOURCE_EXHAUSTED = 8,
  TSL_FAILED_PRECONDITION = 9,
  TSL_ABORTED = 10,
  TSL_OUT_OF_RANGE = 11,
  TSL_UNIMPLEMENTED = 12,
  TSL_INTERNAL = 13,
  TSL_UNAVAILABLE = 14,
  TSL_DATA_LOSS = 15,
  TSL_UNAUTHENTICATED = 16,
} TSL_Code;
typedef TSL_Code TF_Code;

#define TF_OK TSL_OK
#define TF_CANCELLED TSL_CANCELLED
#define TF_UNKNOWN TSL_UNKNOWN
#define TF_INVALID_ARGUMENT TSL_INVALID_ARGUMENT
#define TF_DEADLINE_EXCEEDED TSL_DEADLINE_EXCEEDED
#define TF_NOT_FOUND TSL_NOT_FOUND
#define TF_ALREADY_EXISTS TSL_ALREADY_EXISTS
#define TF_PERMISSION_DENIED TSL_PERMISSION_DENIED
#define TF_RESOURCE_EXHAUSTED TSL_RESOURCE_EXHAUSTED
#define TF_FAILED_PRECONDITION TSL_FAILED_PRECONDITION
#define TF_ABORTED TSL_ABORTED
#define TF_OUT_OF_RANGE TSL_OUT_OF_RANGE
#define TF_UNIMPLEMENTED TSL_UNIMPLEMENTED
#define TF_INTERNAL TSL_INTERNAL
#define TF_UNAVAILABLE TSL_UNAVAILABLE
#define TF_DATA_LOSS TSL_DATA_LOSS
#define TF_UNAUTHENTICATED TSL_UNAUTHENTICATED

// `key` and `value` are valid only during the call.
typedef void (*TSL_PayloadVisitor)(const char* key, const char* value, void* capture);
typedef TSL_PayloadVisitor TF_PayloadVisitor;

// A new status is OK.
TF_CAPI_EXPORT extern TF_Status* TF_NewStatus(void);
TF_CAPI_EXPORT extern void TF_DeleteStatus(TF_Status* status);

TF_CAPI_EXPORT extern TF_Code TF_GetCode(const TF_Status* status);

// Valid until `status` changes or is deleted. An OK status gives "".
TF_CAPI_EXPORT extern const char* TF_Message(const TF_Status* status);

// Replaces everything in `status`, payloads too. Copies `message`, or drops it if `code` is OK.
TF_CAPI_EXPORT extern void TF_SetStatus(TF_Status* status, TF_Code code, const char* message);

// Sets the code that corresponds to the errno value `error_code`. The message includes `context`.
TF_CAPI_EXPORT extern void TF_SetStatusFromIOError(TF_Status* status, int error_code,
                                                   const char* context);

// Attaches a copy of the pair, replacing one with the same key. Does nothing to an OK status.
TF_CAPI_EXPORT extern void TF_SetPayload(TF_Status* status, const char* key, const char* value);
TF_CAPI_EXPORT extern void TF_ForEachPayload(const TF_Status* status, TF_PayloadVisitor visitor,
                                             void* capture);

#ifdef __cplusplus
}
#endif

#endif  // TENSORFLOW_C_TF_STATUS_H_
