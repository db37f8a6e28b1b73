// A plug-in with the flaw that KEEN_FLAW names.
#include <cstring>
#include <string_view>

#include "keen/plugin.h"
#include "tensorflow/c/tf_status.h"

void KEEN_InitClusterPluginV2(KEEN_ClusterPlugin* plugin, KEEN_PluginStatus* status) {
  const std::string_view flaw = KEEN_FLAW;
  if (flaw == "NO_SIZE") plugin->struct_size = 0;
  if (flaw == "OLD") plugin->struct_size = offsetof(KEEN_ClusterPlugin, close_stream);
  if (flaw != "REFUSES") return;
  status->code = TF_ABORTED;
  std::strcpy(status->message, "not today");
}
