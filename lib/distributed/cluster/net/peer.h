// The way to one other task.
#ifndef KEEN_LIB_DISTRIBUTED_CLUSTER_NET_PEER_H_
#define KEEN_LIB_DISTRIBUTED_CLUSTER_NET_PEER_H_

#include <memory>
#include <mutex>
#include <vector>

#include "absl/functional/function_ref.h"
#include "lib/distributed/cluster/net/stream.h"

namespace keen::cluster {

// Connects on first use, and again after a failure. Errors of the connection name the task. Any
// thread may use it.
class Peer {
 public:
  // Sends a request and reads all that answers it. It returns the errors of the stream only.
  using Talk = absl::FunctionRef<absl::Status(Stream&)>;

  // A connection fails once the task has been silent for `timeout`.
  Peer(std::string task, Address address, Millis timeout)
      : task_(std::move(task)), address_(std::move(address)), timeout_(timeout) {}

  const std::string& task() const { return task_; }
  const Address& address() const { return address_; }
  Millis timeout() const { return timeout_; }

  // A stream of the caller's own.
  absl::StatusOr<std::unique_ptr<Stream>> Open();
  // Lends a stream, and keeps it for the next call unless that one has failed.
  absl::Status Converse(Talk talk);
  // The two steps of that. `outcome` is what the talk would have returned.
  absl::StatusOr<std::unique_ptr<Stream>> Borrow();
  void Return(std::unique_ptr<Stream> stream, const absl::Status& outcome);
  // The reply, or the error that it carries.
  absl::StatusOr<proto::Reply> Ask(const proto::Request& request, Millis timeout = kForever);

  // The id of the server that answers. `sender` is the caller's task.
  absl::StatusOr<uint64_t> Ping(const std::string& sender, Millis timeout);
  // Pings until the task answers or the deadline has passed. `check` may end the wait sooner.
  absl::Status AwaitStart(const std::string& sender, Clock::time_point deadline,
                          absl::FunctionRef<absl::Status()> check);

  // Whether it has ever answered, or is otherwise known to have run.
  bool has_started() const { return has_started_; }
  void NoteStarted() { has_started_ = true; }

 private:
  // Drops the connection.
  void StartOver();

  const std::string task_;
  const Address address_;
  const Millis timeout_;
  std::atomic<bool> has_started_ = false;

  std::mutex mutex_;
  const KEEN_ClusterPlugin* plugin_ = nullptr;
  std::shared_ptr<KEEN_Channel> channel_;
  std::vector<std::unique_ptr<Stream>> idle_;
};

}  // namespace keen::cluster

#endif  // KEEN_LIB_DISTRIBUTED_CLUSTER_NET_PEER_H_
