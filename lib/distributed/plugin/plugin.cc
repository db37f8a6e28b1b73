#include <algorithm>
#include <cstring>

#include "lib/distributed/plugin/support.h"

void KEEN_InitClusterPluginV2(KEEN_ClusterPlugin* plugin, KEEN_PluginStatus* status) {
  using namespace keen::plugin;
  if (plugin->struct_size == 0)
    return Fail(status, TF_FAILED_PRECONDITION, "KEEN_ClusterPlugin's struct_size is 0");
  KEEN_ClusterPlugin own{.struct_size = KEEN_CLUSTER_PLUGIN_SIZE};
  AddGrpcEndpoints(own);
  AddGrpcStreams(own);
  std::memcpy(plugin, &own, std::min(plugin->struct_size, own.struct_size));
}
