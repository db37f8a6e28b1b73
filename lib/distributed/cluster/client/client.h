// The other tasks of a cluster, as the devices of one context.
#ifndef KEEN_LIB_DISTRIBUTED_CLUSTER_CLIENT_CLIENT_H_
#define KEEN_LIB_DISTRIBUTED_CLUSTER_CLIENT_CLIENT_H_

#include <map>
#include <memory>
#include <mutex>

#include "lib/distributed/cluster/client/busy_lanes.h"
#include "lib/distributed/cluster/client/lane.h"

namespace keen::cluster {

class Client : public RemoteTasks {
 public:
  // Takes on the tasks of `spec`, but for its own. One that is unchanged and alive keeps its
  // values. On failure the client is unchanged, though some tasks may have the new addresses. For
  // one thread at a time.
  absl::Status Connect(const ClusterSpec& spec, Clock::time_point deadline, bool closes_others);
  // Finishes what was streamed, and lets the tasks go. Their values then fail with `reason`.
  void Close(const absl::Status& reason);

  std::vector<const Device*> devices() const;
  // Null if there is none.
  std::shared_ptr<RemoteSession> FindSession(const std::string& task) const;

  bool TakesWhole(const Device& device, const CallSite& site, const OpCall& call) override;
  absl::Status Execute(const Device& device, const CallSite& site, const OpCall& call,
                       Handles& outputs) override;
  absl::StatusOr<Ref<Handle>> CopyTo(const Device& device, const Handle& value) override;
  absl::Status Wait() override;
  void AbortCollectives(const absl::Status& error) override;

 private:
  struct Tasks {
    std::map<std::string, std::shared_ptr<RemoteSession>> sessions;
    absl::flat_hash_map<const Device*, std::shared_ptr<Lane>> lanes;
  };

  std::shared_ptr<const Tasks> tasks() const;
  absl::StatusOr<std::shared_ptr<Lane>> LaneOf(const Device& device) const;
  absl::Status Issue(const Device& device, const CallSite& site, const OpCall& call,
                     const Ref<CallType>& type, Handles& outputs);

  const std::shared_ptr<BusyLanes> busy_ = std::make_shared<BusyLanes>();
  mutable std::mutex mutex_;
  std::shared_ptr<const Tasks> tasks_ = std::make_shared<Tasks>();
};

}  // namespace keen::cluster

#endif  // KEEN_LIB_DISTRIBUTED_CLUSTER_CLIENT_CLIENT_H_
