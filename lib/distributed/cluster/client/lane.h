// A client's ops for one remote device. They are collected into batches, which go out on a stream
// that has no replies. Questions go on other streams, so an op that blocks holds up no read of an
// earlier value.
#ifndef KEEN_LIB_DISTRIBUTED_CLUSTER_CLIENT_LANE_H_
#define KEEN_LIB_DISTRIBUTED_CLUSTER_CLIENT_LANE_H_

#include <memory>
#include <mutex>
#include <vector>

#include "lib/distributed/cluster/client/function_sync.h"
#include "lib/distributed/cluster/client/remote_session.h"
#include "lib/distributed/cluster/client/trace_writer.h"
#include "lib/runtime/context/remote.h"

namespace keen::cluster {

class BusyLanes;

// A value on a lane's worker, and the batch that makes it.
struct Slot {
  uint64_t id = 0;
  uint64_t batch = 0;
};

// Any thread may use it.
class Lane : public RemoteQueue, public std::enable_shared_from_this<Lane> {
 public:
  Lane(std::shared_ptr<RemoteSession> session, uint32_t index, std::shared_ptr<BusyLanes> busy)
      : session_(std::move(session)),
        index_(index),
        busy_(std::move(busy)),
        last_id_(uint64_t{index} << 48) {}

  const Device& device() const { return *session_->devices()[index_]; }
  RemoteSession& session() const { return *session_; }
  uint64_t NewId() { return ++last_id_; }
  // Never blocks.
  void Release(uint64_t id);

  // Nothing of `value` is read after this returns.
  absl::StatusOr<Slot> Upload(const HostTensor& value);

  // A local value, which is mirrored while it is unchanged, or the id of one on the worker.
  using Input = std::variant<HostTensor, uint64_t>;
  // Gives the batch of the outputs. With `is_awaited`, returns the op's own error.
  absl::StatusOr<uint64_t> Record(const CallSite& site, const OpCall& call,
                                  const Ref<CallType>& type, absl::Span<const Input> inputs,
                                  absl::Span<const uint64_t> outputs, bool is_awaited);
  bool NamesOtherDevice(const CallSite& site, const OpCall& call);

  // Sends the slot's batch if it has not gone yet. `contents` receives those.
  absl::StatusOr<proto::Reply> Ask(proto::Query::Kind kind, Slot slot, uint64_t alias = 0,
                                   HostTensor* contents = nullptr);
  absl::Status Wait() override;
  // Waits until the worker has taken all ops, and no longer than a task may be silent.
  void Drain();

  // For BusyLanes. Has the worker compute what has been recorded, unless another thread is using
  // the lane, or, with `only_if_quiet`, has been since the last call. Returns whether it did.
  bool TryToStart(bool only_if_quiet);

 private:
  struct Mirror {
    Ref<Buffer> version;
    TensorType type;
    uint64_t id;
  };

  absl::Status AwaitOutcome(Slot outcome, const Cancellation* cancellation);
  absl::StatusOr<proto::Request> NewQuery(proto::Query::Kind kind, Slot slot);
  void NoteBusy();

  // These need the lock.
  absl::StatusOr<uint64_t> UploadLocked(const HostTensor& value);
  absl::StatusOr<uint64_t> MirrorOf(const HostTensor& value, std::vector<uint64_t>& temporaries);
  void SweepMirrors();
  // Whether the worker should be told what it can free.
  bool HasUploadedMuch() const;
  absl::Status SendFunctions(const CallSite& site, const OpCall& call);
  absl::Status SendPending(bool computes);
  absl::Status Send(const proto::Batch& batch, Attachments& attachments);

  const std::shared_ptr<RemoteSession> session_;
  const uint32_t index_;
  const std::shared_ptr<BusyLanes> busy_;
  std::atomic<uint64_t> last_id_;
  std::atomic<bool> is_busy_ = false;
  std::atomic<bool> was_used_ = false;
  std::atomic<uint64_t> sent_ = 0;  // the number of a batch

  std::mutex released_mutex_;
  std::vector<uint64_t> released_;

  std::mutex mutex_;  // held while sending
  std::unique_ptr<Stream> stream_;
  absl::Status error_;
  proto::Batch pending_;
  bool has_pending_ = false;
  bool is_computed_ = true;
  size_t pending_bytes_ = 0;
  size_t bytes_since_batch_ = 0;
  TraceWriter writer_;
  FunctionSync functions_;
  absl::flat_hash_map<const Buffer*, Mirror> mirrors_;  // by version
  size_t mirrors_after_sweep_ = 0;
  size_t bytes_since_sweep_ = 0;
};

}  // namespace keen::cluster

#endif  // KEEN_LIB_DISTRIBUTED_CLUSTER_CLIENT_LANE_H_
