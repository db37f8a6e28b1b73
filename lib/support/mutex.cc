#include "lib/support/mutex.h"

#include <pthread.h>

#include <algorithm>
#include <chrono>
#include <thread>

namespace keen {

class AllMutexes {
 public:
  static void Add(Mutex& mutex) {
    // ThreadSanitizer ends a process that holds over 64 locks.
#if !defined(__SANITIZE_THREAD__)
    [[maybe_unused]] static const int installed =
        pthread_atfork(TakeAll, [] { ReleaseAll(false); }, [] { ReleaseAll(true); });
#endif
    const std::scoped_lock lock(list_mutex_);
    PushFront(mutex);
  }

  static void Remove(Mutex& mutex) {
    const std::scoped_lock lock(list_mutex_);
    Unlink(mutex);
  }

 private:
  using Clock = std::chrono::steady_clock;
  // For a lock that is held for good, as by a thread that forks in a callback.
  static constexpr std::chrono::seconds kLongestWait{10};

  static void PushFront(Mutex& mutex) {
    mutex.previous_ = nullptr;
    mutex.next_ = first_;
    if (first_ != nullptr) first_->previous_ = &mutex;
    first_ = &mutex;
  }

  static void Unlink(Mutex& mutex) {
    (mutex.previous_ != nullptr ? mutex.previous_->next_ : first_) = mutex.next_;
    if (mutex.next_ != nullptr) mutex.next_->previous_ = mutex.previous_;
  }

  static bool TakeWithin(Mutex& mutex, std::chrono::nanoseconds patience) {
    if (mutex.try_lock()) return true;
    const int64_t end = (Clock::now().time_since_epoch() + patience).count();
    const timespec deadline{end / 1'000'000'000, end % 1'000'000'000};
    return pthread_mutex_clocklock(mutex.native_handle(), CLOCK_MONOTONIC, &deadline) == 0;
  }

  // The holder of a lock that does not come free may be waiting for one that has been taken here.
  // So all are let go, and that one comes first next time, until the list has the order of nesting.
  static void TakeAll() {
    const Clock::time_point deadline = Clock::now() + kLongestWait;
    for (std::chrono::microseconds patience{200};;
         patience = std::min(patience * 5 / 4, std::chrono::microseconds(50'000))) {
      list_mutex_.lock();
      first_untaken_ = first_;
      while (first_untaken_ != nullptr && TakeWithin(*first_untaken_, patience))
        first_untaken_ = first_untaken_->next_;
      if (first_untaken_ == nullptr || Clock::now() > deadline) return;
      for (Mutex* mutex = first_; mutex != first_untaken_; mutex = mutex->next_) mutex->unlock();
      Unlink(*first_untaken_);
      PushFront(*first_untaken_);
      list_mutex_.unlock();
      std::this_thread::sleep_for(patience / 4);
    }
  }

  static void ReleaseAll(bool is_child) {
    for (Mutex* mutex = first_; mutex != first_untaken_; mutex = mutex->next_) {
      if (is_child && mutex->in_child_) mutex->in_child_();
      mutex->unlock();
    }
    list_mutex_.unlock();
  }

  static inline constinit std::mutex list_mutex_;
  static inline constinit Mutex* first_ = nullptr;
  static inline constinit Mutex* first_untaken_ = nullptr;
};

Mutex::Mutex(std::function<void()> in_child) : in_child_(std::move(in_child)) {
  AllMutexes::Add(*this);
}

Mutex::~Mutex() { AllMutexes::Remove(*this); }

}  // namespace keen
