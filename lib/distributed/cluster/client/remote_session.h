// A client's standing with one other task.
#ifndef KEEN_LIB_DISTRIBUTED_CLUSTER_CLIENT_REMOTE_SESSION_H_
#define KEEN_LIB_DISTRIBUTED_CLUSTER_CLIENT_REMOTE_SESSION_H_

#include <memory>
#include <mutex>
#include <vector>

#include "lib/distributed/cluster/net/peer.h"
#include "lib/distributed/cluster/spec/cluster_spec.h"

namespace keen::cluster {

// Any thread may use it. The task frees the client's values when this ends, or its process does.
class RemoteSession {
 public:
  // Waits for the task to start.
  static absl::StatusOr<std::shared_ptr<RemoteSession>> Open(const ClusterSpec& spec,
                                                             const Task& task,
                                                             Clock::time_point deadline,
                                                             bool closes_others);
  RemoteSession(const Task& task, Millis timeout) : peer_(task.name, task.address, timeout) {}

  Peer& peer() { return peer_; }
  const std::vector<const Device*>& devices() const { return devices_; }
  // An empty request of this session, or the error that it has ended with.
  absl::StatusOr<proto::Request> NewRequest();

  // OK if the task answers, and still knows this client.
  absl::Status Ping(Millis timeout);
  absl::Status Update(const ClusterSpec& spec, const Task& task);
  absl::Status AbortCollectives(const absl::Status& error);
  // Later requests fail with `reason`.
  void End(const absl::Status& reason);

 private:
  Peer peer_;
  uint64_t id_ = 0;
  std::vector<const Device*> devices_;

  std::mutex mutex_;
  absl::Status end_;
  std::unique_ptr<Stream> stream_;
};

}  // namespace keen::cluster

#endif  // KEEN_LIB_DISTRIBUTED_CLUSTER_CLIENT_REMOTE_SESSION_H_
