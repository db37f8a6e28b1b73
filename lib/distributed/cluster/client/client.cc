#include "lib/distributed/cluster/client/client.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "lib/distributed/cluster/client/lane_value.h"
#include "lib/runtime/context/context.h"
#include "lib/runtime/eager/dispatch.h"
#include "lib/runtime/eager/replica.h"
#include "lib/runtime/trace/thread_state.h"

namespace keen::cluster {
namespace {

// Whether the call has to know how the op ends.
bool IsAwaited(const CallSite& site, const OpDef& op, const Executor& executor) {
  if (!executor.streams()) return true;
  // Only a caller that waits can pass a cancellation on.
  if (op.may_block) return site.cancellation != nullptr;
  // Nothing in a function may follow a failed check.
  return site.depth > 0 && op.name == "Assert";
}

absl::StatusOr<Lane::Input> InputFor(const std::shared_ptr<Lane>& lane, const Handle& handle) {
  KEEN_ASSIGN_OR_RETURN(const Handle* component, PackedValue::ComponentOn(lane->device(), handle));
  KEEN_ASSIGN_OR_RETURN(LaneValue* const remote, LaneValue::Of(*component));
  if (remote != nullptr) return remote->IdOn(lane);
  return component->Evaluate();
}

}  // namespace

std::shared_ptr<const Client::Tasks> Client::tasks() const {
  const std::scoped_lock lock(mutex_);
  return tasks_;
}

absl::Status Client::Connect(const ClusterSpec& spec, Clock::time_point deadline,
                             bool closes_others) {
  const std::shared_ptr<const Tasks> before = tasks();
  const auto after = std::make_shared<Tasks>();
  std::vector<const Task*> kept;
  for (const Task& task : spec.tasks) {
    if (&task == &spec.self()) continue;
    std::shared_ptr<RemoteSession> session = FindSession(task.name);
    if (session && session->peer().address() == task.address) {
      // A task that is only slow must not lose its values.
      const auto left = std::chrono::ceil<Millis>(deadline - Clock::now());
      const absl::Status answer = session->Ping(std::max(left, kGlance));
      if (absl::IsDeadlineExceeded(answer)) return answer;
      if (answer.ok()) kept.push_back(&task);
    }
    const bool is_kept = !kept.empty() && kept.back() == &task;
    if (!is_kept) {
      KEEN_ASSIGN_OR_RETURN(session, RemoteSession::Open(spec, task, deadline, closes_others));
    }
    for (uint32_t index = 0; index < session->devices().size(); ++index) {
      const Device* device = session->devices()[index];
      after->lanes[device] =
          is_kept ? before->lanes.at(device) : std::make_shared<Lane>(session, index, busy_);
    }
    after->sessions[task.name] = std::move(session);
  }
  for (const Task* task : kept)
    KEEN_RETURN_IF_ERROR(after->sessions[task->name]->Update(spec, *task));
  for (const auto& [name, session] : before->sessions) {
    const auto now = after->sessions.find(name);
    if (now != after->sessions.end() && now->second == session) continue;
    session->End(InvalidArgument("the value was on ", name, ", which has been ",
                                 now == after->sessions.end() ? "removed" : "replaced"));
  }
  const std::scoped_lock lock(mutex_);
  tasks_ = after;
  return absl::OkStatus();
}

void Client::Close(const absl::Status& reason) {
  std::unique_lock lock(mutex_);
  const std::shared_ptr<const Tasks> last = std::exchange(tasks_, std::make_shared<Tasks>());
  lock.unlock();
  for (const auto& [device, lane] : last->lanes) lane->Drain();
  for (const auto& [name, session] : last->sessions) session->End(reason);
}

std::vector<const Device*> Client::devices() const {
  const std::shared_ptr<const Tasks> now = tasks();
  std::vector<const Device*> devices;
  for (const auto& [name, session] : now->sessions)
    devices.insert(devices.end(), session->devices().begin(), session->devices().end());
  return devices;
}

std::shared_ptr<RemoteSession> Client::FindSession(const std::string& task) const {
  const std::scoped_lock lock(mutex_);
  const auto found = tasks_->sessions.find(task);
  return found != tasks_->sessions.end() ? found->second : nullptr;
}

absl::StatusOr<std::shared_ptr<Lane>> Client::LaneOf(const Device& device) const {
  const std::scoped_lock lock(mutex_);
  if (const auto found = tasks_->lanes.find(&device); found != tasks_->lanes.end())
    return found->second;
  return InvalidArgument(device.name, " is not in the cluster");
}

bool Client::TakesWhole(const Device& device, const CallSite& site, const OpCall& call) {
  const auto is_tied_elsewhere = [&](const Ref<Handle>& input) {
    return input->As<PackedValue>() != nullptr ||
           (IsObjectType(input->dtype()) && &input->device() != &device);
  };
  const absl::StatusOr<std::shared_ptr<Lane>> lane = LaneOf(device);
  return !lane.ok() || (std::ranges::none_of(call.inputs, is_tied_elsewhere) &&
                        !(call.op->may_block && (*lane)->NamesOtherDevice(site, call)));
}

absl::Status Client::Issue(const Device& device, const CallSite& site, const OpCall& call,
                           const Ref<CallType>& type, Handles& outputs) {
  KEEN_ASSIGN_OR_RETURN(const std::shared_ptr<Lane> lane, LaneOf(device));
  if (site.replica != nullptr && site.replica->twin != 0 &&
      call.op->name.starts_with("Collective")) {
    return Error(absl::StatusCode::kUnimplemented, device.name,
                 " runs one op at a time, so it cannot be two members of a group");
  }
  absl::InlinedVector<Lane::Input, 4> inputs;
  for (const Ref<Handle>& input : call.inputs) {
    KEEN_ASSIGN_OR_RETURN(inputs.emplace_back(), InputFor(lane, *input));
  }
  const Ref<Executor> executor = site.executor != nullptr ? Ref<Executor>::Share(site.executor)
                                                          : site.context->executor_for_thread();
  executor->WatchRemote(lane);
  const std::vector<DType>& dtypes = type->signature.output_dtypes;
  absl::InlinedVector<uint64_t, 2> ids(dtypes.size());
  for (uint64_t& id : ids) id = lane->NewId();
  const absl::StatusOr<uint64_t> batch =
      lane->Record(site, call, type, inputs, ids, IsAwaited(site, *call.op, *executor));
  // After a failure too, so that the worker drops what it has made of them.
  for (size_t i = 0; i < ids.size(); ++i) {
    outputs.push_back(LaneValue::NewHandle(
        dtypes[i], std::make_shared<LaneValue>(lane, Slot{ids[i], batch.value_or(0)})));
  }
  if (!batch.ok()) outputs.clear();
  return batch.status();
}

absl::Status Client::Execute(const Device& device, const CallSite& site, const OpCall& call,
                             Handles& outputs) {
  KEEN_ASSIGN_OR_RETURN(const Ref<CallType> type, ThreadState::Current().recipes.FindSignature(
                                                      *call.op, call.attrs, DTypesOf(call.inputs)));
  KEEN_RETURN_IF_ERROR(CheckOutputCapacity(type->signature, call.max_outputs));
  absl::Status status = Issue(device, site, call, type, outputs);
  // The worker's own errors name the op already.
  if (status.ok() || absl::StartsWith(status.message(), call.op->name)) return status;
  return WithContext(call.op->name, status);
}

absl::StatusOr<Ref<Handle>> Client::CopyTo(const Device& device, const Handle& value) {
  KEEN_ASSIGN_OR_RETURN(const std::shared_ptr<Lane> lane, LaneOf(device));
  KEEN_ASSIGN_OR_RETURN(std::shared_ptr<LaneValue> copy, LaneValue::CopyTo(lane, value));
  return LaneValue::NewHandle(value.dtype(), std::move(copy));
}

absl::Status Client::Wait() {
  const std::shared_ptr<const Tasks> now = tasks();
  absl::Status status;
  for (const auto& [name, session] : now->sessions) {
    for (const Device* device : session->devices()) status.Update(now->lanes.at(device)->Wait());
  }
  return status;
}

void Client::AbortCollectives(const absl::Status& error) {
  const std::shared_ptr<const Tasks> now = tasks();
  for (const auto& [name, session] : now->sessions) session->AbortCollectives(error).IgnoreError();
}

}  // namespace keen::cluster
