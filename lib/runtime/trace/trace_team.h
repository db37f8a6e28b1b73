// The traces of replicas. When one has to run, all do, at the same time. So each is cut where the
// others are, and replicas that recorded the same ops share a plan.
#ifndef KEEN_LIB_RUNTIME_TRACE_TRACE_TEAM_H_
#define KEEN_LIB_RUNTIME_TRACE_TRACE_TEAM_H_

#include <memory>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "lib/support/mutex.h"

namespace keen {

class Trace;
struct ThreadState;

// Any thread may use it. Values that are pending in its traces may outlive it.
class TraceTeam : public std::enable_shared_from_this<TraceTeam> {
 public:
  ~TraceTeam();

  // The trace of replica `index`. `outer` is that of the replica which was split, if they nest.
  Trace& TraceOf(const Trace* outer, int index);

  absl::Status Flush();

 private:
  Mutex mutex_;
  absl::flat_hash_map<std::pair<const Trace*, int>, ThreadState*> states_;
};

}  // namespace keen

#endif  // KEEN_LIB_RUNTIME_TRACE_TRACE_TEAM_H_
