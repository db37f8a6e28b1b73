// Reads a client's trace into a step list.
#ifndef KEEN_LIB_DISTRIBUTED_CLUSTER_WORKER_WORKER_TRACE_H_
#define KEEN_LIB_DISTRIBUTED_CLUSTER_WORKER_WORKER_TRACE_H_

#include "lib/formats/protos/cluster.pb.h"
#include "lib/graph/functions/step_list.h"

namespace keen::cluster {

// What one lane may ask its worker to remember.
inline constexpr size_t kMaxTraces = 1024;
inline constexpr size_t kMaxTraceBytes = size_t{128} << 20;

// Places each op on `site.request`. Checks only the wiring: ops are checked when they run, as any
// call is.
absl::StatusOr<StepList> ReadTrace(const CallSite& site, const proto::Trace& trace);

}  // namespace keen::cluster

#endif  // KEEN_LIB_DISTRIBUTED_CLUSTER_WORKER_WORKER_TRACE_H_
