// Running a client's batches for one device.
#ifndef KEEN_LIB_DISTRIBUTED_CLUSTER_WORKER_WORKER_LANE_H_
#define KEEN_LIB_DISTRIBUTED_CLUSTER_WORKER_WORKER_LANE_H_

#include "lib/distributed/cluster/worker/worker_session.h"

namespace keen::cluster {

// Runs them on the calling thread, until the stream ends or a batch is malformed. Returns why.
absl::Status ServeLane(WorkerSession& session, uint32_t lane, Stream& stream);

}  // namespace keen::cluster

#endif  // KEEN_LIB_DISTRIBUTED_CLUSTER_WORKER_WORKER_LANE_H_
