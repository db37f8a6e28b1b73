// One of the calls into which a parallel device splits a call.
#ifndef KEEN_LIB_RUNTIME_EAGER_REPLICA_H_
#define KEEN_LIB_RUNTIME_EAGER_REPLICA_H_

#include "absl/types/span.h"
#include "lib/runtime/device/device.h"
#include "lib/runtime/trace/trace_team.h"

namespace keen {

struct Replica {
  const Device& parallel_device;
  absl::Span<const Device* const> peers;  // the devices of all its replicas
  // Tells apart the replicas that are on one device. 0 for the first.
  int64_t twin;
  TraceTeam& team;       // the outermost parallel device's
  const Replica* outer;  // null unless parallel devices nest
};

}  // namespace keen

#endif  // KEEN_LIB_RUNTIME_EAGER_REPLICA_H_
