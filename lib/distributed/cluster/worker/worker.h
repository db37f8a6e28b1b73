// Runs other tasks' ops: each client gets a session with a context of its own.
#ifndef KEEN_LIB_DISTRIBUTED_CLUSTER_WORKER_WORKER_H_
#define KEEN_LIB_DISTRIBUTED_CLUSTER_WORKER_WORKER_H_

#include <map>
#include <memory>
#include <mutex>

#include "lib/distributed/cluster/groups/task_collectives.h"
#include "lib/distributed/cluster/worker/worker_session.h"

namespace keen::cluster {

// Any thread may use it.
class Worker {
 public:
  // Each client gets a context with these ops and options. The references must outlive this.
  Worker(const Roster& roster, TaskCollectives& collectives, const OpRegistry& ops,
         ContextOptions options)
      : roster_(roster), collectives_(collectives), ops_(ops), options_(std::move(options)) {}

  // Keeps a session open for as long as `stream` lasts, and returns the error that ends it. `spec`
  // is the client's view of the cluster.
  absl::Status ServeSession(const ClusterSpec& spec, Stream& stream);
  absl::StatusOr<std::shared_ptr<WorkerSession>> FindSession(uint64_t id);
  void CloseSessions();

 private:
  absl::StatusOr<std::shared_ptr<WorkerSession>> OpenSession(const ClusterSpec& spec);

  const Roster& roster_;
  TaskCollectives& collectives_;
  const OpRegistry& ops_;
  const ContextOptions options_;
  std::mutex mutex_;
  std::map<uint64_t, std::shared_ptr<WorkerSession>> sessions_;
};

}  // namespace keen::cluster

#endif  // KEEN_LIB_DISTRIBUTED_CLUSTER_WORKER_WORKER_H_
