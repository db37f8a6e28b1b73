// A client's lanes that have something to send or to compute. They start when any remote value is
// read, so that the tasks work side by side, and else once their callers have gone quiet.
#ifndef KEEN_LIB_DISTRIBUTED_CLUSTER_CLIENT_BUSY_LANES_H_
#define KEEN_LIB_DISTRIBUTED_CLUSTER_CLIENT_BUSY_LANES_H_

#include <memory>
#include <mutex>
#include <vector>

namespace keen::cluster {

class Lane;

// Any thread may use it.
class BusyLanes : public std::enable_shared_from_this<BusyLanes> {
 public:
  void Add(std::weak_ptr<Lane> lane);
  void StartAll() { Start(/*only_if_quiet=*/false); }

 private:
  void Start(bool only_if_quiet);
  void Watch();

  std::mutex mutex_;
  std::vector<std::weak_ptr<Lane>> lanes_;
  bool has_watcher_ = false;
};

}  // namespace keen::cluster

#endif  // KEEN_LIB_DISTRIBUTED_CLUSTER_CLIENT_BUSY_LANES_H_
