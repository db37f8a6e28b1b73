// A context's place in a cluster: its own task's server, and the way to the others.
#ifndef KEEN_LIB_DISTRIBUTED_CLUSTER_MEMBERSHIP_H_
#define KEEN_LIB_DISTRIBUTED_CLUSTER_MEMBERSHIP_H_

#include <memory>
#include <mutex>

#include "lib/distributed/cluster/client/client.h"
#include "lib/distributed/cluster/server.h"

namespace keen::cluster {

// Any thread may use it.
class Membership : public ContextState {
 public:
  enum class Mode : uint8_t {
    kRemoteOps,
    kAlone,  // until an update
    kCollectives,
  };
  struct JoinOptions {
    Mode mode = Mode::kRemoteOps;
    int64_t timeout_ms = 0;  // for each try; 0 is the cluster's own
    int retries = 0;
    bool closes_other_clients = false;
  };
  // What the context has while it is in a cluster. Never changes.
  struct Place {
    // INVALID_ARGUMENT if the cluster has no such task. A timeout of 0 is the cluster's own.
    absl::Status Ping(absl::string_view task, int64_t timeout_ms) const;

    uint64_t id = 0;
    std::shared_ptr<Server> server;
    std::shared_ptr<Client> client;  // null if it has joined for collectives only
    std::shared_ptr<Groups> collectives;
    std::shared_ptr<Groups> barriers;
  };

  static Membership& Of(Context& context) { return context.state<Membership>(); }

  // Leaves any earlier cluster, and renames the local devices. If it fails, the context still
  // works locally.
  absl::Status Join(Context& context, const ClusterSpec& spec, const JoinOptions& options);
  // FAILED_PRECONDITION outside a cluster.
  absl::Status Update(Context& context, const ClusterSpec& spec, Millis timeout);

  // Null outside a cluster.
  std::shared_ptr<const Place> place() const;

  void OnClose() override;
  void OnClosed() override;

 private:
  absl::StatusOr<std::shared_ptr<Server>> ServerFor(Context& context, const ClusterSpec& spec,
                                                    Server::Role role);
  // Stops the old server, unless it is `kept`.
  void Leave(const absl::Status& reason, const Server* kept = nullptr);

  std::mutex change_mutex_;  // held while joining and leaving
  Context* context_ = nullptr;
  bool is_closed_ = false;

  mutable std::mutex mutex_;
  std::shared_ptr<const Place> place_;
};

}  // namespace keen::cluster

#endif  // KEEN_LIB_DISTRIBUTED_CLUSTER_MEMBERSHIP_H_
