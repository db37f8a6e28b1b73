// Watching the tasks that a meeting waits for.
#ifndef KEEN_LIB_DISTRIBUTED_CLUSTER_LEADER_WATCHDOG_H_
#define KEEN_LIB_DISTRIBUTED_CLUSTER_LEADER_WATCHDOG_H_

#include <map>
#include <string>

#include "lib/distributed/cluster/spec/roster.h"

namespace keen::cluster {

// For one thread.
class Watchdog {
 public:
  explicit Watchdog(Roster& roster) : roster_(roster) {}

  // Pings the task. UNAVAILABLE if it has died or been replaced, and DEADLINE_EXCEEDED once it has
  // been silent, or not yet running, for too long.
  absl::Status Check(const std::string& task);

 private:
  struct Record {
    uint64_t server = 0;
    Clock::time_point last_answer = Clock::now();
  };

  Roster& roster_;
  std::map<std::string, Record> records_;
};

// Short, since the thread that pings has a member waiting for it.
inline constexpr Millis kPingTimeout{500};

}  // namespace keen::cluster

#endif  // KEEN_LIB_DISTRIBUTED_CLUSTER_LEADER_WATCHDOG_H_
