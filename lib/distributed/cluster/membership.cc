#include "lib/distributed/cluster/membership.h"

#include <algorithm>

#include "absl/cleanup/cleanup.h"
#include "lib/distributed/collectives/collective_ops.h"

namespace keen::cluster {
namespace {

constexpr int kMaxRetries = 1000;

absl::Status Replaced() {
  return InvalidArgument("the value was in a cluster that the context has left");
}

// Tells the leader and the others of each other, so that they can tell a dead task from a late one.
void Greet(Roster& roster) {
  const Clock::time_point deadline = Clock::now() + 4 * kPingTimeout;
  const std::shared_ptr<const ClusterSpec> spec = roster.spec();
  const bool leads = spec->collective_leader == roster.own_task();
  for (const Task& task : spec->tasks) {
    if ((!leads && task.name != spec->collective_leader) || Clock::now() > deadline) continue;
    if (const auto peer = roster.Find(task.name); peer.ok())
      (*peer)->Ping(roster.own_task(), kPingTimeout).IgnoreError();
  }
}

}  // namespace

absl::Status Membership::Place::Ping(absl::string_view task, int64_t timeout_ms) const {
  KEEN_ASSIGN_OR_RETURN(const std::shared_ptr<Peer> peer, server->roster().Find(task));
  const Millis timeout = timeout_ms > 0 ? TimeoutOrDefault(timeout_ms) : peer->timeout();
  if (const auto session = client ? client->FindSession(peer->task()) : nullptr)
    return session->Ping(timeout);
  return peer->Ping(server->roster().own_task(), timeout).status();
}

std::shared_ptr<const Membership::Place> Membership::place() const {
  const std::scoped_lock lock(mutex_);
  return place_;
}

absl::StatusOr<std::shared_ptr<Server>> Membership::ServerFor(Context& context,
                                                              const ClusterSpec& spec,
                                                              Server::Role role) {
  if (const std::shared_ptr<const Place> old = place()) {
    const std::shared_ptr<const ClusterSpec> before = old->server->roster().spec();
    if (before->self().address.port == spec.self().address.port) {
      if (before->self().address == spec.self().address &&
          before->self().name == spec.self().name && old->server->role() == role)
        return old->server;
      Leave(Replaced());  // to free the port
    }
  }
  KEEN_ASSIGN_OR_RETURN(std::shared_ptr<Server> server,
                        Server::Create(spec, role, context.ops(),
                                       {.cpu_count = context.placement().cpu_count(),
                                        .gpus = context.placement().gpu_policy(),
                                        .max_threads = context.max_threads(),
                                        .operation_timeout = context.operation_timeout(),
                                        .variables = context.variables()}));
  KEEN_RETURN_IF_ERROR(server->Start());
  return server;
}

absl::Status Membership::Join(Context& context, const ClusterSpec& spec,
                              const JoinOptions& options) {
  const std::scoped_lock change(change_mutex_);
  if (is_closed_) return absl::FailedPreconditionError("the context was deleted");
  context_ = &context;
  const bool has_client = options.mode != Mode::kCollectives;
  const auto next = std::make_shared<Place>(RandomId());
  KEEN_ASSIGN_OR_RETURN(
      next->server,
      ServerFor(context, spec, has_client ? Server::Role::kClient : Server::Role::kCollectives));
  // After any failure, or its listener would call a server that has been freed.
  absl::Cleanup stop = [&] {
    const std::shared_ptr<const Place> now = place();
    if (!now || now->server != next->server) next->server->Stop();
  };
  if (has_client) next->client = std::make_shared<Client>();
  if (options.mode == Mode::kRemoteOps) {
    const Millis each =
        options.timeout_ms > 0 ? TimeoutOrDefault(options.timeout_ms) : spec.start_timeout();
    const Millis all =
        TimeoutOrDefault(each.count() * (1 + std::clamp(options.retries, 0, kMaxRetries)));
    KEEN_RETURN_IF_ERROR(next->client->Connect(next->server->WithOwnPort(spec), Clock::now() + all,
                                               options.closes_other_clients));
  }
  // Queued ops were placed on the old devices.
  context.executor_for_thread()->Drain();
  Leave(Replaced(), next->server.get());
  next->server->UpdateCluster(spec, /*all_have_started=*/options.mode == Mode::kRemoteOps);
  next->collectives = next->server->collectives().Attach(context);
  next->barriers = next->server->collectives().NewGroups();
  KEEN_RETURN_IF_ERROR(
      context.placement().SetCpus(spec.self().spec, context.placement().cpu_count()));
  context.set_remote_tasks(next->client);
  if (has_client) context.placement().SetRemoteDevices(next->client->devices());
  if (!has_client) Greet(next->server->roster());
  std::move(stop).Cancel();
  const std::scoped_lock lock(mutex_);
  place_ = next;
  return absl::OkStatus();
}

absl::Status Membership::Update(Context& context, const ClusterSpec& spec, Millis timeout) {
  const std::scoped_lock change(change_mutex_);
  const std::shared_ptr<const Place> now = place();
  if (!now)
    return absl::FailedPreconditionError("the context is in no cluster; set a ServerDef first");
  const std::shared_ptr<const ClusterSpec> before = now->server->roster().spec();
  const ClusterSpec after = now->server->WithOwnPort(spec);
  if (after.self().name != before->self().name || after.self().address != before->self().address) {
    return InvalidArgument("an update cannot move this task, ", before->self().name, " at ",
                           before->self().address.ToString(), "; set the ServerDef instead");
  }
  if (now->client) {
    KEEN_RETURN_IF_ERROR(
        now->client->Connect(after, Clock::now() + timeout, /*closes_others=*/false));
    context.placement().SetRemoteDevices(now->client->devices());
  }
  now->server->UpdateCluster(after, /*all_have_started=*/now->client != nullptr);
  if (!now->client) Greet(now->server->roster());
  return absl::OkStatus();
}

void Membership::Leave(const absl::Status& reason, const Server* kept) {
  std::unique_lock lock(mutex_);
  const std::shared_ptr<const Place> old = std::exchange(place_, nullptr);
  lock.unlock();
  if (!old) return;
  SetTransport(*context_, nullptr);
  old->barriers->Abort(reason);
  context_->placement().SetRemoteDevices({});
  context_->set_remote_tasks(nullptr);
  if (old->client) {
    old->client->AbortCollectives(reason);
    old->client->Close(reason);
  }
  if (old->server.get() != kept) old->server->Stop();
}

void Membership::OnClose() {
  const std::shared_ptr<const Place> now = place();
  if (now && now->client)
    now->client->AbortCollectives(absl::CancelledError("the context was deleted"));
}

void Membership::OnClosed() {
  const std::scoped_lock change(change_mutex_);
  is_closed_ = true;
  Leave(absl::FailedPreconditionError("the value's context was deleted"));
}

}  // namespace keen::cluster
