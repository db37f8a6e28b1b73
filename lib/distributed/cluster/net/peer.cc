#include "lib/distributed/cluster/net/peer.h"

#include <algorithm>
#include <thread>

#include "lib/distributed/cluster/net/plugin_loader.h"
#include "lib/support/status.h"

namespace keen::cluster {
namespace {

// Each has a thread on the other task.
constexpr size_t kMaxIdleStreams = 4;

}  // namespace

absl::StatusOr<std::unique_ptr<Stream>> Peer::Open() {
  std::string name = absl::StrCat(task_, " at ", address_.ToString());
  PluginStatus status;
  const std::scoped_lock lock(mutex_);
  if (!channel_) {
    KEEN_ASSIGN_OR_RETURN(plugin_, Plugin());
    const absl::StatusOr<Endpoint> endpoint = Endpoint::Resolve(address_, Endpoint::kConnect);
    KEEN_RETURN_IF_ERROR(WithContext(task_, endpoint.status()));
    const KEEN_Endpoint view = endpoint->View(timeout_);
    KEEN_Channel* channel = plugin_->connect(&view, &status);
    KEEN_RETURN_IF_ERROR(WithContext(name, status.ToStatus()));
    channel_.reset(channel, plugin_->close_channel);
  }
  KEEN_Stream* stream = plugin_->open(channel_.get(), &status);
  if (stream == nullptr) channel_ = nullptr;
  KEEN_RETURN_IF_ERROR(WithContext(name, status.ToStatus()));
  return std::make_unique<Stream>(*plugin_, stream, std::move(name));
}

void Peer::StartOver() {
  std::vector<std::unique_ptr<Stream>> dropped;
  const std::scoped_lock lock(mutex_);
  dropped = std::exchange(idle_, {});
  channel_ = nullptr;
}

absl::StatusOr<std::unique_ptr<Stream>> Peer::Borrow() {
  std::unique_ptr<Stream> stream;
  if (const std::scoped_lock lock(mutex_); !idle_.empty()) {
    stream = std::move(idle_.back());
    idle_.pop_back();
  }
  if (stream && stream->Poll(Millis(0)).ok()) return stream;
  // The task has been replaced since that one was used.
  if (stream) StartOver();
  return Open();
}

void Peer::Return(std::unique_ptr<Stream> stream, const absl::Status& outcome) {
  if (absl::IsUnavailable(outcome)) StartOver();
  // Polling starts a read, by which the stream's end will show.
  if (!outcome.ok() || !stream->Poll(Millis(0)).ok()) return;
  has_started_ = true;
  const std::scoped_lock lock(mutex_);
  if (idle_.size() < kMaxIdleStreams) idle_.push_back(std::move(stream));
}

absl::Status Peer::Converse(Talk talk) {
  KEEN_ASSIGN_OR_RETURN(std::unique_ptr<Stream> stream, Borrow());
  absl::Status status = talk(*stream);
  Return(std::move(stream), status);
  return status;
}

absl::StatusOr<proto::Reply> Peer::Ask(const proto::Request& request, Millis timeout) {
  proto::Reply reply;
  KEEN_RETURN_IF_ERROR(Converse([&](Stream& stream) {
    KEEN_RETURN_IF_ERROR(stream.Send(request, timeout));
    return stream.Receive(reply, timeout);
  }));
  KEEN_RETURN_IF_ERROR(ToStatus(reply.error()));
  return reply;
}

absl::StatusOr<uint64_t> Peer::Ping(const std::string& sender, Millis timeout) {
  proto::Request request;
  request.set_ping(sender);
  KEEN_ASSIGN_OR_RETURN(const proto::Reply reply, Ask(request, timeout));
  return reply.id();
}

absl::Status Peer::AwaitStart(const std::string& sender, Clock::time_point deadline,
                              absl::FunctionRef<absl::Status()> check) {
  constexpr Millis kLongestTry{2000};
  for (Millis pause{5};; pause = std::min(2 * pause, 4 * kGlance)) {
    const auto left = std::chrono::ceil<Millis>(deadline - Clock::now());
    absl::Status status = Ping(sender, std::clamp(left, kGlance, kLongestTry)).status();
    if (!absl::IsUnavailable(status) && !absl::IsDeadlineExceeded(status)) return status;
    KEEN_RETURN_IF_ERROR(check());
    if (Clock::now() + pause >= deadline)
      return Error(absl::StatusCode::kDeadlineExceeded, "gave up waiting for ", status.message());
    std::this_thread::sleep_for(pause);
  }
}

}  // namespace keen::cluster
