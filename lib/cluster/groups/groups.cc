#include "lib/cluster/groups/groups.h"

#include "lib/cluster/net/wire_tensor.h"
#include "lib/collectives/arrival.h"
#include "llvm/Support/xxhash.h"

namespace keen::cluster {
namespace {

using Seconds = std::chrono::duration<double>;

// Each ring has a socket for each other member.
constexpr size_t kMaxRings = 64;
// For a leader to answer a member that has withdrawn, or whose timeout has passed.
constexpr Millis kLeadersGrace{2000};

auto RingKeyOf(const proto::Arrival& arrival) {
  return std::tuple(arrival.group(), arrival.device(), arrival.twin());
}

// The member's own timeout, if that is shorter than the cluster's.
Millis PatienceOf(const proto::Arrival& arrival) {
  const Seconds own(arrival.timeout_seconds());
  return own.count() > 0 && own < Patience() ? std::chrono::ceil<Millis>(own) : Patience();
}

// Gloo only knows a socket. The leader finds out which task is behind the failure.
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

// A group that has shrunk must not keep its ring, though each member that is left has its rank.
std::shared_ptr<Ring> Groups::RingFor(const proto::Arrival& arrival) {
  const std::scoped_lock lock(mutex_);
  const auto found = rings_.find(RingKeyOf(arrival));
  return found != rings_.end() && found->second->size == arrival.size() ? found->second : nullptr;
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
    KEEN_RETURN_IF_ERROR(attendance.leader->AwaitStart(roster_->own_task(),
                                                       Clock::now() + PatienceOf(arrival), check));
  }
  arrival.set_context(id_);
  attendance.ring = RingFor(arrival);
  if (attendance.ring) {
    arrival.set_ring(attendance.ring->id);
    arrival.set_ring_rank(attendance.ring->rank);
  }
  proto::Request request;
  *request.mutable_arrival() = attendance.arrival = std::move(arrival);
  proto::Reply reply;
  absl::Status status = attendance.leader->Converse([&](Stream& stream) {
    KEEN_RETURN_IF_ERROR(stream.Send(request, PatienceOf(attendance.arrival) + kLeadersGrace));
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

absl::Status Groups::RunOnRing(Attendance& attendance, KEEN_RingOp op) {
  const proto::Verdict& verdict = attendance.verdict;
  if (!attendance.ring || attendance.ring->id != verdict.ring()) {
    KEEN_ASSIGN_OR_RETURN(
        attendance.ring,
        Ring::Join(*attendance.leader, roster_->host(), verdict.ring(),
                   static_cast<int>(verdict.rank()), static_cast<int>(attendance.arrival.size())));
    const std::scoped_lock lock(mutex_);
    if (rings_.size() == kMaxRings) rings_.erase(rings_.begin());
    rings_[RingKeyOf(attendance.arrival)] = attendance.ring;
  }
  op.tag = verdict.tag();
  op.root = static_cast<int>(verdict.sender());
  op.timeout_ms = PatienceOf(attendance.arrival).count();
  return attendance.ring->Run(op);
}

absl::StatusOr<HostTensor> Groups::Run(Attendance& attendance, KEEN_RingOpKind kind,
                                       const HostTensor* input, const TensorType& result,
                                       std::optional<Combine> combine) {
  absl::StatusOr<HostTensor> output = HostTensor::Allocate(result);
  if (result.element_count() == 0) return output;
  absl::Status status = output.status();
  if (status.ok()) {
    status = RunOnRing(
        attendance,
        {.struct_size = KEEN_RING_OP_SIZE,
         .kind = kind,
         .input = input != nullptr ? input->data() : nullptr,
         .output = output->data(),
         .count = static_cast<size_t>((input != nullptr ? input->type : result).element_count()),
         .element_bytes = ByteWidth(result.dtype),
         .combine = [](void* argument, const void* a, const void* b, void* to,
                       size_t count) { (*static_cast<Combine*>(argument))(a, b, to, count); },
         .argument = combine ? &*combine : nullptr});
  }
  if (status.ok()) return output;
  // Closing the ring frees the members that wait for this one.
  attendance.ring = nullptr;
  std::unique_lock lock(mutex_);
  rings_.erase(RingKeyOf(attendance.arrival));
  lock.unlock();
  return output.ok() ? Explain(attendance, status) : status;
}

absl::StatusOr<Attendance> Groups::MeetParty(const Party& party, const TensorType& type) {
  std::string names;
  for (const Device* device : party.tasks) names += device->name;
  proto::Arrival arrival;
  arrival.set_group(absl::StrCat("mesh ", absl::Hex(llvm::xxh3_64bits(names))));
  arrival.set_size(std::ssize(party.tasks));
  arrival.set_device(party.tasks[party.own]->name);
  arrival.set_rank(party.own);
  arrival.set_purpose(party.purpose);
  WriteType(type, *arrival.mutable_type());
  return Meet(std::move(arrival), nullptr);
}

absl::StatusOr<HostTensor> Groups::AllReduce(const Party& party, const HostTensor& value,
                                             Combine combine) {
  KEEN_ASSIGN_OR_RETURN(Attendance attendance, MeetParty(party, value.type));
  return Run(attendance, KEEN_RING_ALL_REDUCE, &value, value.type, combine);
}

absl::StatusOr<HostTensor> Groups::AllGather(const Party& party, const HostTensor& value) {
  KEEN_ASSIGN_OR_RETURN(Attendance attendance, MeetParty(party, value.type));
  KEEN_ASSIGN_OR_RETURN(const TensorType whole, JoinOf(value.type, std::ssize(party.tasks)));
  return Run(attendance, KEEN_RING_ALL_GATHER, &value, whole);
}

}  // namespace keen::cluster
