#include "lib/distributed/cluster/server.h"

#include "lib/distributed/cluster/net/plugin_loader.h"
#include "lib/distributed/cluster/spec/log.h"
#include "lib/distributed/cluster/worker/worker_lane.h"
#include "lib/distributed/collectives/collective_ops.h"
#include "lib/formats/serialization/wire.h"
#include "lib/support/background_thread.h"
#include "lib/support/options.h"

namespace keen::cluster {
namespace {

// Each has a thread.
constexpr int kMaxStreams = 16'384;
// A client that is only paused, in a debugger say, should find its values again.
constexpr int kPatienceWithClients = 20;

// Port 0 asks for any, and the other tasks have to be told which.
ClusterSpec WithPort(const ClusterSpec& spec, int port) {
  if (spec.self().address.port != 0) return spec;
  proto::ServerDef def = spec.definition;
  for (proto::JobDef& job : *def.mutable_cluster()->mutable_job()) {
    for (proto::JobDef::Task& task : *job.mutable_tasks()) {
      if (job.name() == def.job_name() && task.key() == def.task_index())
        task.set_value(Address{spec.self().address.host, port}.ToString());
    }
  }
  return ClusterSpec::From(std::move(def)).value_or(spec);
}

absl::Status SendError(Stream& stream, const absl::Status& error) {
  proto::Reply reply;
  *reply.mutable_error() = ToOutcome(error);
  return stream.Send(reply, TimeoutOrDefault());
}

}  // namespace

absl::StatusOr<std::shared_ptr<Server>> Server::Create(const ClusterSpec& spec, Role role,
                                                       const OpRegistry& ops,
                                                       ContextOptions options) {
  KEEN_RETURN_IF_ERROR(CheckEnvironmentOptions());
  Address address = spec.self().address;
  if (spec.definition.port() != 0) address.port = spec.definition.port();
  KEEN_ASSIGN_OR_RETURN(const Endpoint endpoint, Endpoint::Resolve(address, Endpoint::kListen));
  KEEN_ASSIGN_OR_RETURN(const KEEN_ClusterPlugin* plugin, Plugin());
  const KEEN_Endpoint view = endpoint.View(kPatienceWithClients * spec.silence_timeout());
  PluginStatus status;
  int port = 0;
  KEEN_Listener* listener = plugin->listen(&view, &port, &status);
  KEEN_RETURN_IF_ERROR(WithContext("cannot listen on " + address.ToString(), status.ToStatus()));

  options.allows_files = CurrentOptions().worker_files;
  if (!options.variables) options.variables = std::make_shared<NamedVariables>();
  auto roster = std::make_shared<Roster>(WithPort(spec, port));
  return std::make_shared<Server>(*plugin, listener, std::move(roster), role, ops,
                                  std::move(options));
}

Server::Server(const KEEN_ClusterPlugin& plugin, KEEN_Listener* listener,
               std::shared_ptr<Roster> roster, Role role, const OpRegistry& ops,
               ContextOptions options)
    : plugin_(plugin),
      roster_(std::move(roster)),
      role_(role),
      collectives_(roster_),
      leader_(roster_),
      worker_(*roster_, collectives_, ops, std::move(options)),
      listener_(listener) {}

absl::Status Server::Start() {
  const std::scoped_lock lock(state_mutex_);
  if (state_ == State::kStopped)
    return absl::FailedPreconditionError("the server has been stopped");
  if (std::exchange(state_, State::kServing) == State::kNew) plugin_.serve(listener_, Accept, this);
  return absl::OkStatus();
}

void Server::Stop() {
  const std::scoped_lock lock(state_mutex_);
  if (std::exchange(state_, State::kStopped) == State::kStopped) return;
  const absl::Status reason =
      Error(absl::StatusCode::kUnavailable, roster_->own_task(), " has stopped");
  collectives_.inbox().Close(reason);
  plugin_.close_listener(std::exchange(listener_, nullptr));
  leader_.meetings().Abort(reason);
  worker_.CloseSessions();
  has_stopped_.notify_all();
}

void Server::Join() {
  std::unique_lock lock(state_mutex_);
  has_stopped_.wait(lock, [&] { return state_ != State::kServing; });
}

ClusterSpec Server::WithOwnPort(const ClusterSpec& spec) const {
  return WithPort(spec, roster_->spec()->self().address.port);
}

void Server::UpdateCluster(const ClusterSpec& spec, bool all_have_started) {
  roster_->Update(WithOwnPort(spec), all_have_started);
  leader_.meetings().ForgetGroups();
}

int Server::Accept(void* server, KEEN_Stream* stream) {
  Server& self = *static_cast<Server*>(server);
  const auto serve = [owner = self.shared_from_this(), stream] {
    CatchExceptions([&] {
      Stream own(owner->plugin_, stream, "the client");
      absl::Status end = owner->Serve(own);
      if (absl::IsUnavailable(end)) return end;
      Log(*owner->roster_, absl::StrCat("refused: ", end.message()));
      return SendError(own, end);
    }).IgnoreError();
    --owner->stream_count_;
  };
  if (++self.stream_count_ <= kMaxStreams &&
      CatchExceptions([&] { return StartBackgroundThread("keen-task", serve); }).ok())
    return 1;
  --self.stream_count_;
  return 0;
}

absl::Status Server::Serve(Stream& stream) {
  while (true) {
    proto::Request request;
    KEEN_RETURN_IF_ERROR(stream.Receive(request));
    if (request.has_open_session()) return ServeSession(request.open_session(), stream);
    if (request.has_open_lane()) {
      KEEN_ASSIGN_OR_RETURN(const auto session, worker_.FindSession(request.session()));
      return ServeLane(*session, request.open_lane(), stream);
    }
    if (request.has_arrival()) {
      KEEN_RETURN_IF_ERROR(leader_.meetings().Attend(request.arrival(), stream));
    } else if (request.has_link()) {
      KEEN_RETURN_IF_ERROR(
          collectives_.inbox().Lend(request.link(), stream, roster_->spec()->silence_timeout()));
    } else if (!request.has_withdraw()) {  // One that comes here has crossed its verdict.
      proto::Reply reply;
      Attachments attachments;
      const absl::Status status =
          CatchExceptions([&] { return Answer(request, stream, reply, attachments); });
      KEEN_RETURN_IF_ERROR(status.ok() ? attachments.SendAfter(reply, stream)
                                       : SendError(stream, status));
    }
  }
}

absl::Status Server::Answer(const proto::Request& request, Stream& stream, proto::Reply& reply,
                            Attachments& attachments) {
  std::shared_ptr<WorkerSession> session;
  if (request.session() != 0 || request.has_query() || request.has_update_session()) {
    KEEN_ASSIGN_OR_RETURN(session, worker_.FindSession(request.session()));
  }
  switch (request.kind_case()) {
    case proto::Request::kPing:
      if (const auto sender = roster_->Find(request.ping()); sender.ok()) (*sender)->NoteStarted();
      reply.set_id(id_);
      return absl::OkStatus();
    case proto::Request::kQuery:
      return session->Answer(request.query(), reply, attachments);
    case proto::Request::kUpdateSession:
      return FollowClient(request.update_session()).status();
    case proto::Request::kAbort: {
      const absl::Status error = ToStatus(request.abort());
      if (error.ok()) return InvalidArgument("an abort has no error");
      if (session) {
        AbortCollectives(session->context(), error);
      } else {
        leader_.meetings().Abort(error);
        collectives_.Abort(error);
      }
      return absl::OkStatus();
    }
    case proto::Request::kBlame:
    case proto::Request::kKey:
    case proto::Request::kReport:
      return leader_.Answer(request, stream, reply);
    default:
      return InvalidArgument("a request is of no kind that this task knows");
  }
}

absl::StatusOr<ClusterSpec> Server::FollowClient(const std::string& server_def) {
  KEEN_ASSIGN_OR_RETURN(auto definition, Parse<proto::ServerDef>(server_def));
  KEEN_ASSIGN_OR_RETURN(ClusterSpec spec, ClusterSpec::From(std::move(definition)));
  if (spec.self().name != roster_->own_task()) {
    return InvalidArgument("the cluster has ", spec.self().name, " at ",
                           spec.self().address.ToString(), ", but that is ", roster_->own_task());
  }
  if (role_ == Role::kWorker) UpdateCluster(spec, /*all_have_started=*/true);
  return spec;
}

absl::Status Server::ServeSession(const proto::Request::OpenSession& request, Stream& stream) {
  if (role_ == Role::kCollectives) {
    return Error(absl::StatusCode::kFailedPrecondition, roster_->own_task(),
                 " has joined for collectives only, and runs no client's ops");
  }
  KEEN_ASSIGN_OR_RETURN(const ClusterSpec spec, FollowClient(request.server_def()));
  if (request.closes_others()) worker_.CloseSessions();
  return worker_.ServeSession(spec, stream);
}

}  // namespace keen::cluster
