#include "lib/compiler/jit/background_compiler.h"

#include <algorithm>
#include <vector>

#include "lib/compiler/resource_guard.h"
#include "lib/support/background_thread.h"
#include "lib/support/mutex.h"
#include "lib/support/statistics.h"
#include "lib/support/thread_pool.h"

namespace keen::compiler {
namespace {

class Queue {
 public:
  void Submit(std::shared_ptr<BackgroundJob> job) {
    const std::scoped_lock lock(mutex_);
    if (std::ranges::count(waiting_, job) + std::ranges::count(running_, job) != 0) return;
    if (threads_ < std::clamp(ThreadLimit() / 2, 1, kMaxCompilingThreads) &&
        StartBackgroundThread("keen-compiler", [this] { Serve(); }).ok())
      CountThreads(1);
    if (threads_ == 0) return;
    waiting_.push_back(std::move(job));
    Count(KEEN_COUNTER_PENDING_COMPILATIONS);
  }

 private:
  void CountThreads(int change) {
    threads_ += change;
    ReserveCores(change);
  }

  // The job after `done`, or null if the thread is to end.
  std::shared_ptr<BackgroundJob> Next(const std::shared_ptr<BackgroundJob>& done) {
    const std::scoped_lock lock(mutex_);
    Count(KEEN_COUNTER_PENDING_COMPILATIONS, -static_cast<int64_t>(std::erase(running_, done)));
    if (waiting_.empty()) {
      CountThreads(-1);
      return nullptr;
    }
    const auto next =
        std::ranges::max_element(waiting_, {}, [](const auto& job) { return job->urgency.load(); });
    running_.push_back(std::move(*next));
    waiting_.erase(next);
    return running_.back();
  }

  void Serve() {
    for (std::shared_ptr<BackgroundJob> job = Next(nullptr); job; job = Next(job)) {
      // A fork waits for this lock, so that its child finds none of LLVM's taken. A fork that is
      // waiting holds up the end of a Mutex, so it gets its turn between two jobs. The child keeps
      // the Mutex, but not this stack.
      const auto compiling = std::make_unique<Mutex>();
      const std::scoped_lock lock(*compiling);
      job->Run();
    }
  }

  void StartOverInChild() {
    Count(KEEN_COUNTER_PENDING_COMPILATIONS, -std::ssize(waiting_) - std::ssize(running_));
    // To let go of a job might take a lock that the fork still holds.
    for (auto* jobs : {&waiting_, &running_}) {
      std::ranges::move(*jobs, std::back_inserter(of_parent_));
      jobs->clear();
    }
    CountThreads(-threads_);
  }

  Mutex mutex_{[this] { StartOverInChild(); }};
  std::vector<std::shared_ptr<BackgroundJob>> waiting_;
  std::vector<std::shared_ptr<BackgroundJob>> running_;
  std::vector<std::shared_ptr<BackgroundJob>> of_parent_;
  int threads_ = 0;
};

}  // namespace

void CompileInBackground(std::shared_ptr<BackgroundJob> job) {
  static auto* queue = new Queue;
  queue->Submit(std::move(job));
}

}  // namespace keen::compiler
