// The asynchronous executor.
//
// Ops are lazy under any executor, so this one also records most of them on the caller's thread,
// into a trace of its own, and differs in keeping their errors for later. It queues an op for its
// worker thread only if the op may block, or has to wait for one that is queued. Whichever thread
// records, the trace is the same, so it fuses and cuts as a synchronous one does.
#ifndef KEEN_LIB_RUNTIME_EAGER_EXECUTOR_H_
#define KEEN_LIB_RUNTIME_EAGER_EXECUTOR_H_

#include <atomic>
#include <condition_variable>
#include <deque>
#include <optional>
#include <vector>

#include "lib/runtime/eager/call.h"
#include "lib/support/mutex.h"

namespace keen {

struct ThreadState;
class Promise;
class RemoteQueue;

// Any thread may use it.
class Executor : public RefCounted<Executor> {
 public:
  // A synchronous executor has no state, and takes no op: calls go straight to RunOn.
  Executor(bool is_async, int in_flight_limit, bool streams = true);
  ~Executor();

  bool is_async() const { return state_ != nullptr; }

  // Whether a call returns before a remote device has taken it.
  bool streams() const { return streams_ || is_async(); }
  // The next Wait covers the queue too.
  void WatchRemote(const std::shared_ptr<RemoteQueue>& queue);

  // Returns a stuck error, or one of the op's signature. Any other goes to `outputs`, and sticks.
  // With `must_run_here` the op runs on the calling thread, after those that are queued.
  absl::Status Submit(const Device& device, const CallSite& site, const OpCall& call,
                      bool must_run_here, Handles& outputs);

  // Waits for the ops issued so far, computes them, and returns the stuck error.
  absl::Status Wait();
  // Only waits: what the ops have recorded may still be pending.
  void Drain();
  void ClearError();

 private:
  friend Promise;
  struct QueuedOp;
  using Lock = std::unique_lock<std::mutex>;

  absl::Status RunHere(const Device& device, const CallSite& site, const OpCall& call,
                       Handles& outputs);
  absl::Status Enqueue(const Device& device, const CallSite& site, const OpCall& call,
                       Handles& outputs);
  void MakePromises(const Signature& signature, const Device& device, Handles& outputs);
  absl::Status WaitForRemote();
  void Work();
  void RunNext(Lock& lock);

  // These need the lock.
  void Fail(const absl::Status& error);
  absl::Status WakeWorker();
  void StartOverInChild();
  // Waits until at most `length` ops are unfinished, but not for one that seems to be blocked.
  void WaitWhileProgressing(Lock& lock, size_t length);
  size_t unfinished() const { return issued_ - finished_; }

  ThreadState* const state_;  // for its trace
  const int in_flight_limit_;
  const bool streams_;

  Mutex mutex_{[this] { StartOverInChild(); }};
  std::condition_variable has_work_;
  std::condition_variable has_progressed_;
  std::deque<std::unique_ptr<QueuedOp>> queue_;
  QueuedOp* running_ = nullptr;  // until its promises are settled
  bool is_releasing_ = false;    // from then until it has let go of them
  std::vector<std::shared_ptr<RemoteQueue>> remote_queues_;
  uint64_t issued_ = 0;  // counts of queued ops
  uint64_t finished_ = 0;
  uint64_t discard_until_ = 0;
  std::optional<uint64_t> stalled_at_;
  absl::Status error_;
  absl::Status discard_reason_;
  std::atomic<bool> is_clear_ = true;  // nothing unfinished, and no error
  std::atomic<bool> has_worker_ = false;
};

// The result of an op that is queued, or that failed on an asynchronous executor.
class Promise : public IndirectValue {
 public:
  explicit Promise(Ref<Executor> executor) : executor_(std::move(executor)) {}

  absl::StatusOr<const Tensor*> Await() const override;
  bool is_pending() const override { return !is_settled_.load(std::memory_order_acquire); }
  absl::StatusOr<PartialShape> Shape() const override;
  absl::Status status() const override;
  // What the op gave.
  absl::StatusOr<const Handle*> AwaitHandle() const;
  // Await, for a client who is about to read. Also gives the ops queued after this one the time to
  // be recorded, so that the flush does not depend on how far the worker has come.
  absl::Status AwaitForReading() const;
  // The value of a pending handle, seen on another device. Never waits.
  static Ref<Handle> CopyOf(const Ref<Handle>& pending, const Device& device);

 private:
  friend Executor;
  void Settle(absl::StatusOr<Ref<Handle>> outcome);

  const Ref<Executor> executor_;
  absl::StatusOr<Ref<Handle>> outcome_;
  std::atomic<bool> is_settled_ = false;
};

}  // namespace keen

#endif  // KEEN_LIB_RUNTIME_EAGER_EXECUTOR_H_
