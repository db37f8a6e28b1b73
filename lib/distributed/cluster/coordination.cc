#include "lib/distributed/cluster/coordination.h"

#include <algorithm>

namespace keen::cluster {
namespace {

absl::StatusOr<std::shared_ptr<const Membership::Place>> CoordinatedPlace(Context& context) {
  std::shared_ptr<const Membership::Place> place = Membership::Of(context).place();
  if (place && !place->server->roster().spec()->coordination().service_type().empty()) return place;
  return absl::FailedPreconditionError(
      "there is no coordination service; join a cluster whose config sets "
      "experimental.coordination_config.service_type");
}

absl::StatusOr<proto::Reply> AskLeader(Context& context, const proto::Request& request) {
  KEEN_ASSIGN_OR_RETURN(const auto place, CoordinatedPlace(context));
  Roster& roster = place->server->roster();
  KEEN_ASSIGN_OR_RETURN(const std::shared_ptr<Peer> leader,
                        roster.Find(roster.spec()->coordination_leader));
  if (!leader->has_started()) {
    const Millis own(request.key().timeout_ms());
    const Millis longest = roster.spec()->start_timeout();
    const Millis patience = own > Millis(0) ? std::min(own, longest) : longest;
    KEEN_RETURN_IF_ERROR(
        leader->AwaitStart(roster.own_task(), Clock::now() + patience, absl::OkStatus));
  }
  return leader->Ask(request);
}

}  // namespace

absl::StatusOr<std::string> AskForKey(Context& context, const proto::KeyRequest& request) {
  proto::Request whole;
  *whole.mutable_key() = request;
  KEEN_ASSIGN_OR_RETURN(const proto::Reply reply, AskLeader(context, whole));
  return reply.value();
}

absl::Status WaitAtBarrier(Context& context, absl::string_view name, Millis timeout) {
  KEEN_ASSIGN_OR_RETURN(const auto place, CoordinatedPlace(context));
  const std::shared_ptr<const ClusterSpec> spec = place->server->roster().spec();
  const auto& jobs = spec->coordination().coordinated_job_list();
  const auto is_coordinated = [&](const Task& task) {
    return jobs.empty() ||
           std::ranges::any_of(jobs, [&](const auto& job) { return job.name() == task.spec.job; });
  };
  if (!is_coordinated(spec->self()))
    return InvalidArgument(spec->self().name, " is in no job of coordinated_job_list");
  proto::Arrival arrival;
  // One group for all barriers, so that the leader knows who is missing after the first.
  arrival.set_group(kBarrier);
  arrival.set_instance(std::string(name));
  arrival.set_size(std::ranges::count_if(spec->tasks, is_coordinated));
  arrival.set_device(spec->self().name + "/device:CPU:0");
  arrival.set_rank(-1);
  arrival.set_purpose(kBarrier);
  WriteType({DType::kBool, {}}, *arrival.mutable_type());
  arrival.set_timeout_seconds(std::chrono::duration<double>(timeout).count());
  return WithContext(
      absl::StrCat("barrier \"", name, "\""),
      place->barriers->Meet(spec->coordination_leader, std::move(arrival), nullptr).status());
}

absl::Status ReportError(Context& context, const absl::Status& error) {
  KEEN_ASSIGN_OR_RETURN(const auto place, CoordinatedPlace(context));
  proto::Request request;
  *request.mutable_report() =
      ToOutcome(WithContext(place->server->roster().own_task() + " has reported", error));
  return AskLeader(context, request).status();
}

}  // namespace keen::cluster
