// The one pool of worker threads. It starts on first need, and again in the child of a fork.
#ifndef KEEN_LIB_SUPPORT_THREAD_POOL_H_
#define KEEN_LIB_SUPPORT_THREAD_POOL_H_

#include <cstdint>

#include "absl/functional/function_ref.h"

namespace keen {

// The threads, the caller included, that KEEN_NUM_THREADS and the machine allow.
int ThreadLimit();

// Runs the tasks [begin, end). `thread` is below the `threads` given to ParallelFor, and no two
// concurrent calls have the same.
using TaskRange = absl::FunctionRef<void(int64_t begin, int64_t end, int thread)>;

// Runs tasks [0, count) on up to `threads` threads, of which the caller is one, and returns when
// all are done. Threads that share the work take `grain` tasks at a time; one that is alone, as
// when another caller is using the pool, takes all as one range. Workers are in ScopedFloatMode.
// If `run` throws, on any thread, the caller gets the exception once no task is running.
void ParallelFor(int64_t count, int64_t grain, int threads, TaskRange run);

// Until the end of the scope, the calling thread is one of `sharers` that use the pool at the same
// time. Each gets an equal part of its threads, where otherwise the first would get all.
class ScopedPoolShare {
 public:
  explicit ScopedPoolShare(int sharers);
  ScopedPoolShare(const ScopedPoolShare&) = delete;
  ScopedPoolShare& operator=(const ScopedPoolShare&) = delete;
  ~ScopedPoolShare();

  // 1 outside any such scope.
  static int Sharers();

 private:
  int outer_;
};

// Says that a thread outside the pool has begun, or with -1 has ceased, to keep a core busy. The
// pool then leaves that core to it: a worker that shared it would hold up every kernel.
void ReserveCores(int change);

}  // namespace keen

#endif  // KEEN_LIB_SUPPORT_THREAD_POOL_H_
