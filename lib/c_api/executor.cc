// Executors and cancellation managers.
#include "lib/c_api/boundary.h"

using namespace keen;
using namespace keen::c_api;

struct TFE_Executor {
  Ref<Executor> executor;
  bool is_owner;
};

namespace {

Cancellation* Unwrap(TFE_CancellationManager* manager) {
  return reinterpret_cast<Cancellation*>(manager);
}

}  // namespace

TFE_Executor* TFE_NewExecutor(bool is_async, bool enable_streaming_enqueue,
                              int in_flight_nodes_limit) {
  return Guard<TFE_Executor*>(nullptr, nullptr, [&]() -> absl::StatusOr<TFE_Executor*> {
    return new TFE_Executor{
        MakeRef<Executor>(is_async, in_flight_nodes_limit, enable_streaming_enqueue),
        /*is_owner=*/true};
  });
}

void TFE_DeleteExecutor(TFE_Executor* executor) {
  if (executor != nullptr && executor->is_owner) executor->executor->Drain();
  delete executor;
}

bool TFE_ExecutorIsAsync(TFE_Executor* executor) {
  return executor != nullptr && executor->executor->is_async();
}

void TFE_ExecutorWaitForAllPendingNodes(TFE_Executor* executor, TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(executor);
    return executor->executor->Wait();
  });
}

void TFE_ExecutorClearError(TFE_Executor* executor) {
  if (executor != nullptr) executor->executor->ClearError();
}

void TFE_ContextSetExecutorForThread(TFE_Context* context, TFE_Executor* executor) {
  Guard(nullptr, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(context);
    KEEN_REQUIRE_NON_NULL(executor);
    Unwrap(context)->set_executor_for_thread(executor->executor);
    return absl::OkStatus();
  });
}

TFE_Executor* TFE_ContextGetExecutorForThread(TFE_Context* context) {
  return Guard<TFE_Executor*>(nullptr, nullptr, [&]() -> absl::StatusOr<TFE_Executor*> {
    KEEN_REQUIRE_NON_NULL(context);
    return new TFE_Executor{Unwrap(context)->executor_for_thread(), /*is_owner=*/false};
  });
}

void TFE_ContextAsyncWait(TFE_Context* context, TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(context);
    return Unwrap(context)->WaitForExecutors();
  });
}

TFE_CancellationManager* TFE_NewCancellationManager() {
  return reinterpret_cast<TFE_CancellationManager*>(new (std::nothrow) Cancellation);
}

void TFE_DeleteCancellationManager(TFE_CancellationManager* manager) {
  if (manager != nullptr) Ref<Cancellation>::Adopt(Unwrap(manager))->Abandon();
}

void TFE_CancellationManagerStartCancel(TFE_CancellationManager* manager) {
  if (manager != nullptr) Unwrap(manager)->Cancel();
}

bool TFE_CancellationManagerIsCancelling(TFE_CancellationManager* manager) {
  return manager != nullptr && Unwrap(manager)->is_cancelling();
}

bool TFE_CancellationManagerIsCancelled(TFE_CancellationManager* manager) {
  return manager != nullptr && Unwrap(manager)->is_cancelled();
}

TFE_CancellationToken TFE_CancellationManagerGetToken(TFE_CancellationManager* manager) {
  return manager != nullptr ? Unwrap(manager)->NewToken() : -1;
}

bool TFE_CancellationManagerRegisterCallback(TFE_CancellationManager* manager,
                                             TFE_CancellationToken token,
                                             const TFE_CancelCallback* callback,
                                             const char* /*name*/) {
  return Guard(nullptr, false, [&]() -> absl::StatusOr<bool> {
    KEEN_REQUIRE_NON_NULL(manager);
    KEEN_REQUIRE_NON_NULL(callback);
    KEEN_REQUIRE_NON_NULL(callback->callback);
    return Unwrap(manager)->Register(token, [copy = *callback] { copy.callback(copy.context); });
  });
}

bool TFE_CancellationManagerDeregisterCallback(TFE_CancellationManager* manager,
                                               TFE_CancellationToken token) {
  return manager != nullptr && Unwrap(manager)->Deregister(token);
}

bool TFE_CancellationManagerTryDeregisterCallback(TFE_CancellationManager* manager,
                                                  TFE_CancellationToken token) {
  return manager != nullptr && Unwrap(manager)->TryDeregister(token);
}

void TFE_OpSetCancellationManager(TFE_Op* op, TFE_CancellationManager* manager, TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(op);
    Unwrap(op)->set_cancellation(Ref<Cancellation>::Share(Unwrap(manager)));
    return absl::OkStatus();
  });
}
