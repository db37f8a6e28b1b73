#include "lib/graph/session/runner.h"

namespace keen::session {

absl::Status Runner::Run(const CallSite& site, Handles feeds, Handles& results) {
  std::unique_lock<std::mutex> lock(mutex_);
  RepeatedBody::InvariantsRef invariants = invariants_;
  lock.unlock();
  const absl::Status status = repeated_.Run(site, std::move(feeds), invariants, results);
  lock.lock();
  std::swap(invariants_, invariants);
  return status;
}

}  // namespace keen::session
