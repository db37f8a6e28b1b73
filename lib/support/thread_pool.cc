#include "lib/support/thread_pool.h"

#include <immintrin.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <deque>
#include <exception>
#include <utility>

#include "lib/support/background_thread.h"
#include "lib/support/float_mode.h"
#include "lib/support/options.h"
#include "lib/support/status.h"
#include "lib/support/system_limits.h"

namespace keen {
namespace {

// Long enough to bridge the recording of a typical step; waking a sleeper takes about as long.
constexpr std::chrono::microseconds kSpinTime{200};

// Spins until `done` or for kSpinTime, and says which.
template <typename Condition>
bool SpinUntil(Condition done) {
  if (done()) return true;
  const auto deadline = std::chrono::steady_clock::now() + kSpinTime;
  do {
    for (int i = 0; i < 64; ++i) {
      if (done()) return true;
      _mm_pause();
    }
  } while (std::chrono::steady_clock::now() < deadline);
  return false;
}

class ThreadPool {
 public:
  bool TryAcquire() { return !in_use_.exchange(true, std::memory_order_acquire); }

  // Only between TryAcquire and the end of this call is the pool the caller's.
  void RunAndRelease(int64_t count, int64_t grain, int threads, TaskRange run) {
    StartWorkers(threads);
    threads_ = std::min<int>(threads, members_.size());
    grain_ = grain;
    run_ = &run;
    // The same thread starts on the same share each time, and so finds its data in its cache.
    for (int i = 0; i < threads_; ++i) {
      members_[i].next.store(count * i / threads_, std::memory_order_relaxed);
      members_[i].end = count * (i + 1) / threads_;
    }
    for (int i = 1; i < threads_; ++i) members_[i].Invite();
    Work(0);
    for (int i = 1; i < threads_; ++i) members_[i].WithdrawOrAwait();
    if (has_failed_.load(std::memory_order_relaxed)) [[unlikely]]
      ReleaseAndRethrow();
    in_use_.store(false, std::memory_order_release);
  }

 private:
  enum State : uint32_t { kIdle, kAsleep, kInvited, kWorking };

  struct alignas(64) Member {
    void Invite() {
      if (state.exchange(kInvited, std::memory_order_acq_rel) == kAsleep)
        Futex(FUTEX_WAKE_PRIVATE, 1);
    }

    // A worker that has not turned up by the end of the job is not waited for.
    void WithdrawOrAwait() {
      if (Change(kInvited, kIdle)) return;
      while (!SpinUntil([&] { return state.load(std::memory_order_acquire) != kWorking; }))
        sched_yield();
    }

    void AwaitInvitation() {
      while (!Change(kInvited, kWorking)) {
        if (SpinUntil([&] { return state.load(std::memory_order_relaxed) == kInvited; })) continue;
        Change(kIdle, kAsleep);
        while (state.load(std::memory_order_relaxed) == kAsleep) Futex(FUTEX_WAIT_PRIVATE, kAsleep);
      }
    }

    bool Change(uint32_t from, uint32_t to) {
      return state.compare_exchange_strong(from, to, std::memory_order_acq_rel);
    }
    void Futex(int operation, uint32_t value) {
      syscall(SYS_futex, &state, operation, value, nullptr);
    }

    std::atomic<uint32_t> state = kIdle;
    std::atomic<int64_t> next = 0;
    int64_t end = 0;
  };

  // Takes the thread's own share first, then helps with the others'.
  void TakeTasks(int thread) {
    for (int i = 0; i < threads_; ++i) {
      Member& owner = members_[(thread + i) % threads_];
      while (owner.next.load(std::memory_order_relaxed) < owner.end) {
        const int64_t begin = owner.next.fetch_add(grain_, std::memory_order_relaxed);
        if (begin < owner.end) (*run_)(begin, std::min(begin + grain_, owner.end), thread);
      }
    }
  }

  void Work(int thread) {
    try {
      TakeTasks(thread);
    } catch (...) {
      if (!has_failed_.exchange(true, std::memory_order_relaxed))
        failure_ = std::current_exception();
    }
  }

  [[noreturn]] void ReleaseAndRethrow() {
    const std::exception_ptr failure = std::exchange(failure_, nullptr);
    has_failed_.store(false, std::memory_order_relaxed);
    in_use_.store(false, std::memory_order_release);
    std::rethrow_exception(failure);
  }

  [[noreturn]] void Serve(Member& self, int index) {
    const ScopedFloatMode float_mode;
    while (true) {
      self.AwaitInvitation();
      Work(index);
      self.state.store(kIdle, std::memory_order_release);
    }
  }

  // Makes do with fewer if the system refuses a thread, or the memory for one.
  void StartWorkers(int threads) {
    for (int index = static_cast<int>(members_.size()); index < threads; ++index) {
      const absl::Status started = CatchExceptions([&] {
        Member& member = members_.emplace_back();
        return StartBackgroundThread("keen-worker",
                                     [this, &member, index] { Serve(member, index); });
      });
      if (started.ok()) continue;
      if (members_.size() > index) members_.pop_back();
      return;
    }
  }

  std::atomic<bool> in_use_ = false;
  std::deque<Member> members_{1};  // The first stands for the caller.
  int threads_ = 0;
  int64_t grain_ = 1;
  const TaskRange* run_ = nullptr;
  std::atomic<bool> has_failed_ = false;
  std::exception_ptr failure_;  // written by the thread that set the flag
};

// Only the first has threads until callers share.
using Pools = std::array<ThreadPool, 32>;

Pools& SharedPools() {
  static Pools* pools = [] {
    // The parent's workers do not exist in the child, so their pools are started over in place.
    pthread_atfork(nullptr, nullptr, [] { new (&SharedPools()) Pools; });
    return new Pools;
  }();
  return *pools;
}

thread_local int pool_sharers = 1;
constinit std::atomic<int> reserved_cores = 0;

}  // namespace

ScopedPoolShare::ScopedPoolShare(int sharers) : outer_(std::exchange(pool_sharers, sharers)) {}

ScopedPoolShare::~ScopedPoolShare() { pool_sharers = outer_; }

int ScopedPoolShare::Sharers() { return pool_sharers; }

int ThreadLimit() {
  const int requested = CurrentOptions().threads;
  return requested > 0 ? requested : AvailableCpus();
}

void ReserveCores(int change) { reserved_cores += change; }

void ParallelFor(int64_t count, int64_t grain, int threads, TaskRange run) {
  threads = static_cast<int>(std::min<int64_t>(threads, count));
  if (threads > 1) {
    if (const int reserved = reserved_cores.load(std::memory_order_relaxed); reserved > 0)
      threads = std::min(threads, AvailableCpus() - reserved);
    const int sharers = pool_sharers;
    if (sharers > 1) threads = std::min(threads, ThreadLimit() / sharers);
    Pools& pools = SharedPools();
    for (size_t i = 0; threads > 1 && i < std::min<size_t>(sharers, pools.size()); ++i) {
      if (pools[i].TryAcquire()) return pools[i].RunAndRelease(count, grain, threads, run);
    }
  }
  if (count > 0) run(0, count, 0);
}

}  // namespace keen
