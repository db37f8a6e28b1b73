// Joining and changing a cluster, and coordinating its tasks. Every `proto` here is a ServerDef.
#ifndef TENSORFLOW_C_EAGER_TFE_CLUSTER_H_
#define TENSORFLOW_C_EAGER_TFE_CLUSTER_H_

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "tensorflow/c/c_api_macros.h"
#include "tensorflow/c/eager/c_api.h"

#ifdef __cplusplus
extern "C" {
#endif

// TFE_ContextSetServerDef with a limit on how long it waits for the other tasks.
// `clear_existing_contexts` makes them drop the state of earlier clients.
TF_CAPI_EXPORT extern void TFE_ContextSetServerDefWithTimeout(
    TFE_Context* context, int keep_alive_secs, const void* proto, size_t proto_length,
    int64_t timeout_in_ms, TF_Status* status, bool clear_existing_contexts);
TF_CAPI_EXPORT extern void TFE_ContextSetServerDefWithTimeoutAndRetries(
    TFE_Context* context, int keep_alive_secs, const void* proto, size_t proto_length,
    int64_t timeout_in_ms, int retries, TF_Status* status, bool clear_existing_contexts);

// Takes on the ServerDef's task without contacting the others.
TF_CAPI_EXPORT extern void TFE_InitializeLocalOnlyContext(TFE_Context* context, int keep_alive_secs,
                                                          const void* proto, size_t proto_length,
                                                          TF_Status* status);

// Adds, removes or replaces tasks, and blocks until the new ones answer. Variables on unchanged
// tasks survive. Without a cluster it is FAILED_PRECONDITION.
TF_CAPI_EXPORT extern void TFE_ContextUpdateServerDef(TFE_Context* context, int keep_alive_secs,
                                                      const void* proto, size_t proto_length,
                                                      TF_Status* status);
TF_CAPI_EXPORT extern void TFE_ContextUpdateServerDefWithTimeout(
    TFE_Context* context, int keep_alive_secs, const void* proto, size_t proto_length,
    int64_t timeout_in_ms, TF_Status* status);

// 0 before any cluster. Setting a ServerDef changes it; updating one does not.
TF_CAPI_EXPORT extern uint64_t TFE_GetContextId(TFE_Context* context);

// Whether a task, such as "/job:worker/replica:0/task:1", answers. Without a cluster it is
// FAILED_PRECONDITION.
TF_CAPI_EXPORT extern bool TFE_ContextCheckAlive(TFE_Context* context, const char* task,
                                                 TF_Status* status);

// ---- The coordination service ----
//
// These are FAILED_PRECONDITION unless the cluster's config enables the service.

// All tasks see the pair. A key can be set once.
TF_CAPI_EXPORT extern void TFE_InsertConfigKeyValue(TFE_Context* context, const char* key,
                                                    const char* value, TF_Status* status);

// Blocks until the key is set. A timeout of 0 is no limit.
TF_CAPI_EXPORT extern void TFE_GetConfigKeyValue(TFE_Context* context, const char* key,
                                                 int64_t timeout_in_ms, TF_Buffer* value,
                                                 TF_Status* status);

// Deleting a directory deletes the keys under it.
TF_CAPI_EXPORT extern void TFE_DeleteConfigKeyValue(TFE_Context* context, const char* key,
                                                    TF_Status* status);

// Blocks until every task waits at `barrier_id`, or the timeout passes.
TF_CAPI_EXPORT extern void TFE_WaitAtBarrier(TFE_Context* context, const char* barrier_id,
                                             int64_t timeout_in_ms, TF_Status* status);

// Tells the other tasks that this one has failed. `error_code` is a TF_Code.
TF_CAPI_EXPORT extern void TFE_ReportErrorToCluster(TFE_Context* context, int error_code,
                                                    const char* message, TF_Status* status);

// Not supported: `tasks` and `states` hold objects of TensorFlow's own C++ classes. C++ clients
// pass `tasks` by reference, which in the ABI is the pointer that C passes.
#ifdef __cplusplus
TF_CAPI_EXPORT extern void TFE_GetTaskStates(TFE_Context* context, const TF_Buffer& tasks,
                                             void* states, TF_Status* status);
#else
TF_CAPI_EXPORT extern void TFE_GetTaskStates(TFE_Context* context, const TF_Buffer* tasks,
                                             void* states, TF_Status* status);
#endif

#ifdef __cplusplus
}
#endif

#endif  // TENSORFLOW_C_EAGER_TFE_CLUSTER_H_
