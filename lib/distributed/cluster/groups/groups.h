// A context's side of the meetings at the leader, and of the collectives that follow them.
#ifndef KEEN_LIB_DISTRIBUTED_CLUSTER_GROUPS_GROUPS_H_
#define KEEN_LIB_DISTRIBUTED_CLUSTER_GROUPS_GROUPS_H_

#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "lib/distributed/cluster/groups/algorithms.h"
#include "lib/distributed/cluster/spec/roster.h"
#include "lib/runtime/eager/cancellation.h"
#include "lib/runtime/mesh/cluster_collective.h"

namespace keen::cluster {

// A member whose group has met, and is about to move data.
struct Attendance {
  bool is_in_one_context() const { return verdict.meeting() == 0; }

  proto::Arrival arrival;
  proto::Verdict verdict;
  std::shared_ptr<Peer> leader;
  Collective::Kind kind = Collective::kAllReduce;
  std::optional<HostTensor> input;
};

// Any thread may use it.
class Groups : public MeshLink {
 public:
  Groups(std::shared_ptr<Roster> roster, std::shared_ptr<Inbox> inbox)
      : roster_(std::move(roster)), inbox_(std::move(inbox)) {}

  // Blocks until all members have come. `cancellation` may be null.
  absl::StatusOr<Attendance> Meet(const std::string& leader, proto::Arrival arrival,
                                  const Cancellation* cancellation);
  // The same for a collective. A member that receives a broadcast has no input.
  absl::StatusOr<Attendance> Meet(Collective::Kind kind, proto::Arrival arrival,
                                  std::optional<HostTensor> input,
                                  const Cancellation* cancellation);

  // Moves the data. The result has the type `result`.
  absl::StatusOr<HostTensor> Run(const Attendance& attendance, const TensorType& result,
                                 std::optional<Combine> combine = {});

  // Fails the members that wait, and all that come later. The first error stays.
  void Abort(const absl::Status& error);
  absl::Status abort_error();

  absl::StatusOr<HostTensor> AllReduce(const Party& party, const HostTensor& value,
                                       Combine combine) override;
  absl::StatusOr<HostTensor> AllGather(const Party& party, const HostTensor& value) override;

 private:
  absl::Status AwaitVerdict(Stream& stream, absl::FunctionRef<absl::Status()> check,
                            double timeout_seconds, proto::Reply& reply);
  absl::StatusOr<Attendance> MeetParty(const Party& party, Collective::Kind kind,
                                       const HostTensor& value);

  const std::shared_ptr<Roster> roster_;
  const std::shared_ptr<Inbox> inbox_;
  const uint64_t id_ = RandomId();
  std::mutex mutex_;
  absl::Status abort_error_;
};

}  // namespace keen::cluster

#endif  // KEEN_LIB_DISTRIBUTED_CLUSTER_GROUPS_GROUPS_H_
