#include "lib/distributed/cluster/client/lane.h"

#include "absl/cleanup/cleanup.h"
#include "lib/distributed/cluster/client/busy_lanes.h"
#include "lib/runtime/context/context.h"
#include "lib/runtime/device/residence.h"

namespace keen::cluster {
namespace {

constexpr size_t kMaxPendingBytes = size_t{4} << 20;
constexpr size_t kBytesOfAnUpload = 32;  // beside its contents
constexpr size_t kBytesBetweenSweeps = size_t{16} << 20;
constexpr size_t kMaxReleasesInBatch = size_t{1} << 20;

Ref<FunctionTable> FunctionsAt(const CallSite& site) {
  return site.functions != nullptr
             ? Ref<FunctionTable>::Share(const_cast<FunctionTable*>(site.functions))
             : site.context->functions().Snapshot();
}

}  // namespace

void Lane::NoteBusy() {
  was_used_.store(true, std::memory_order_relaxed);
  if (!is_busy_.exchange(true)) busy_->Add(weak_from_this());
}

void Lane::Release(uint64_t id) {
  std::unique_lock lock(released_mutex_);
  released_.push_back(id);
  lock.unlock();
  NoteBusy();
}

absl::Status Lane::Send(const proto::Batch& batch, Attachments& attachments) {
  if (!error_.ok()) return error_;
  // The worker would miss a part of what follows, so any failure ends the lane.
  error_ = CatchExceptions([&]() -> absl::Status {
    if (!stream_) {
      KEEN_ASSIGN_OR_RETURN(proto::Request request, session_->NewRequest());
      request.set_open_lane(index_);
      KEEN_ASSIGN_OR_RETURN(stream_, session_->peer().Open());
      KEEN_RETURN_IF_ERROR(stream_->Send(request, session_->peer().timeout()));
    }
    return attachments.SendAfter(batch, *stream_);
  });
  if (!error_.ok()) stream_ = nullptr;
  return error_;
}

absl::Status Lane::SendPending(bool computes) {
  std::unique_lock lock(released_mutex_);
  std::vector<uint64_t> released = std::exchange(released_, {});
  lock.unlock();
  if (!has_pending_ && released.empty() && (is_computed_ || !computes)) return error_;
  proto::Batch batch = std::exchange(pending_, {});
  writer_.Finish(released, batch);
  while (batch.released_size() > kMaxReleasesInBatch) {
    Release(*batch.released().rbegin());
    batch.mutable_released()->RemoveLast();
  }
  batch.set_number(sent_ + 1);
  batch.set_computes(computes);
  is_computed_ = computes || (is_computed_ && batch.trace() == 0);
  has_pending_ = false;
  pending_bytes_ = bytes_since_batch_ = 0;
  Attachments none;
  KEEN_RETURN_IF_ERROR(Send(batch, none));
  ++sent_;
  return absl::OkStatus();
}

// A large value goes at once, in a batch without a number, and so does not cut the trace.
absl::StatusOr<uint64_t> Lane::UploadLocked(const HostTensor& value) {
  proto::Batch::Upload upload;
  Attachments attachments;
  KEEN_RETURN_IF_ERROR(attachments.Add(value, *upload.mutable_tensor()));
  const uint64_t id = NewId();
  upload.set_id(id);
  bytes_since_batch_ += value.type.byte_size();
  has_pending_ = true;
  pending_bytes_ += upload.tensor().contents().size() + kBytesOfAnUpload;
  *pending_.add_uploads() = std::move(upload);
  if (attachments.empty() && pending_bytes_ < kMaxPendingBytes) return id;
  proto::Batch batch;
  batch.mutable_uploads()->Swap(pending_.mutable_uploads());
  pending_bytes_ = 0;
  KEEN_RETURN_IF_ERROR(Send(batch, attachments));
  return id;
}

bool Lane::HasUploadedMuch() const { return bytes_since_batch_ > kBytesBetweenSweeps; }

absl::StatusOr<Slot> Lane::Upload(const HostTensor& value) {
  KEEN_RETURN_IF_ERROR(session_->NewRequest().status());
  const std::scoped_lock lock(mutex_);
  if (HasUploadedMuch()) KEEN_RETURN_IF_ERROR(SendPending(/*computes=*/false));
  KEEN_ASSIGN_OR_RETURN(const uint64_t id, UploadLocked(value));
  NoteBusy();
  return Slot{id, sent_ + 1};
}

void Lane::SweepMirrors() {
  absl::erase_if(mirrors_, [&](const auto& entry) {
    const bool is_stale = entry.second.version->HasOneReference();
    if (is_stale) Release(entry.second.id);
    return is_stale;
  });
  mirrors_after_sweep_ = mirrors_.size();
  bytes_since_sweep_ = 0;
}

absl::StatusOr<uint64_t> Lane::MirrorOf(const HostTensor& value,
                                        std::vector<uint64_t>& temporaries) {
  const Ref<Buffer> version = value.buffer->object() ? nullptr : PresentVersionOf(*value.buffer);
  const auto known = mirrors_.find(version.get());
  if (known != mirrors_.end() && known->second.type == value.type) return known->second.id;
  KEEN_ASSIGN_OR_RETURN(const uint64_t id, UploadLocked(value));
  if (!version || known != mirrors_.end()) return temporaries.emplace_back(id);
  mirrors_[version.get()] = {version, value.type, id};
  bytes_since_sweep_ += value.type.byte_size();
  return id;
}

bool Lane::NamesOtherDevice(const CallSite& site, const OpCall& call) {
  const std::scoped_lock lock(mutex_);
  return functions_.NamesOtherDevice(*FunctionsAt(site), call, device());
}

absl::Status Lane::SendFunctions(const CallSite& site, const OpCall& call) {
  proto::Batch batch;
  Attachments attachments;
  KEEN_ASSIGN_OR_RETURN(const bool has_changes,
                        functions_.Update(*FunctionsAt(site), call, batch, attachments));
  return has_changes ? Send(batch, attachments) : absl::OkStatus();
}

absl::StatusOr<uint64_t> Lane::Record(const CallSite& site, const OpCall& call,
                                      const Ref<CallType>& type, absl::Span<const Input> inputs,
                                      absl::Span<const uint64_t> outputs, bool is_awaited) {
  std::unique_lock lock(mutex_);
  KEEN_RETURN_IF_ERROR(error_);
  // An op that may block has a batch to itself: it starts unread, and nothing earlier waits for it.
  const bool goes_alone = call.op->may_block || is_awaited;
  if (mirrors_.size() > 2 * mirrors_after_sweep_ || bytes_since_sweep_ > kBytesBetweenSweeps)
    SweepMirrors();
  if (has_pending_ && (goes_alone || writer_.is_full() || HasUploadedMuch()))
    KEEN_RETURN_IF_ERROR(SendPending(/*computes=*/false));
  if (call.op->may_block && call.op->composite_function)
    KEEN_RETURN_IF_ERROR(SendFunctions(site, call));

  std::vector<uint64_t> temporaries;
  absl::Cleanup release = [&] {
    for (const uint64_t id : temporaries) Release(id);
  };
  absl::InlinedVector<uint64_t, 4> ids;
  for (const Input& input : inputs) {
    const auto* local = std::get_if<HostTensor>(&input);
    KEEN_ASSIGN_OR_RETURN(ids.emplace_back(),
                          local ? MirrorOf(*local, temporaries) : std::get<uint64_t>(input));
  }
  const bool may_have_state = call.op->is_stateful || call.op->may_block;
  KEEN_RETURN_IF_ERROR(writer_.Add(type, may_have_state ? site.node : 0, ids, outputs));
  std::move(release).Invoke();
  has_pending_ = true;
  NoteBusy();
  const Slot outcome{is_awaited ? NewId() : 0, sent_ + 1};
  if (!goes_alone) return outcome.batch;
  pending_.set_step_id(site.step_id);
  pending_.set_outcome(outcome.id);
  KEEN_RETURN_IF_ERROR(SendPending(/*computes=*/false));
  lock.unlock();
  if (is_awaited) KEEN_RETURN_IF_ERROR(AwaitOutcome(outcome, site.cancellation));
  return outcome.batch;
}

absl::StatusOr<proto::Request> Lane::NewQuery(proto::Query::Kind kind, Slot slot) {
  KEEN_ASSIGN_OR_RETURN(proto::Request request, session_->NewRequest());
  proto::Query& query = *request.mutable_query();
  query.set_kind(kind);
  query.set_lane(index_);
  query.set_batch(slot.batch);
  query.set_id(slot.id);
  return request;
}

absl::Status Lane::AwaitOutcome(Slot outcome, const Cancellation* cancellation) {
  KEEN_ASSIGN_OR_RETURN(const proto::Request request, NewQuery(proto::Query::OUTCOME, outcome));
  proto::Reply reply;
  KEEN_RETURN_IF_ERROR(session_->peer().Converse([&](Stream& stream) {
    KEEN_RETURN_IF_ERROR(stream.Send(request));
    while (cancellation != nullptr && !stream.Poll(kGlance).value_or(true)) {
      if (cancellation->Check().ok()) continue;
      Ask(proto::Query::CANCEL, outcome).IgnoreError();
      break;
    }
    return stream.Receive(reply);
  }));
  return ToStatus(reply.error());
}

absl::StatusOr<proto::Reply> Lane::Ask(proto::Query::Kind kind, Slot slot, uint64_t alias,
                                       HostTensor* contents) {
  KEEN_ASSIGN_OR_RETURN(proto::Request request, NewQuery(kind, slot));
  request.mutable_query()->set_alias(alias);
  if (contents != nullptr) busy_->StartAll();
  if (slot.batch > sent_) {
    const std::scoped_lock lock(mutex_);
    if (slot.batch > sent_) KEEN_RETURN_IF_ERROR(SendPending(/*computes=*/contents != nullptr));
  }
  proto::Reply reply;
  absl::Status received;
  KEEN_RETURN_IF_ERROR(session_->peer().Converse([&](Stream& stream) -> absl::Status {
    KEEN_RETURN_IF_ERROR(stream.Send(request));
    KEEN_RETURN_IF_ERROR(stream.Receive(reply));
    received = ToStatus(reply.error());
    if (!received.ok() || contents == nullptr) return absl::OkStatus();
    KEEN_ASSIGN_OR_RETURN(absl::StatusOr<HostTensor> value, ReceiveTensor(reply.tensor(), stream));
    if (received = value.status(); received.ok()) *contents = *std::move(value);
    return absl::OkStatus();
  }));
  KEEN_RETURN_IF_ERROR(received);
  return reply;
}

absl::Status Lane::Wait() {
  // A task that has left the cluster has nothing to wait for.
  if (!session_->NewRequest().ok()) return absl::OkStatus();
  busy_->StartAll();
  std::unique_lock lock(mutex_);
  SweepMirrors();
  KEEN_RETURN_IF_ERROR(SendPending(/*computes=*/true));
  lock.unlock();
  return Ask(proto::Query::WAIT, {.batch = sent_}).status();
}

void Lane::Drain() {
  std::unique_lock lock(mutex_);
  if ((has_pending_ && !SendPending(/*computes=*/false).ok()) || !stream_) return;
  lock.unlock();
  if (const auto request = NewQuery(proto::Query::OUTCOME, {.batch = sent_}); request.ok())
    session_->peer().Ask(*request, session_->peer().timeout()).IgnoreError();
}

bool Lane::TryToStart(bool only_if_quiet) {
  if (only_if_quiet && was_used_.exchange(false)) return false;
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock) return false;
  if (only_if_quiet) SweepMirrors();
  is_busy_ = false;
  // An error stays, for whoever uses the lane next.
  SendPending(/*computes=*/true).IgnoreError();
  return true;
}

}  // namespace keen::cluster
