// Executors, which decide whether TFE_Execute waits for an op's outcome.
//
// An asynchronous executor runs its ops in order of issue, without any further call. When one
// fails, those after it are discarded, their outputs and its own are poisoned for good, and the
// error sticks: every wait and every new TFE_Execute returns it until it is cleared.
#ifndef TENSORFLOW_C_EAGER_TFE_EXECUTOR_H_
#define TENSORFLOW_C_EAGER_TFE_EXECUTOR_H_

#include <stdbool.h>

#include "tensorflow/c/c_api_macros.h"
#include "tensorflow/c/eager/c_api.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct TFE_Executor TFE_Executor;

// With an `in_flight_nodes_limit` above 0, an asynchronous TFE_Execute blocks rather than get more
// than that many ops ahead. With `enable_streaming_enqueue`, even a synchronous one does not wait
// for a remote op, whose error then appears when its output is read.
TF_CAPI_EXPORT extern TFE_Executor* TFE_NewExecutor(bool is_async, bool enable_streaming_enqueue,
                                                    int in_flight_nodes_limit);

// Finishes the queued ops first.
TF_CAPI_EXPORT extern void TFE_DeleteExecutor(TFE_Executor* executor);

TF_CAPI_EXPORT extern bool TFE_ExecutorIsAsync(TFE_Executor* executor);

// Blocks until the ops issued so far have finished. Reports a stuck error and leaves it in place.
TF_CAPI_EXPORT extern void TFE_ExecutorWaitForAllPendingNodes(TFE_Executor* executor,
                                                              TF_Status* status);
TF_CAPI_EXPORT extern void TFE_ExecutorClearError(TFE_Executor* executor);

// Sends the calling thread's ops to `executor`, which the caller still owns.
TF_CAPI_EXPORT extern void TFE_ContextSetExecutorForThread(TFE_Context* context,
                                                           TFE_Executor* executor);

// A new wrapper, which the caller deletes without affecting the executor behind it.
TF_CAPI_EXPORT extern TFE_Executor* TFE_ContextGetExecutorForThread(TFE_Context* context);

// Waits for all of the context's executors and remote tasks, then reports and clears their error. A
// task that has died is UNAVAILABLE.
TF_CAPI_EXPORT extern void TFE_ContextAsyncWait(TFE_Context* context, TF_Status* status);

#ifdef __cplusplus
}
#endif

#endif  // TENSORFLOW_C_EAGER_TFE_EXECUTOR_H_
