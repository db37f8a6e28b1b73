// What a task does for the others if the cluster names it as its leader: it hosts the meetings of
// collectives and barriers, keeps the shared keys, and passes errors on.
#ifndef KEEN_LIB_DISTRIBUTED_CLUSTER_LEADER_LEADER_H_
#define KEEN_LIB_DISTRIBUTED_CLUSTER_LEADER_LEADER_H_

#include <memory>

#include "lib/distributed/cluster/leader/key_values.h"
#include "lib/distributed/cluster/leader/meetings.h"

namespace keen::cluster {

// Any thread may use it.
class Leader {
 public:
  explicit Leader(const std::shared_ptr<Roster>& roster) : roster_(roster), meetings_(roster) {}

  Meetings& meetings() { return meetings_; }

  // For a request of the kind blame, key or report. Returns the error to reply with.
  absl::Status Answer(const proto::Request& request, Stream& caller, proto::Reply& reply);

 private:
  void SpreadError(const proto::Outcome& error);

  const std::shared_ptr<Roster> roster_;
  Meetings meetings_;
  KeyValues keys_;
};

}  // namespace keen::cluster

#endif  // KEEN_LIB_DISTRIBUTED_CLUSTER_LEADER_LEADER_H_
