#include "lib/distributed/plugin/grpc_queue.h"

#include <grpc/support/log.h>

#include <cstdlib>
#include <thread>

#include "lib/distributed/plugin/support.h"

// ThreadSanitizer cannot see gRPC's locks, so it is told that a tag goes in before it comes out.
#if __has_feature(thread_sanitizer)
#include <sanitizer/tsan_interface.h>
#define KEEN_TAG_GOES_IN(tag) __tsan_release(tag)
#define KEEN_TAG_COMES_OUT(tag) __tsan_acquire(tag)
#else
#define KEEN_TAG_GOES_IN(tag)
#define KEEN_TAG_COMES_OUT(tag)
#endif

namespace keen::plugin {
namespace {

grpc_completion_queue* Start() {
  // gRPC logs each failed handshake and bind. Keen reports those by status.
  if (std::getenv("GRPC_VERBOSITY") == nullptr) gpr_set_log_function([](gpr_log_func_args*) {});
  const ScopedNoSignals no_signals;
  grpc_init();
  grpc_completion_queue* queue = grpc_completion_queue_create_for_next(nullptr);
  std::thread([queue] {
    pthread_setname_np(pthread_self(), "keen-grpc");
    while (true) {
      const grpc_event event =
          grpc_completion_queue_next(queue, gpr_inf_future(GPR_CLOCK_MONOTONIC), nullptr);
      if (event.type != GRPC_OP_COMPLETE) continue;
      KEEN_TAG_COMES_OUT(event.tag);
      static_cast<Event*>(event.tag)->OnComplete(event.success != 0);
    }
  }).detach();
  return queue;
}

}  // namespace

grpc_completion_queue* Queue() {
  static grpc_completion_queue* const queue = Start();
  return queue;
}

void* Event::AsTag() {
  KEEN_TAG_GOES_IN(this);
  return this;
}

void* Completion::Arm() {
  const std::scoped_lock lock(mutex_);
  is_pending_ = true;
  return AsTag();
}

void Completion::OnComplete(bool ok) {
  // Notified under the lock, since the waiter may destroy this as soon as it has that.
  const std::scoped_lock lock(mutex_);
  ok_ = ok;
  is_pending_ = false;
  has_completed_.notify_all();
}

bool Completion::Wait(int64_t timeout_ms) {
  std::unique_lock lock(mutex_);
  const auto is_done = [&] { return !is_pending_; };
  if (timeout_ms >= 0)
    return has_completed_.wait_for(lock, std::chrono::milliseconds(timeout_ms), is_done);
  has_completed_.wait(lock, is_done);
  return true;
}

}  // namespace keen::plugin
