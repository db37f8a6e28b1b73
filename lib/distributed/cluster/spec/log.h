// The lines that KEEN_CLUSTER_LOG asks for.
#ifndef KEEN_LIB_DISTRIBUTED_CLUSTER_SPEC_LOG_H_
#define KEEN_LIB_DISTRIBUTED_CLUSTER_SPEC_LOG_H_

#include <cstdio>

#include "absl/strings/escaping.h"
#include "lib/distributed/cluster/spec/roster.h"
#include "lib/support/options.h"

namespace keen::cluster {

inline void Log(const Roster& roster, absl::string_view text) {
  if (CurrentOptions().cluster_log)
    std::fprintf(stderr, "keen: %s: %s\n", roster.own_task().c_str(),
                 absl::CHexEscape(text).c_str());
}

}  // namespace keen::cluster

#endif  // KEEN_LIB_DISTRIBUTED_CLUSTER_SPEC_LOG_H_
