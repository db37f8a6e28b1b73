// Finding, loading and checking the cluster plug-in.
#ifndef KEEN_LIB_DISTRIBUTED_CLUSTER_NET_PLUGIN_LOADER_H_
#define KEEN_LIB_DISTRIBUTED_CLUSTER_NET_PLUGIN_LOADER_H_

#include <string>

#include "absl/status/statusor.h"
#include "keen/plugin.h"

namespace keen::cluster {

// Loads it on first use, and never unloads it. NOT_FOUND if the file is missing, and
// FAILED_PRECONDITION if it is no plug-in, too old or incomplete.
absl::StatusOr<const KEEN_ClusterPlugin*> Plugin();

// For one call of the plug-in.
struct PluginStatus : KEEN_PluginStatus {
  PluginStatus() {
    struct_size = KEEN_PLUGIN_STATUS_SIZE;
    code = 0;
    message[0] = '\0';
  }
  absl::Status ToStatus() const;
};

}  // namespace keen::cluster

#endif  // KEEN_LIB_DISTRIBUTED_CLUSTER_NET_PLUGIN_LOADER_H_
