#include "lib/distributed/cluster/worker/worker_session.h"

#include "lib/graph/functions/body.h"
#include "lib/runtime/trace/trace.h"

namespace keen::cluster {
namespace {

absl::Status Closed(const Device& device) {
  return Error(absl::StatusCode::kUnavailable, device.spec.TaskName(), " has dropped this client");
}

absl::Status Describe(const Handle& value, bool with_contents, proto::WireTensor& wire,
                      Attachments& attachments) {
  KEEN_ASSIGN_OR_RETURN(const Tensor* tensor, value.Await());
  if (!with_contents) {
    WriteType(tensor->type, wire);
    return absl::OkStatus();
  }
  if (Trace* trace = tensor->cell->pending_in())
    KEEN_RETURN_IF_ERROR(trace->FlushFor(*tensor->cell));
  KEEN_ASSIGN_OR_RETURN(const HostTensor contents, tensor->Evaluate());
  return attachments.Add(contents, wire);
}

}  // namespace

WorkerSession::WorkerSession(Ref<Context> context) : context_(std::move(context)) {
  for (const Device* device : context_->placement().devices()) lanes_.push_back({device});
}

void WorkerSession::Close() {
  std::unique_lock lock(mutex_);
  is_closed_ = true;
  auto values = std::exchange(values_, {});
  std::vector<Ref<Cancellation>> running;
  for (Lane& lane : lanes_) {
    lane.end = Closed(*lane.device);
    if (lane.cancellation) running.push_back(lane.cancellation);
  }
  has_progressed_.notify_all();
  lock.unlock();
  values.clear();
  for (const Ref<Cancellation>& cancellation : running) cancellation->Cancel();
  context_->Close();
}

absl::Status WorkerSession::CheckLane(uint32_t lane) const {
  if (lane < lanes_.size()) return absl::OkStatus();
  return InvalidArgument("there is no lane ", lane, "; the task has ", lanes_.size(), " devices");
}

absl::StatusOr<const Device*> WorkerSession::OpenLane(uint32_t lane) {
  KEEN_RETURN_IF_ERROR(CheckLane(lane));
  const std::scoped_lock lock(mutex_);
  if (std::exchange(lanes_[lane].is_open, true))
    return InvalidArgument("lane ", lane, " is open already");
  return lanes_[lane].device;
}

void WorkerSession::EndLane(uint32_t lane, const absl::Status& error) {
  const std::scoped_lock lock(mutex_);
  lanes_[lane].end.Update(WithContext(lanes_[lane].device->name, error));
  has_progressed_.notify_all();
}

void WorkerSession::Put(uint64_t id, Ref<Handle> value) {
  const std::scoped_lock lock(mutex_);
  if (!is_closed_) values_.insert_or_assign(id, std::move(value));
}

Ref<Handle> WorkerSession::Find(uint64_t id) const {
  const auto found = values_.find(id);
  return found != values_.end() ? found->second
                                : Poisoned(InvalidArgument("the task has no value ", id));
}

Handles WorkerSession::Start(uint32_t lane, const proto::Batch& batch,
                             Ref<Cancellation> cancellation) {
  Handles arguments;
  arguments.reserve(batch.arguments_size());
  const std::scoped_lock lock(mutex_);
  for (const uint64_t id : batch.arguments()) arguments.push_back(Find(id));
  for (const uint64_t id : batch.released()) values_.erase(id);
  Lane& state = lanes_[lane];
  // Nothing is registered with it yet, so this calls nothing back.
  if (is_closed_ || state.cancelled.erase(batch.number()) != 0) cancellation->Cancel();
  state.running = batch.number();
  state.cancellation = std::move(cancellation);
  return arguments;
}

void WorkerSession::Finish(uint32_t lane, const proto::Batch& batch, const absl::Status& outcome) {
  const std::scoped_lock lock(mutex_);
  Lane& state = lanes_[lane];
  if (batch.outcome() == 0) {
    state.first_error.Update(outcome);
  } else if (!outcome.ok()) {
    values_.insert_or_assign(batch.outcome(), Poisoned(outcome));
  }
  state.cancellation = nullptr;
  state.finished = std::max(state.finished, batch.number());
  has_progressed_.notify_all();
}

void WorkerSession::Cancel(const proto::Query& query) {
  std::unique_lock lock(mutex_);
  Lane& lane = lanes_[query.lane()];
  const Ref<Cancellation> running = lane.running == query.batch() ? lane.cancellation : nullptr;
  if (!running && query.batch() > lane.finished) lane.cancelled.insert(query.batch());
  lock.unlock();
  if (running) running->Cancel();
}

// Null if the query has no value for an answer.
absl::StatusOr<Ref<Handle>> WorkerSession::Await(const proto::Query& query) {
  std::unique_lock lock(mutex_);
  Lane& lane = lanes_[query.lane()];
  has_progressed_.wait(lock, [&] { return lane.finished >= query.batch() || !lane.end.ok(); });
  if (is_closed_ || lane.finished < query.batch()) return lane.end;
  if (query.kind() == proto::Query::WAIT) {
    KEEN_RETURN_IF_ERROR(std::exchange(lane.first_error, {}));
    return Ref<Handle>();
  }
  if (query.kind() != proto::Query::OUTCOME) return Find(query.id());
  if (const auto outcome = values_.extract(query.id()))
    KEEN_RETURN_IF_ERROR(outcome.mapped()->status());
  return Ref<Handle>();
}

absl::Status WorkerSession::Answer(const proto::Query& query, proto::Reply& reply,
                                   Attachments& attachments) {
  KEEN_RETURN_IF_ERROR(CheckLane(query.lane()));
  if (!proto::Query::Kind_IsValid(query.kind()))
    return InvalidArgument("there is no query ", query.kind());
  if (query.kind() == proto::Query::CANCEL) {
    Cancel(query);
    return absl::OkStatus();
  }
  KEEN_ASSIGN_OR_RETURN(const Ref<Handle> value, Await(query));
  if (!value) return absl::OkStatus();
  KEEN_RETURN_IF_ERROR(value->status());
  if (query.kind() != proto::Query::ALIAS)
    return Describe(*value, query.kind() == proto::Query::CONTENTS, *reply.mutable_tensor(),
                    attachments);
  Put(query.alias(), value);
  return absl::OkStatus();
}

}  // namespace keen::cluster
