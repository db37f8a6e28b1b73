// A context's side of the meetings at the leader, and the rings that it has from them.
#ifndef KEEN_LIB_CLUSTER_GROUPS_GROUPS_H_
#define KEEN_LIB_CLUSTER_GROUPS_GROUPS_H_

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <tuple>

#include "lib/cluster/net/ring.h"
#include "lib/cluster/spec/roster.h"
#include "lib/runtime/cancellation.h"
#include "lib/runtime/task_exchange.h"

namespace keen::cluster {

// A member whose group has met, and is about to move data.
struct Attendance {
  bool is_in_one_context() const { return verdict.ring() == 0; }

  proto::Arrival arrival;
  proto::Verdict verdict;
  std::shared_ptr<Peer> leader;
  std::shared_ptr<Ring> ring;  // that it had when it came
};

// Any thread may use it.
class Groups : public MeshLink {
 public:
  explicit Groups(std::shared_ptr<Roster> roster) : roster_(std::move(roster)) {}

  // Blocks until all members have come. `cancellation` may be null.
  absl::StatusOr<Attendance> Meet(const std::string& leader, proto::Arrival arrival,
                                  const Cancellation* cancellation);
  absl::StatusOr<Attendance> Meet(proto::Arrival arrival, const Cancellation* cancellation) {
    return Meet(roster_->spec()->collective_leader, std::move(arrival), cancellation);
  }

  // The result has the type `result`. `input` is null for a member that receives a broadcast.
  absl::StatusOr<HostTensor> Run(Attendance& attendance, KEEN_RingOpKind kind,
                                 const HostTensor* input, const TensorType& result,
                                 std::optional<Combine> combine = {});

  // Fails the members that wait, and all that come later. The first error stays.
  void Abort(const absl::Status& error);
  absl::Status abort_error();

  absl::StatusOr<HostTensor> AllReduce(const Party& party, const HostTensor& value,
                                       Combine combine) override;
  absl::StatusOr<HostTensor> AllGather(const Party& party, const HostTensor& value) override;

 private:
  using RingKey = std::tuple<std::string, std::string, int64_t>;  // a group, a device and its twin

  // The member's ring from an earlier meeting, or null.
  std::shared_ptr<Ring> RingFor(const proto::Arrival& arrival);
  absl::Status AwaitVerdict(Stream& stream, absl::FunctionRef<absl::Status()> check,
                            double timeout_seconds, proto::Reply& reply);
  absl::StatusOr<Attendance> MeetParty(const Party& party, const TensorType& type);
  absl::Status RunOnRing(Attendance& attendance, KEEN_RingOp op);

  const std::shared_ptr<Roster> roster_;
  const uint64_t id_ = RandomId();
  std::mutex mutex_;
  absl::Status abort_error_;
  std::map<RingKey, std::shared_ptr<Ring>> rings_;
};

}  // namespace keen::cluster

#endif  // KEEN_LIB_CLUSTER_GROUPS_GROUPS_H_
