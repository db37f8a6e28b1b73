// What each thread that runs ops has for itself.
#ifndef KEEN_LIB_RUNTIME_TRACE_THREAD_STATE_H_
#define KEEN_LIB_RUNTIME_TRACE_THREAD_STATE_H_

#include <cstdint>
#include <memory>
#include <vector>

#include "lib/runtime/trace/recipe.h"
#include "lib/runtime/trace/trace.h"

namespace keen {

class CallObserver;

// Never destroyed, because pending values point at their trace and outlive their thread. When a
// thread ends, the next new thread takes its state over.
struct ThreadState {
  static ThreadState& Current();
  static std::vector<Trace*> AllTraces();

  // A state that belongs to no thread, for an asynchronous executor.
  static ThreadState& Acquire();
  static void Release(ThreadState& state);

  Trace trace;  // of the synchronous executors
  RecipeCache recipes;
  std::vector<std::shared_ptr<CallObserver>> observers;
  uint64_t thread_id = 0;  // never given to a second thread
};

}  // namespace keen

#endif  // KEEN_LIB_RUNTIME_TRACE_THREAD_STATE_H_
