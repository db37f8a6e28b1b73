#include "lib/distributed/cluster/leader/watchdog.h"

#include "lib/support/status.h"

namespace keen::cluster {

absl::Status Watchdog::Check(const std::string& task) {
  const absl::StatusOr<std::shared_ptr<Peer>> peer = roster_.Find(task);
  if (!peer.ok()) return Error(absl::StatusCode::kUnavailable, task, " has left the cluster");
  Record& record = records_[task];
  const absl::StatusOr<uint64_t> server = (*peer)->Ping(roster_.own_task(), kPingTimeout);
  if (server.ok()) {
    record.last_answer = Clock::now();
    const uint64_t before = std::exchange(record.server, *server);
    if (before == 0 || before == *server) return absl::OkStatus();
    return Error(absl::StatusCode::kUnavailable, task, " was restarted");
  }
  const bool may_come = absl::IsDeadlineExceeded(server.status()) ||
                        (absl::IsUnavailable(server.status()) && !(*peer)->has_started());
  if (!may_come) return server.status();
  const Millis timeout =
      (*peer)->has_started() ? (*peer)->timeout() : roster_.spec()->start_timeout();
  if (Clock::now() - record.last_answer < timeout) return absl::OkStatus();
  return Error(absl::StatusCode::kDeadlineExceeded, "after ", timeout.count(), " ms, gave up on ",
               server.status().message());
}

}  // namespace keen::cluster
