// Orders the ops of a trace that mixes devices.
#ifndef KEEN_LIB_RUNTIME_TRACE_DEVICE_SCHEDULE_H_
#define KEEN_LIB_RUNTIME_TRACE_DEVICE_SCHEDULE_H_

#include <vector>

#include "lib/runtime/trace/pending_ops.h"

namespace keen {

// Divides `nodes` into stages that each run on one device. The host and the accelerators take
// turns, and each runs all of its nodes that are ready.
std::vector<std::vector<int>> ScheduleByDevice(const PendingOps& ops, absl::Span<const int> nodes);

}  // namespace keen

#endif  // KEEN_LIB_RUNTIME_TRACE_DEVICE_SCHEDULE_H_
