// Interrupting calls from another thread: TFE_CancellationManager.
#ifndef KEEN_LIB_RUNTIME_CANCELLATION_H_
#define KEEN_LIB_RUNTIME_CANCELLATION_H_

#include <atomic>
#include <condition_variable>
#include <functional>
#include <map>
#include <thread>

#include "absl/status/status.h"
#include "lib/base/mutex.h"
#include "lib/base/ref.h"

namespace keen {

class Cancellation : public RefCounted<Cancellation> {
 public:
  using Token = int64_t;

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
  // CANCELLED once cancelling has started.
  absl::Status Check() const;

 private:
  enum class State : uint8_t { kActive, kCancelling, kCancelled };

  std::atomic<State> state_ = State::kActive;
  std::atomic<Token> next_token_ = 0;
  Mutex mutex_;
  std::condition_variable finished_;
  std::thread::id canceller_;
  std::map<Token, std::function<void()>> callbacks_;
};

}  // namespace keen

#endif  // KEEN_LIB_RUNTIME_CANCELLATION_H_
