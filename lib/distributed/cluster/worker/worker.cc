#include "lib/distributed/cluster/worker/worker.h"

#include "lib/distributed/cluster/spec/log.h"

namespace keen::cluster {

absl::StatusOr<std::shared_ptr<WorkerSession>> Worker::OpenSession(const ClusterSpec& spec) {
  ContextOptions options = options_;
  if (spec.config().isolate_session_state()) options.variables = nullptr;
  if (const int64_t timeout = spec.config().operation_timeout_in_ms(); timeout > 0)
    options.operation_timeout = Millis(timeout);
  KEEN_ASSIGN_OR_RETURN(Ref<Context> context, Context::Create(ops_, options));
  KEEN_RETURN_IF_ERROR(context->placement().SetCpus(spec.self().spec, options.cpu_count));
  collectives_.Attach(*context);
  return std::make_shared<WorkerSession>(std::move(context));
}

absl::Status Worker::ServeSession(const ClusterSpec& spec, Stream& stream) {
  KEEN_ASSIGN_OR_RETURN(const std::shared_ptr<WorkerSession> session, OpenSession(spec));
  proto::Reply reply;
  reply.set_id(RandomId());
  for (const Device* device : session->context().placement().devices())
    reply.add_devices(device->name);
  std::unique_lock lock(mutex_);
  sessions_[reply.id()] = session;
  lock.unlock();
  Log(roster_, absl::StrCat("client ", absl::Hex(reply.id()), " has come"));

  absl::Status end = stream.Send(reply);
  if (end.ok()) end = stream.Poll(kForever).status();
  lock.lock();
  const bool is_open = sessions_.erase(reply.id()) != 0;
  lock.unlock();
  if (is_open) session->Close();
  Log(roster_, absl::StrCat("client ", absl::Hex(reply.id()), " has gone; its values are freed"));
  return end.ok() ? InvalidArgument("a session's own stream takes no message") : end;
}

absl::StatusOr<std::shared_ptr<WorkerSession>> Worker::FindSession(uint64_t id) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = sessions_.find(id); found != sessions_.end()) return found->second;
  return Error(absl::StatusCode::kUnavailable, roster_.own_task(),
               " does not know this client: it was restarted, or has dropped it");
}

void Worker::CloseSessions() {
  std::unique_lock lock(mutex_);
  const auto sessions = std::exchange(sessions_, {});
  lock.unlock();
  for (const auto& [id, session] : sessions) session->Close();
}

}  // namespace keen::cluster
