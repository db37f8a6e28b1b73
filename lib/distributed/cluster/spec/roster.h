// The cluster as one task sees it now, with a way to each of its tasks.
#ifndef KEEN_LIB_DISTRIBUTED_CLUSTER_SPEC_ROSTER_H_
#define KEEN_LIB_DISTRIBUTED_CLUSTER_SPEC_ROSTER_H_

#include <map>
#include <memory>
#include <mutex>

#include "lib/distributed/cluster/net/peer.h"
#include "lib/distributed/cluster/spec/cluster_spec.h"

namespace keen::cluster {

// Any thread may use it.
class Roster {
 public:
  explicit Roster(ClusterSpec spec);

  const std::string& own_task() const { return own_task_; }
  std::shared_ptr<const ClusterSpec> spec() const;
  // As ClusterSpec::Find. The task itself is reached like any other.
  absl::StatusOr<std::shared_ptr<Peer>> Find(absl::string_view task);

  // `all_have_started` says that a task which does not answer is dead, and not late.
  void Update(ClusterSpec spec, bool all_have_started);

 private:
  const std::string own_task_;

  mutable std::mutex mutex_;
  std::shared_ptr<const ClusterSpec> spec_;
  bool all_have_started_ = false;
  std::map<std::string, std::shared_ptr<Peer>> peers_;
};

}  // namespace keen::cluster

#endif  // KEEN_LIB_DISTRIBUTED_CLUSTER_SPEC_ROSTER_H_
