// Collectives whose members may be in different tasks.
#ifndef KEEN_LIB_DISTRIBUTED_CLUSTER_GROUPS_CLUSTER_TRANSPORT_H_
#define KEEN_LIB_DISTRIBUTED_CLUSTER_GROUPS_CLUSTER_TRANSPORT_H_

#include <memory>

#include "lib/distributed/cluster/groups/groups.h"
#include "lib/distributed/collectives/transport.h"

namespace keen::cluster {

// A group that turns out to lie within one context stays in that context's memory from then on.
std::shared_ptr<Transport> MakeClusterTransport(std::shared_ptr<Groups> groups);

}  // namespace keen::cluster

#endif  // KEEN_LIB_DISTRIBUTED_CLUSTER_GROUPS_CLUSTER_TRANSPORT_H_
