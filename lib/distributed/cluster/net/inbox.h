// Hands the streams that bring a task the data of collectives to the members that they are for.
#ifndef KEEN_LIB_DISTRIBUTED_CLUSTER_NET_INBOX_H_
#define KEEN_LIB_DISTRIBUTED_CLUSTER_NET_INBOX_H_

#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <tuple>

#include "lib/distributed/cluster/net/stream.h"

namespace keen::cluster {

// Any thread may use it.
class Inbox {
 public:
  // For the server's thread of `stream`. Blocks until the member has given the stream back. Fails
  // if no member takes it within the timeout.
  absl::Status Lend(const proto::Link& link, Stream& stream, Millis timeout);
  // Null if the link has not come within the timeout. Dropping the result gives the stream back.
  absl::StatusOr<std::shared_ptr<Stream>> Borrow(const proto::Link& link, Millis timeout);
  // Fails those who wait, now and later.
  void Close(const absl::Status& reason);

 private:
  struct Loan;
  using Key = std::tuple<uint64_t, int64_t, int64_t>;

  std::mutex mutex_;
  std::condition_variable has_grown_;
  std::map<Key, Loan*> waiting_;
  absl::Status end_;
};

}  // namespace keen::cluster

#endif  // KEEN_LIB_DISTRIBUTED_CLUSTER_NET_INBOX_H_
