#include "lib/distributed/cluster/client/busy_lanes.h"

#include <thread>

#include "lib/distributed/cluster/client/lane.h"
#include "lib/support/background_thread.h"

namespace keen::cluster {
namespace {

// As for an asynchronous executor: well above a time slice, so that a step is seldom cut short.
constexpr Millis kQuiet{20};

}  // namespace

void BusyLanes::Add(std::weak_ptr<Lane> lane) {
  const std::scoped_lock lock(mutex_);
  lanes_.push_back(std::move(lane));
  // Without a watcher the ops still run when they are read.
  if (!has_watcher_)
    has_watcher_ =
        StartBackgroundThread("keen-lanes", [self = shared_from_this()] { self->Watch(); }).ok();
}

void BusyLanes::Start(bool only_if_quiet) {
  std::unique_lock lock(mutex_);
  const std::vector<std::weak_ptr<Lane>> lanes = std::exchange(lanes_, {});
  lock.unlock();
  for (const std::weak_ptr<Lane>& weak : lanes) {
    const std::shared_ptr<Lane> lane = weak.lock();
    if (lane && !lane->TryToStart(only_if_quiet)) Add(weak);
  }
}

void BusyLanes::Watch() {
  while (true) {
    std::this_thread::sleep_for(kQuiet);
    CatchExceptions([&] {
      Start(/*only_if_quiet=*/true);
      return absl::OkStatus();
    }).IgnoreError();
    const std::scoped_lock lock(mutex_);
    has_watcher_ = !lanes_.empty();
    if (!has_watcher_) return;
  }
}

}  // namespace keen::cluster
