#include "lib/distributed/cluster/client/remote_session.h"

#include <algorithm>

#include "lib/runtime/context/placement.h"
#include "lib/support/status.h"

namespace keen::cluster {
namespace {

constexpr Millis kShortestWait{1000};

// The cluster as that task is to see it.
std::string ServerDefFor(const ClusterSpec& spec, const Task& task) {
  proto::ServerDef def = spec.definition;
  def.set_job_name(task.spec.job);
  def.set_task_index(task.spec.task.value_or(0));
  def.clear_port();
  return def.SerializeAsString();
}

}  // namespace

absl::StatusOr<std::shared_ptr<RemoteSession>> RemoteSession::Open(const ClusterSpec& spec,
                                                                   const Task& task,
                                                                   Clock::time_point deadline,
                                                                   bool closes_others) {
  auto session = std::make_shared<RemoteSession>(task, spec.silence_timeout());
  KEEN_RETURN_IF_ERROR(session->peer_.AwaitStart(spec.self().name, deadline, absl::OkStatus));
  proto::Request request;
  request.mutable_open_session()->set_server_def(ServerDefFor(spec, task));
  request.mutable_open_session()->set_closes_others(closes_others);
  const Millis left = std::max(std::chrono::ceil<Millis>(deadline - Clock::now()), kShortestWait);
  proto::Reply reply;
  KEEN_ASSIGN_OR_RETURN(session->stream_, session->peer_.Open());
  KEEN_RETURN_IF_ERROR(session->stream_->Send(request, left));
  KEEN_RETURN_IF_ERROR(session->stream_->Receive(reply, left));
  KEEN_RETURN_IF_ERROR(ToStatus(reply.error()));
  session->id_ = reply.id();
  for (const std::string& name : reply.devices()) {
    KEEN_ASSIGN_OR_RETURN(const DeviceSpec device, DeviceSpec::Parse(name));
    if (!device.is_complete() || !task.spec.Matches(device) ||
        session->devices_.size() == 2 * size_t{Placement::kMaxCpuDevices})
      return Error(absl::StatusCode::kInternal, task.name, " says that it has ", name);
    session->devices_.push_back(&Device::Remote(device));
  }
  return session;
}

absl::StatusOr<proto::Request> RemoteSession::NewRequest() {
  const std::scoped_lock lock(mutex_);
  KEEN_RETURN_IF_ERROR(end_);
  proto::Request request;
  request.set_session(id_);
  return request;
}

absl::Status RemoteSession::Ping(Millis timeout) {
  KEEN_ASSIGN_OR_RETURN(proto::Request request, NewRequest());
  request.set_ping("");
  return peer_.Ask(request, timeout).status();
}

absl::Status RemoteSession::Update(const ClusterSpec& spec, const Task& task) {
  KEEN_ASSIGN_OR_RETURN(proto::Request request, NewRequest());
  request.set_update_session(ServerDefFor(spec, task));
  return peer_.Ask(request, peer_.timeout()).status();
}

absl::Status RemoteSession::AbortCollectives(const absl::Status& error) {
  KEEN_ASSIGN_OR_RETURN(proto::Request request, NewRequest());
  *request.mutable_abort() = ToOutcome(error);
  return peer_.Ask(request, 2 * kShortestWait).status();
}

void RemoteSession::End(const absl::Status& reason) {
  const std::scoped_lock lock(mutex_);
  end_.Update(reason);
  stream_ = nullptr;
}

}  // namespace keen::cluster
