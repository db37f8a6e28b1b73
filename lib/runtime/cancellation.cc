#include "lib/runtime/cancellation.h"

#include <utility>

namespace keen {

bool Cancellation::Register(Token token, std::function<void()> callback) {
  const std::scoped_lock lock(mutex_);
  if (state_ != State::kActive) return false;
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
  return state_ == State::kActive ? absl::OkStatus() : absl::CancelledError("was cancelled");
}

}  // namespace keen
