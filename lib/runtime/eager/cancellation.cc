#include "lib/runtime/eager/cancellation.h"

#include <utility>

#include "absl/cleanup/cleanup.h"
#include "lib/support/background_thread.h"
#include "lib/support/status.h"

namespace keen {

// Work that goes on calls Check, so only a call that sleeps until its callback needs a thread.
absl::Status Cancellation::StartWatchdog() {
  if (!deadline_ || has_watchdog_) return absl::OkStatus();
  const auto watch = [self = Ref<Cancellation>::Share(this), deadline = *deadline_] {
    std::unique_lock<std::mutex> lock(self->mutex_);
    self->finished_.wait_until(lock, deadline, [&] { return self->is_cancelled(); });
    lock.unlock();
    self->Cancel();
  };
  KEEN_RETURN_IF_ERROR(StartBackgroundThread("keen-timeout", watch));
  has_watchdog_ = true;
  return absl::OkStatus();
}

bool Cancellation::Register(Token token, std::function<void()> callback) {
  const std::scoped_lock lock(mutex_);
  if (state_ != State::kActive || !StartWatchdog().ok()) return false;
  callbacks_[token] = std::move(callback);
  return true;
}

bool Cancellation::TryDeregister(Token token) {
  const std::scoped_lock lock(mutex_);
  if (state_ != State::kActive) return false;
  callbacks_.erase(token);
  return true;
}

bool Cancellation::Deregister(Token token) {
  if (TryDeregister(token)) return true;
  std::unique_lock<std::mutex> lock(mutex_);
  if (canceller_ != std::this_thread::get_id())
    finished_.wait(lock, [&] { return is_cancelled(); });
  return false;
}

void Cancellation::Cancel() {
  // A callback may delete the client's reference.
  const auto self = Ref<Cancellation>::Share(this);
  std::unique_lock<std::mutex> lock(mutex_);
  if (state_ != State::kActive) return;
  state_ = State::kCancelling;
  canceller_ = std::this_thread::get_id();
  const auto callbacks = std::exchange(callbacks_, {});
  lock.unlock();
  for (const auto& [token, callback] : callbacks) callback();
  lock.lock();
  state_ = State::kCancelled;
  finished_.notify_all();
}

void Cancellation::Abandon() {
  std::unique_lock<std::mutex> lock(mutex_);
  const bool has_callbacks = !callbacks_.empty();
  lock.unlock();
  if (has_callbacks) Cancel();
}

absl::Status Cancellation::Check() const {
  const bool goes_on = state_ == State::kActive && (!deadline_ || Clock::now() < *deadline_);
  return goes_on ? absl::OkStatus() : absl::CancelledError("was cancelled");
}

absl::Status RunWithTimeout(Cancellation* outer, std::chrono::milliseconds timeout,
                            absl::FunctionRef<absl::Status(Cancellation*)> run) {
  // A longer wait would overflow the clock.
  if (timeout.count() <= 0 || timeout > std::chrono::years(100)) return run(outer);
  const Cancellation::Clock::time_point deadline = Cancellation::Clock::now() + timeout;
  const auto timed = MakeRef<Cancellation>(deadline);
  const Cancellation::Token token = outer != nullptr ? outer->NewToken() : 0;
  if (outer != nullptr && !outer->Register(token, [timed] { timed->Cancel(); })) return run(outer);
  const absl::Cleanup end = [&] {
    if (outer != nullptr) outer->TryDeregister(token);
    timed->Cancel();  // which ends its watchdog
  };
  absl::Status status = run(timed.get());
  if (!absl::IsCancelled(status) || Cancellation::Clock::now() < deadline) return status;
  return Error(absl::StatusCode::kDeadlineExceeded, "the timeout of ", timeout.count(),
               " ms has passed: ", status.message());
}

}  // namespace keen
