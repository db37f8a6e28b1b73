// One task's part in its cluster's collectives, for all of its contexts.
#ifndef KEEN_LIB_DISTRIBUTED_CLUSTER_GROUPS_TASK_COLLECTIVES_H_
#define KEEN_LIB_DISTRIBUTED_CLUSTER_GROUPS_TASK_COLLECTIVES_H_

#include <memory>
#include <mutex>
#include <vector>

#include "lib/distributed/cluster/groups/groups.h"
#include "lib/distributed/collectives/transport.h"

namespace keen::cluster {

// Any thread may use it.
class TaskCollectives {
 public:
  explicit TaskCollectives(std::shared_ptr<Roster> roster) : roster_(std::move(roster)) {}

  // Where the links that other tasks open to this one wait.
  Inbox& inbox() const { return *inbox_; }
  // For one context's barriers, or for its collectives.
  std::shared_ptr<Groups> NewGroups() const { return std::make_shared<Groups>(roster_, inbox_); }
  // Runs the context's collectives through this task from now on.
  std::shared_ptr<Groups> Attach(Context& context);
  // Fails the collectives of every attached context.
  void Abort(const absl::Status& error);

 private:
  const std::shared_ptr<Roster> roster_;
  const std::shared_ptr<Inbox> inbox_ = std::make_shared<Inbox>();
  std::mutex mutex_;
  std::vector<std::weak_ptr<Transport>> transports_;
};

}  // namespace keen::cluster

#endif  // KEEN_LIB_DISTRIBUTED_CLUSTER_GROUPS_TASK_COLLECTIVES_H_
