// Threads for tasks that run at the same time and may wait for each other, as replicas do. Unlike
// the thread pool, this one grows to fit. Its threads end when they have been idle for a moment.
#ifndef KEEN_LIB_SUPPORT_ELASTIC_POOL_H_
#define KEEN_LIB_SUPPORT_ELASTIC_POOL_H_

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"

namespace keen {

// Runs tasks [0, count) on `threads` threads, of which the caller is one, and returns when all are
// done. Tasks that wait for each other need a thread each. They share the pool evenly, and must not
// throw. RESOURCE_EXHAUSTED, with no task run, if the system refuses a thread.
absl::Status RunTogether(int count, int threads, absl::FunctionRef<void(int)> task);

// Whether the calling thread is in such a task.
bool IsRunningTogether();

}  // namespace keen

#endif  // KEEN_LIB_SUPPORT_ELASTIC_POOL_H_
