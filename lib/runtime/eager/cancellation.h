// Interrupting calls from another thread: TFE_CancellationManager.
#ifndef KEEN_LIB_RUNTIME_EAGER_CANCELLATION_H_
#define KEEN_LIB_RUNTIME_EAGER_CANCELLATION_H_

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <map>
#include <optional>
#include <thread>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "lib/support/mutex.h"
#include "lib/support/ref.h"

namespace keen {

class Cancellation : public RefCounted<Cancellation> {
 public:
  using Token = int64_t;
  using Clock = std::chrono::steady_clock;

  // With a deadline, it cancels itself then.
  explicit Cancellation(std::optional<Clock::time_point> deadline = {}) : deadline_(deadline) {}

  Token NewToken() { return next_token_++; }
  // False, with nothing registered, once cancelling has started.
  bool Register(Token token, std::function<void()> callback);
  // False once cancelling has started. Deregister then waits until the callbacks have run, unless
  // one of them is the caller.
  bool TryDeregister(Token token);
  bool Deregister(Token token);

  // Runs each callback, without a lock. Only the first call does anything.
  void Cancel();
  // The client has deleted the manager. That cancels it if it has callbacks; else its ops go on.
  void Abandon();

  bool is_cancelling() const { return state_ == State::kCancelling; }
  bool is_cancelled() const { return state_ == State::kCancelled; }
  bool has_deadline() const { return deadline_.has_value(); }
  // CANCELLED once cancelling has started, or the deadline has passed.
  absl::Status Check() const;

 private:
  enum class State : uint8_t { kActive, kCancelling, kCancelled };

  // Needs the lock.
  absl::Status StartWatchdog();

  const std::optional<Clock::time_point> deadline_;
  bool has_watchdog_ = false;
  std::atomic<State> state_ = State::kActive;
  std::atomic<Token> next_token_ = 0;
  Mutex mutex_;
  std::condition_variable finished_;
  std::thread::id canceller_;
  std::map<Token, std::function<void()>> callbacks_;
};

// Gives `run` a cancellation that follows `outer`, which may be null. A positive `timeout` ends it
// too, and the result is then DEADLINE_EXCEEDED.
absl::Status RunWithTimeout(Cancellation* outer, std::chrono::milliseconds timeout,
                            absl::FunctionRef<absl::Status(Cancellation*)> run);

}  // namespace keen

#endif  // KEEN_LIB_RUNTIME_EAGER_CANCELLATION_H_
