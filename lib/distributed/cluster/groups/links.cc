#include "lib/distributed/cluster/groups/links.h"

#include <map>

#include "lib/support/status.h"

namespace keen::cluster {
namespace {

constexpr Millis kTimeBetweenPings{250};

}  // namespace

void Links::Cancel() {
  for (const std::shared_ptr<Stream>& stream : std::exchange(incoming_, {})) stream->Cancel();
  outgoing_.clear();
}

proto::Link Links::LinkBetween(int sender, int receiver) const {
  proto::Link link;
  link.set_meeting(verdict_.meeting());
  link.set_sender(sender);
  link.set_receiver(receiver);
  return link;
}

// Until a stream has come, only a ping shows that its sender has died.
absl::StatusOr<std::shared_ptr<Stream>> Links::AwaitLink(Roster& roster, Inbox& inbox, int sender,
                                                         Peer& peer) const {
  const Clock::time_point deadline = Clock::now() + timeout_;
  do {
    KEEN_ASSIGN_OR_RETURN(
        std::shared_ptr<Stream> stream,
        inbox.Borrow(LinkBetween(sender, rank), std::min(kTimeBetweenPings, timeout_)));
    if (stream) return stream;
    absl::Status answer = peer.Ping(roster.own_task(), kTimeBetweenPings).status();
    if (!answer.ok() && !absl::IsDeadlineExceeded(answer)) return answer;
  } while (Clock::now() < deadline);
  return Error(absl::StatusCode::kDeadlineExceeded, peer.task(), " has sent nothing in ",
               timeout_.count(), " ms");
}

absl::Status Links::Open(Roster& roster, Inbox& inbox, bool to_all) {
  std::map<int64_t, std::string> tasks;
  for (const proto::Verdict::Member& partner : verdict_.partners())
    tasks[partner.rank()] = partner.task();
  const int steps = to_all ? size - 1 : 1;
  for (int step = 1; step <= steps; ++step) {
    KEEN_ASSIGN_OR_RETURN(std::shared_ptr<Peer> peer, roster.Find(tasks[RankAt(step)]));
    KEEN_ASSIGN_OR_RETURN(std::unique_ptr<Stream> stream, peer->Borrow());
    proto::Request request;
    *request.mutable_link() = LinkBetween(rank, RankAt(step));
    KEEN_RETURN_IF_ERROR(stream->Send(request, timeout_));
    outgoing_.push_back({std::move(peer), std::move(stream)});
  }
  for (int step = 1; step <= steps; ++step) {
    KEEN_ASSIGN_OR_RETURN(const std::shared_ptr<Peer> peer, roster.Find(tasks[RankAt(-step)]));
    KEEN_ASSIGN_OR_RETURN(std::shared_ptr<Stream> stream,
                          AwaitLink(roster, inbox, RankAt(-step), *peer));
    incoming_.push_back(std::move(stream));
  }
  return absl::OkStatus();
}

absl::Status Links::Shift(int step, absl::Span<const char> out, absl::Span<char> in,
                          absl::FunctionRef<void(size_t, size_t)> on_chunk) {
  Stream& sender = *incoming_[step - 1];
  Stream& receiver = *outgoing_[step - 1].stream;
  for (size_t done = 0; done < std::max(out.size(), in.size()); done += kChunkBytes) {
    // A send may wait for its receiver to read, so each member starts its read first.
    if (done < in.size()) KEEN_RETURN_IF_ERROR(sender.Poll(Millis(0)).status());
    if (done < out.size()) {
      const absl::Span<const char> chunk = out.subspan(done, kChunkBytes);
      KEEN_RETURN_IF_ERROR(receiver.SendUncounted({chunk.data(), chunk.size()}, timeout_));
    }
    if (done >= in.size()) continue;
    const absl::Span<char> chunk = in.subspan(done, kChunkBytes);
    KEEN_ASSIGN_OR_RETURN(const size_t size,
                          sender.ReceiveChunk(chunk.data(), chunk.size(), timeout_));
    if (size != chunk.size())
      return InvalidArgument("a chunk has ", size, " bytes; expected ", chunk.size());
    on_chunk(done, size);
  }
  return absl::OkStatus();
}

// This member has its result, so a failure here only costs a stream.
void Links::Finish() {
  proto::Reply reply;
  for (const std::shared_ptr<Stream>& stream : std::exchange(incoming_, {}))
    stream->Send(reply, timeout_).IgnoreError();
  for (auto& [peer, stream] : std::exchange(outgoing_, {})) {
    const absl::Status outcome = stream->Receive(reply, timeout_);
    peer->Return(std::move(stream), outcome);
  }
}

}  // namespace keen::cluster
