#include "lib/distributed/cluster/leader/leader.h"

#include "lib/support/status.h"

namespace keen::cluster {

absl::Status Leader::Answer(const proto::Request& request, Stream& caller, proto::Reply& reply) {
  if (request.has_blame()) return meetings_.Blame(request.blame());
  if (request.has_key()) {
    KEEN_ASSIGN_OR_RETURN(*reply.mutable_value(), keys_.Serve(request.key(), caller));
    return absl::OkStatus();
  }
  if (request.report().code() == 0) return InvalidArgument("a report has no error");
  SpreadError(request.report());
  return absl::OkStatus();
}

void Leader::SpreadError(const proto::Outcome& error) {
  proto::Request request;
  *request.mutable_abort() = error;
  const std::shared_ptr<const ClusterSpec> spec = roster_->spec();
  for (const Task& task : spec->tasks) {
    if (const auto peer = roster_->Find(task.name); peer.ok())
      (*peer)->Ask(request, 2 * kPingTimeout).IgnoreError();
  }
}

}  // namespace keen::cluster
