// The ops and kernels that the process knows, and the plug-ins that add to them. The caller deletes
// each TF_Buffer that is returned by pointer.
#ifndef TENSORFLOW_C_TF_REGISTRY_H_
#define TENSORFLOW_C_TF_REGISTRY_H_

#include <stddef.h>

#include "tensorflow/c/c_api_macros.h"
#include "tensorflow/c/tf_buffer.h"
#include "tensorflow/c/tf_status.h"

#ifdef __cplusplus
extern "C" {
#endif

// An OpList with every op's OpDef, defaults included.
TF_CAPI_EXPORT extern TF_Buffer* TF_GetAllOpList(void);

// Each returns a KernelList.
TF_CAPI_EXPORT extern TF_Buffer* TF_GetAllRegisteredKernels(TF_Status* status);
TF_CAPI_EXPORT extern TF_Buffer* TF_GetRegisteredKernelsForOp(const char* op_name,
                                                              TF_Status* status);

// ---- Plug-ins ----
//
// A file that is missing is NOT_FOUND. A loaded plug-in stays for the life of the process.

typedef struct TF_Library TF_Library;

TF_CAPI_EXPORT extern TF_Library* TF_LoadLibrary(const char* filename, TF_Status* status);
TF_CAPI_EXPORT extern void TF_DeleteLibraryHandle(TF_Library* library);

// An OpList of the ops that the plug-in added. The bytes are borrowed from `library`.
TF_CAPI_EXPORT extern TF_Buffer TF_GetOpList(TF_Library* library);

TF_CAPI_EXPORT extern void TF_RegisterFilesystemPlugin(const char* filename, TF_Status* status);

// ---- API definitions ----

// An ApiDef per op: the names and documentation from which a binding generates its wrappers.
typedef struct TF_ApiDefMap TF_ApiDefMap;

// Starts with a default ApiDef for each op of the OpList in `op_list`.
TF_CAPI_EXPORT extern TF_ApiDefMap* TF_NewApiDefMap(TF_Buffer* op_list, TF_Status* status);
TF_CAPI_EXPORT extern void TF_DeleteApiDefMap(TF_ApiDefMap* map);

// Merges in an ApiDefs message in text format. Later definitions override earlier ones.
TF_CAPI_EXPORT extern void TF_ApiDefMapPut(TF_ApiDefMap* map, const char* text, size_t length,
                                           TF_Status* status);
TF_CAPI_EXPORT extern TF_Buffer* TF_ApiDefMapGet(TF_ApiDefMap* map, const char* op_name,
                                                 size_t length, TF_Status* status);

#ifdef __cplusplus
}
#endif

#endif  // TENSORFLOW_C_TF_REGISTRY_H_
