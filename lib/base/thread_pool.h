// The one pool of worker threads. It starts on first need, and again in the child of a fork.
#ifndef KEEN_LIB_BASE_THREAD_POOL_H_
#define KEEN_LIB_BASE_THREAD_POOL_H_

#include <cstdint>

#include "absl/functional/function_ref.h"

namespace keen {

// The threads, the caller included, that KEEN_NUM_THREADS and the machine allow.
int ThreadLimit();

// Runs the tasks [begin, end). `thread` is below the `threads` given to ParallelFor, and no two
// concurrent calls have the same.
using TaskRange = absl::FunctionRef<void(int64_t begin, int64_t end, int thread)>;

// Runs tasks [0, count) in ranges of at most `grain`, on up to `threads` threads of which the
// caller is one, and returns when all are done. Workers are in ScopedFloatMode. If another caller
// is using the pool, the caller does all the work itself and does not wait.
void ParallelFor(int64_t count, int64_t grain, int threads, TaskRange run);

}  // namespace keen

#endif  // KEEN_LIB_BASE_THREAD_POOL_H_
