// One member's streams to and from the others, for the length of one collective. They are the
// streams that tasks always talk on, so they are as well protected as those.
#ifndef KEEN_LIB_DISTRIBUTED_CLUSTER_GROUPS_LINKS_H_
#define KEEN_LIB_DISTRIBUTED_CLUSTER_GROUPS_LINKS_H_

#include <memory>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/types/span.h"
#include "lib/distributed/cluster/net/inbox.h"
#include "lib/distributed/cluster/spec/roster.h"

namespace keen::cluster {

// For one thread.
class Links {
 public:
  // No message is larger, and each but the last of a transfer has this size.
  static constexpr size_t kChunkBytes = size_t{256} << 10;

  // No wait takes longer than `timeout`.
  Links(const proto::Verdict& verdict, int size, Millis timeout)
      : rank(static_cast<int>(verdict.rank())), size(size), verdict_(verdict), timeout_(timeout) {}
  Links(const Links&) = delete;
  Links& operator=(const Links&) = delete;
  ~Links() { Cancel(); }

  // Links it to the next member and from the one before, or else to and from all.
  absl::Status Open(Roster& roster, Inbox& inbox, bool to_all);

  // Sends `out` to the member `step` places on, while `in` is filled by the one as many places
  // back. `on_chunk` gets the offset and the size of each part that has arrived.
  absl::Status Shift(
      int step, absl::Span<const char> out, absl::Span<char> in,
      absl::FunctionRef<void(size_t, size_t)> on_chunk = [](size_t, size_t) {});

  // Waits until what was sent has arrived, since the process may exit next.
  void Finish();
  // Fails the members that wait for this one.
  void Cancel();

  // The rank `step` places on, or back if that is negative.
  int RankAt(int step) const { return (rank + step % size + size) % size; }

  const int rank;
  const int size;

 private:
  struct Outgoing {
    std::shared_ptr<Peer> peer;
    std::unique_ptr<Stream> stream;
  };

  proto::Link LinkBetween(int sender, int receiver) const;
  absl::StatusOr<std::shared_ptr<Stream>> AwaitLink(Roster& roster, Inbox& inbox, int sender,
                                                    Peer& peer) const;

  const proto::Verdict& verdict_;
  const Millis timeout_;
  // By step, from 1.
  std::vector<Outgoing> outgoing_;
  std::vector<std::shared_ptr<Stream>> incoming_;
};

}  // namespace keen::cluster

#endif  // KEEN_LIB_DISTRIBUTED_CLUSTER_GROUPS_LINKS_H_
