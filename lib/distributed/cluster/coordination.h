// The coordination service, for the context that calls it. All are FAILED_PRECONDITION unless its
// cluster's config names a service type.
#ifndef KEEN_LIB_DISTRIBUTED_CLUSTER_COORDINATION_H_
#define KEEN_LIB_DISTRIBUTED_CLUSTER_COORDINATION_H_

#include <string>

#include "lib/distributed/cluster/membership.h"

namespace keen::cluster {

// Gives the value of a get.
absl::StatusOr<std::string> AskForKey(Context& context, const proto::KeyRequest& request);
// A timeout of 0 is none.
absl::Status WaitAtBarrier(Context& context, absl::string_view name, Millis timeout);
// Fails the barriers and collectives of all tasks, now and later.
absl::Status ReportError(Context& context, const absl::Status& error);

}  // namespace keen::cluster

#endif  // KEEN_LIB_DISTRIBUTED_CLUSTER_COORDINATION_H_
