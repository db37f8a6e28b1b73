#include "lib/distributed/cluster/groups/task_collectives.h"

#include "lib/distributed/cluster/groups/cluster_transport.h"
#include "lib/distributed/collectives/collective_ops.h"

namespace keen::cluster {

std::shared_ptr<Groups> TaskCollectives::Attach(Context& context) {
  std::shared_ptr<Groups> groups = NewGroups();
  const std::shared_ptr<Transport> transport = MakeClusterTransport(groups);
  SetTransport(context, transport);
  const std::scoped_lock lock(mutex_);
  std::erase_if(transports_, [](const auto& other) { return other.expired(); });
  transports_.push_back(transport);
  return groups;
}

void TaskCollectives::Abort(const absl::Status& error) {
  const std::scoped_lock lock(mutex_);
  for (const std::weak_ptr<Transport>& weak : transports_) {
    if (const std::shared_ptr<Transport> transport = weak.lock()) transport->Abort(error);
  }
}

}  // namespace keen::cluster
