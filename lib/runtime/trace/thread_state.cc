#include "lib/runtime/trace/thread_state.h"

#include <pthread.h>

#include <deque>

#include "lib/support/mutex.h"

namespace keen {
namespace {

// Has no destructor, so the API still works while a thread's or the program's destructors run.
thread_local ThreadState* current_state = nullptr;

class ThreadStates {
 public:
  static ThreadStates& Get() {
    static auto* states = new ThreadStates;
    return *states;
  }

  ThreadState& Acquire() {
    const std::scoped_lock lock(mutex_);
    if (unused_.empty()) unused_.push_back(&states_.emplace_back());
    ThreadState& state = *unused_.back();
    unused_.pop_back();
    state.thread_id = ++last_thread_id_;
    return state;
  }

  ThreadState& AcquireUntilExit() {
    ThreadState& state = Acquire();
    pthread_setspecific(exit_hook_, &state);
    return state;
  }

  void Release(ThreadState& state) {
    state.trace.DropIfUnreferenced();
    const std::scoped_lock lock(mutex_);
    unused_.push_back(&state);
  }

  std::vector<Trace*> Traces() {
    const std::scoped_lock lock(mutex_);
    std::vector<Trace*> traces;
    traces.reserve(states_.size());
    for (ThreadState& state : states_) traces.push_back(&state.trace);
    return traces;
  }

 private:
  ThreadStates() { pthread_key_create(&exit_hook_, OnThreadExit); }

  static void OnThreadExit(void* argument) {
    auto* state = static_cast<ThreadState*>(argument);
    std::exchange(state->observers, {});
    current_state = nullptr;
    Get().Release(*state);
  }

  Mutex mutex_;
  std::deque<ThreadState> states_;
  std::vector<ThreadState*> unused_;
  uint64_t last_thread_id_ = 0;
  pthread_key_t exit_hook_{};
};

}  // namespace

ThreadState& ThreadState::Current() {
  if (current_state == nullptr) [[unlikely]]
    current_state = &ThreadStates::Get().AcquireUntilExit();
  return *current_state;
}

ThreadState& ThreadState::Acquire() { return ThreadStates::Get().Acquire(); }

void ThreadState::Release(ThreadState& state) { ThreadStates::Get().Release(state); }

std::vector<Trace*> ThreadState::AllTraces() { return ThreadStates::Get().Traces(); }

}  // namespace keen
