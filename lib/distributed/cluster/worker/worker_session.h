// What a worker keeps for one client: a context, the client's values, and how far its lanes are.
#ifndef KEEN_LIB_DISTRIBUTED_CLUSTER_WORKER_WORKER_SESSION_H_
#define KEEN_LIB_DISTRIBUTED_CLUSTER_WORKER_WORKER_SESSION_H_

#include <condition_variable>
#include <mutex>
#include <set>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "lib/distributed/cluster/net/wire_tensor.h"
#include "lib/runtime/context/context.h"
#include "lib/runtime/eager/call.h"

namespace keen::cluster {

// Any thread may use it.
class WorkerSession {
 public:
  explicit WorkerSession(Ref<Context> context);

  Context& context() const { return *context_; }
  // Cancels what runs, and frees the client's values.
  void Close();

  // Blocks as the query says.
  absl::Status Answer(const proto::Query& query, proto::Reply& reply, Attachments& attachments);

  // ---- For the threads of the lanes ----

  // Gives the lane's device. A lane is opened once.
  absl::StatusOr<const Device*> OpenLane(uint32_t lane);
  // Nothing more comes on the lane. Queries that would wait for it get the error.
  void EndLane(uint32_t lane, const absl::Status& error);

  // A value that could not be made is a poisoned handle.
  void Put(uint64_t id, Ref<Handle> value);
  // Gives the batch's arguments, drops what it releases, and makes it the lane's running batch.
  Handles Start(uint32_t lane, const proto::Batch& batch, Ref<Cancellation> cancellation);
  void Finish(uint32_t lane, const proto::Batch& batch, const absl::Status& outcome);

 private:
  struct Lane {
    const Device* device = nullptr;
    bool is_open = false;
    absl::Status end;
    uint64_t finished = 0;  // the number of a batch
    absl::Status first_error;
    uint64_t running = 0;
    Ref<Cancellation> cancellation;  // of the running batch
    std::set<uint64_t> cancelled;    // batches that have yet to run
  };

  absl::Status CheckLane(uint32_t lane) const;
  void Cancel(const proto::Query& query);
  absl::StatusOr<Ref<Handle>> Await(const proto::Query& query);
  Ref<Handle> Find(uint64_t id) const;  // needs the lock

  const Ref<Context> context_;
  std::mutex mutex_;
  std::condition_variable has_progressed_;
  bool is_closed_ = false;
  std::vector<Lane> lanes_;
  absl::flat_hash_map<uint64_t, Ref<Handle>> values_;
};

}  // namespace keen::cluster

#endif  // KEEN_LIB_DISTRIBUTED_CLUSTER_WORKER_WORKER_SESSION_H_
