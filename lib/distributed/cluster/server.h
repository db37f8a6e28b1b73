// One task's server: it accepts streams, and hands each request to the task's worker or its leader.
#ifndef KEEN_LIB_DISTRIBUTED_CLUSTER_SERVER_H_
#define KEEN_LIB_DISTRIBUTED_CLUSTER_SERVER_H_

#include <condition_variable>
#include <memory>
#include <mutex>

#include "lib/distributed/cluster/leader/leader.h"
#include "lib/distributed/cluster/worker/worker.h"

namespace keen::cluster {

// Any thread may use it. It serves until Stop, which must come before the last reference goes.
class Server : public std::enable_shared_from_this<Server> {
 public:
  enum class Role : uint8_t {
    kWorker,       // takes ops, and its clients' view of the cluster
    kClient,       // takes ops
    kCollectives,  // takes none
  };

  // Binds the task's address. Each client gets a context with these ops and options.
  static absl::StatusOr<std::shared_ptr<Server>> Create(const ClusterSpec& spec, Role role,
                                                        const OpRegistry& ops,
                                                        ContextOptions options);
  Server(const KEEN_ClusterPlugin& plugin, KEEN_Listener* listener, std::shared_ptr<Roster> roster,
         Role role, const OpRegistry& ops, ContextOptions options);

  // FAILED_PRECONDITION once it has stopped.
  absl::Status Start();
  void Stop();
  // Blocks while it serves.
  void Join();

  Role role() const { return role_; }
  Roster& roster() const { return *roster_; }
  // With the port that was bound, where the spec has 0.
  ClusterSpec WithOwnPort(const ClusterSpec& spec) const;
  void UpdateCluster(const ClusterSpec& spec, bool all_have_started);
  TaskCollectives& collectives() { return collectives_; }

 private:
  enum class State : uint8_t { kNew, kServing, kStopped };

  static int Accept(void* server, KEEN_Stream* stream);
  // These return the errors that end the stream.
  absl::Status Serve(Stream& stream);
  absl::Status ServeSession(const proto::Request::OpenSession& request, Stream& stream);
  // These return the error to reply with.
  absl::Status Answer(const proto::Request& request, Stream& stream, proto::Reply& reply,
                      Attachments& attachments);
  absl::StatusOr<ClusterSpec> FollowClient(const std::string& server_def);

  const KEEN_ClusterPlugin& plugin_;
  const std::shared_ptr<Roster> roster_;
  const Role role_;
  const uint64_t id_ = RandomId();
  TaskCollectives collectives_;
  Leader leader_;
  Worker worker_;
  std::atomic<int> stream_count_ = 0;

  std::mutex state_mutex_;
  std::condition_variable has_stopped_;
  State state_ = State::kNew;
  KEEN_Listener* listener_;
};

}  // namespace keen::cluster

#endif  // KEEN_LIB_DISTRIBUTED_CLUSTER_SERVER_H_
