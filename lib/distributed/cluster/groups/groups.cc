#include "lib/distributed/cluster/groups/groups.h"

#include "lib/distributed/cluster/net/wire_tensor.h"
#include "lib/distributed/collectives/arrival.h"
#include "llvm/Support/xxhash.h"

namespace keen::cluster {
namespace {

using Seconds = std::chrono::duration<double>;

// Up to this much from all members comes with their arrivals and goes back with the verdict, which
// spares the turns of a ring.
constexpr size_t kMaxBytesThroughLeader = size_t{64} << 10;
// For a leader to answer a member that has withdrawn, or whose timeout has passed.
constexpr Millis kLeadersGrace{2000};

// The member's own timeout, if that is shorter than the cluster's.
Millis TimeoutOf(const proto::Arrival& arrival, Millis of_cluster) {
  const Seconds own(arrival.timeout_seconds());
  return own.count() > 0 && own < of_cluster ? std::chrono::ceil<Millis>(own) : of_cluster;
}

// The member that a link fails with may only be passing a failure on. The leader finds out which
// task is behind it.
absl::Status Explain(const Attendance& attendance, const absl::Status& failure) {
  proto::Request request;
  request.set_blame(attendance.arrival.group());
  const absl::Status culprit = attendance.leader->Ask(request, kLeadersGrace).status();
  return culprit.ok() ? WithContext("a member has dropped out", failure) : culprit;
}

}  // namespace

absl::Status Groups::abort_error() {
  const std::scoped_lock lock(mutex_);
  return abort_error_;
}

void Groups::Abort(const absl::Status& error) {
  const std::scoped_lock lock(mutex_);
  abort_error_.Update(error);
}

// Only the leader ends a meeting, so that no member leaves one that the others go on with.
absl::Status Groups::AwaitVerdict(Stream& stream, absl::FunctionRef<absl::Status()> check,
                                  double timeout_seconds, proto::Reply& reply) {
  const Clock::time_point start = Clock::now();
  while (true) {
    KEEN_ASSIGN_OR_RETURN(const bool has_come, stream.Poll(kGlance));
    if (has_come) return stream.Receive(reply);
    if (timeout_seconds > 0 && Clock::now() - start >= Seconds(timeout_seconds))
      return stream.Receive(reply, kLeadersGrace);
    const absl::Status reason = check();
    if (reason.ok()) continue;
    proto::Request request;
    *request.mutable_withdraw() = ToOutcome(reason);
    KEEN_RETURN_IF_ERROR(stream.Send(request, kLeadersGrace));
    return stream.Receive(reply, kLeadersGrace);
  }
}

absl::StatusOr<Attendance> Groups::Meet(const std::string& leader, proto::Arrival arrival,
                                        const Cancellation* cancellation) {
  const auto check = [&] {
    KEEN_RETURN_IF_ERROR(abort_error());
    return cancellation != nullptr ? cancellation->Check() : absl::OkStatus();
  };
  KEEN_RETURN_IF_ERROR(abort_error());
  Attendance attendance;
  KEEN_ASSIGN_OR_RETURN(attendance.leader, roster_->Find(leader));
  if (!attendance.leader->has_started()) {
    const Millis timeout = TimeoutOf(arrival, roster_->spec()->start_timeout());
    KEEN_RETURN_IF_ERROR(
        attendance.leader->AwaitStart(roster_->own_task(), Clock::now() + timeout, check));
  }
  arrival.set_context(id_);
  proto::Request request;
  *request.mutable_arrival() = attendance.arrival = std::move(arrival);
  proto::Reply reply;
  absl::Status status = attendance.leader->Converse([&](Stream& stream) {
    KEEN_RETURN_IF_ERROR(stream.Send(
        request, TimeoutOf(attendance.arrival, attendance.leader->timeout()) + kLeadersGrace));
    return AwaitVerdict(stream, check, attendance.arrival.timeout_seconds(), reply);
  });
  status.Update(ToStatus(reply.error()));
  if (!status.ok()) {
    KEEN_RETURN_IF_ERROR(check());
    return status;
  }
  attendance.verdict = reply.verdict();
  return attendance;
}

absl::StatusOr<Attendance> Groups::Meet(Collective::Kind kind, proto::Arrival arrival,
                                        std::optional<HostTensor> input,
                                        const Cancellation* cancellation) {
  arrival.set_links_to_all(kind == Collective::kAllToAll);
  if (input &&
      input->type.byte_size() <= kMaxBytesThroughLeader / std::max<int64_t>(arrival.size(), 1))
    arrival.mutable_contents()->assign(input->data(), input->type.byte_size());
  KEEN_ASSIGN_OR_RETURN(Attendance attendance,
                        Meet(roster_->spec()->collective_leader, std::move(arrival), cancellation));
  attendance.kind = kind;
  attendance.input = std::move(input);
  return attendance;
}

absl::StatusOr<HostTensor> Groups::Run(const Attendance& attendance, const TensorType& result,
                                       std::optional<Combine> combine) {
  if (result.element_count() == 0) return HostTensor::Allocate(result);
  const auto& [arrival, verdict, leader, kind, input] = attendance;
  const auto size = static_cast<int>(arrival.size());
  if (verdict.rank() < 0 || verdict.rank() >= size)
    return InvalidArgument("the leader gives the rank ", verdict.rank(), " in a group of ", size);
  Links links(verdict, size, TimeoutOf(arrival, leader->timeout()));
  const bool needs_links = verdict.contents().empty();
  // Before anything else can fail, so that the others hear of that.
  absl::Status status =
      needs_links ? links.Open(*roster_, *inbox_, arrival.links_to_all()) : absl::OkStatus();
  KEEN_ASSIGN_OR_RETURN(HostTensor output, HostTensor::Allocate(result));
  const Collective collective{kind,
                              input ? absl::Span<const char>(input->data(), input->type.byte_size())
                                    : absl::Span<const char>(),
                              {output.data(), result.byte_size()},
                              ByteWidth(result.dtype),
                              static_cast<int>(verdict.sender()),
                              combine};
  if (status.ok()) {
    status = needs_links ? RunOnLinks(collective, links)
                         : RunOnInputs(collective, verdict.contents(), links.rank, size);
  }
  if (!status.ok()) {
    links.Cancel();
    return Explain(attendance, status);
  }
  links.Finish();
  return output;
}

absl::StatusOr<Attendance> Groups::MeetParty(const Party& party, Collective::Kind kind,
                                             const HostTensor& value) {
  std::string names;
  for (const Device* device : party.tasks) names += device->name;
  proto::Arrival arrival;
  arrival.set_group(absl::StrCat("mesh ", absl::Hex(llvm::xxh3_64bits(names))));
  arrival.set_size(std::ssize(party.tasks));
  arrival.set_device(party.tasks[party.own]->name);
  arrival.set_rank(party.own);
  arrival.set_purpose(party.purpose);
  WriteType(value.type, *arrival.mutable_type());
  return Meet(kind, std::move(arrival), value, nullptr);
}

absl::StatusOr<HostTensor> Groups::AllReduce(const Party& party, const HostTensor& value,
                                             Combine combine) {
  KEEN_ASSIGN_OR_RETURN(const Attendance attendance,
                        MeetParty(party, Collective::kAllReduce, value));
  return Run(attendance, value.type, combine);
}

absl::StatusOr<HostTensor> Groups::AllGather(const Party& party, const HostTensor& value) {
  KEEN_ASSIGN_OR_RETURN(const Attendance attendance,
                        MeetParty(party, Collective::kAllGather, value));
  KEEN_ASSIGN_OR_RETURN(const TensorType whole, JoinOf(value.type, std::ssize(party.tasks)));
  return Run(attendance, whole);
}

}  // namespace keen::cluster
