// The keys and values that a leader keeps for its cluster.
#ifndef KEEN_LIB_DISTRIBUTED_CLUSTER_LEADER_KEY_VALUES_H_
#define KEEN_LIB_DISTRIBUTED_CLUSTER_LEADER_KEY_VALUES_H_

#include <condition_variable>
#include <map>
#include <mutex>
#include <string>

#include "lib/distributed/cluster/net/stream.h"

namespace keen::cluster {

// Any thread may use it.
class KeyValues {
 public:
  static constexpr size_t kMaxBytes = size_t{1} << 30;

  // Gives the value of a get, which ends early if `caller` does.
  absl::StatusOr<std::string> Serve(const proto::KeyRequest& request, Stream& caller);

 private:
  using Entries = std::map<std::string, std::string>;

  absl::Status Insert(const std::string& key, const std::string& value);
  Entries::iterator Erase(Entries::iterator entry);

  std::mutex mutex_;
  std::condition_variable has_grown_;
  Entries entries_;
  size_t bytes_ = 0;
};

}  // namespace keen::cluster

#endif  // KEEN_LIB_DISTRIBUTED_CLUSTER_LEADER_KEY_VALUES_H_
