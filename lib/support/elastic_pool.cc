#include "lib/support/elastic_pool.h"

#include <pthread.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <utility>
#include <vector>

#include "lib/support/background_thread.h"
#include "lib/support/status.h"
#include "lib/support/thread_pool.h"

namespace keen {
namespace {

// Bridges the gap between the steps of a loop.
constexpr std::chrono::milliseconds kIdleTime{50};

thread_local bool is_in_task = false;

struct Job {
  absl::FunctionRef<void(int)> task;
  int count;
  int pool_sharers;
  int vacancies;  // threads that have yet to join
  int started = 0;
  int finished = 0;
  std::condition_variable has_finished;
};

class ElasticPool {
 public:
  absl::Status Run(Job& job) {
    Lock lock(mutex_);
    for (; idle_ < vacancies_ + job.vacancies; ++idle_)
      KEEN_RETURN_IF_ERROR(StartBackgroundThread("keen-replica", [this] { Serve(); }));
    if (job.vacancies > 0) jobs_.push_back(&job);
    vacancies_ += job.vacancies;
    for (int i = 0; i < job.vacancies; ++i) has_work_.notify_one();
    Work(job, lock);
    // Short tasks are done before anyone has woken up.
    vacancies_ -= job.vacancies;
    std::erase(jobs_, &job);
    job.has_finished.wait(lock, [&] { return job.finished == job.count; });
    return absl::OkStatus();
  }

 private:
  using Lock = std::unique_lock<std::mutex>;

  static void Work(Job& job, Lock& lock) {
    const ScopedPoolShare share(job.pool_sharers);
    const bool was_in_task = std::exchange(is_in_task, true);
    while (job.started < job.count) {
      const int index = job.started++;
      lock.unlock();
      job.task(index);
      lock.lock();
      if (++job.finished == job.count) job.has_finished.notify_one();
    }
    is_in_task = was_in_task;
  }

  void Serve() {
    Lock lock(mutex_);
    while (has_work_.wait_for(lock, kIdleTime, [&] { return !jobs_.empty(); })) {
      Job& job = *jobs_.back();
      if (--job.vacancies == 0) jobs_.pop_back();
      --vacancies_;
      --idle_;
      Work(job, lock);
      ++idle_;
    }
    --idle_;
  }

  std::mutex mutex_;
  std::condition_variable has_work_;
  std::vector<Job*> jobs_;  // those with vacancies
  int vacancies_ = 0;
  int idle_ = 0;  // never fewer than the vacancies
};

ElasticPool& SharedElasticPool() {
  static ElasticPool* pool = [] {
    // The parent's threads do not exist in the child, so their pool is started over in place.
    pthread_atfork(nullptr, nullptr, [] { new (&SharedElasticPool()) ElasticPool; });
    return new ElasticPool;
  }();
  return *pool;
}

}  // namespace

absl::Status RunTogether(int count, int threads, absl::FunctionRef<void(int)> task) {
  threads = std::max(1, std::min(threads, count));
  const auto sharers = static_cast<int>(
      std::min<int64_t>(int64_t{ScopedPoolShare::Sharers()} * threads, ThreadLimit()));
  Job job{task, count, sharers, threads - 1};
  return SharedElasticPool().Run(job);
}

bool IsRunningTogether() { return is_in_task; }

}  // namespace keen
