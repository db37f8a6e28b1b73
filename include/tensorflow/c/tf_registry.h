// The ops that the process knows.
#ifndef TENSORFLOW_C_TF_REGISTRY_H_
#define TENSORFLOW_C_TF_REGISTRY_H_

#include <stddef.h>

#include "tensorflow/c/c_api_macros.h"
#include "tensorflow/c/tf_buffer.h"
#include "tensorflow/c/tf_status.h"

#ifdef __cplusplus
extern "C" {
#endif

// An OpList with every op's OpDef, defaults included. The caller deletes it.
TF_CAPI_EXPORT extern TF_Buffer* TF_GetAllOpList(void);

// ---- Kernels ----

// These give a KernelList, which the caller deletes. Each op has one kernel, for the CPU, whose
// constraints are the dtypes that it computes. The list of an unknown op is empty.
TF_CAPI_EXPORT extern TF_Buffer* TF_GetAllRegisteredKernels(TF_Status* status);
TF_CAPI_EXPORT extern TF_Buffer* TF_GetRegisteredKernelsForOp(const char* op_name,
                                                              TF_Status* status);

// ---- Plug-ins ----

// Not supported: these give UNIMPLEMENTED, or do nothing if they have no status.
typedef struct TF_Library TF_Library;

TF_CAPI_EXPORT extern TF_Library* TF_LoadLibrary(const char* filename, TF_Status* status);
TF_CAPI_EXPORT extern void TF_DeleteLibraryHandle(TF_Library* library);
TF_CAPI_EXPORT extern TF_Buffer TF_GetOpList(TF_Library* library);

TF_CAPI_EXPORT extern void TF_RegisterFilesystemPlugin(const char* filename, TF_Status* status);

// ---- API definitions ----

// An ApiDef for each op of an OpList: what the generator of a binding calls the op and its
// arguments, and how it documents them. Any thread may use it.
typedef struct TF_ApiDefMap TF_ApiDefMap;

TF_CAPI_EXPORT extern TF_ApiDefMap* TF_NewApiDefMap(TF_Buffer* op_list, TF_Status* status);
TF_CAPI_EXPORT extern void TF_DeleteApiDefMap(TF_ApiDefMap* map);
// Lays ApiDefs, in text form, over those of the map. FAILED_PRECONDITION after TF_ApiDefMapGet, and
// for an argument that the op lacks.
TF_CAPI_EXPORT extern void TF_ApiDefMapPut(TF_ApiDefMap* map, const char* text, size_t length,
                                           TF_Status* status);
// An ApiDef, which the caller deletes. Null, with the status OK, if the map has no such op.
TF_CAPI_EXPORT extern TF_Buffer* TF_ApiDefMapGet(TF_ApiDefMap* map, const char* op_name,
                                                 size_t length, TF_Status* status);

#ifdef __cplusplus
}
#endif

#endif  // TENSORFLOW_C_TF_REGISTRY_H_
