// Interrupting function calls, loops and collectives from another thread.
#ifndef TENSORFLOW_C_EAGER_TFE_CANCELLATION_H_
#define TENSORFLOW_C_EAGER_TFE_CANCELLATION_H_

#include <stdbool.h>
#include <stdint.h>

#include "tensorflow/c/c_api_macros.h"
#include "tensorflow/c/eager/c_api.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct TFE_CancellationManager TFE_CancellationManager;
typedef int64_t TFE_CancellationToken;

typedef struct TFE_CancelCallback {
  void (*callback)(void* context);
  void* context;
} TFE_CancelCallback;

TF_CAPI_EXPORT extern TFE_CancellationManager* TFE_NewCancellationManager(void);

// Runs the callbacks that are still registered.
TF_CAPI_EXPORT extern void TFE_DeleteCancellationManager(TFE_CancellationManager* manager);

// Runs each callback once before it returns. A second call does nothing.
TF_CAPI_EXPORT extern void TFE_CancellationManagerStartCancel(TFE_CancellationManager* manager);

// A manager is cancelling while its callbacks run, and cancelled from then on.
TF_CAPI_EXPORT extern bool TFE_CancellationManagerIsCancelling(TFE_CancellationManager* manager);
TF_CAPI_EXPORT extern bool TFE_CancellationManagerIsCancelled(TFE_CancellationManager* manager);

// A token that no earlier call returned, under which to register one callback.
TF_CAPI_EXPORT extern TFE_CancellationToken TFE_CancellationManagerGetToken(
    TFE_CancellationManager* manager);

// Copies `*callback`; `name` is for debugging. False, with nothing registered, once cancellation
// has started.
TF_CAPI_EXPORT extern bool TFE_CancellationManagerRegisterCallback(
    TFE_CancellationManager* manager, TFE_CancellationToken token,
    const TFE_CancelCallback* callback, const char* name);

// False once cancellation has started. It then waits for the callbacks to finish, so a callback
// must use the Try form, which never blocks.
TF_CAPI_EXPORT extern bool TFE_CancellationManagerDeregisterCallback(
    TFE_CancellationManager* manager, TFE_CancellationToken token);
TF_CAPI_EXPORT extern bool TFE_CancellationManagerTryDeregisterCallback(
    TFE_CancellationManager* manager, TFE_CancellationToken token);

// Cancelling `manager` makes `op` fail with CANCELLED if it is a function call, a loop or a waiting
// collective; a plain op still succeeds. The manager must outlive the op's execution.
TF_CAPI_EXPORT extern void TFE_OpSetCancellationManager(TFE_Op* op,
                                                        TFE_CancellationManager* manager,
                                                        TF_Status* status);

#ifdef __cplusplus
}
#endif

#endif  // TENSORFLOW_C_EAGER_TFE_CANCELLATION_H_
