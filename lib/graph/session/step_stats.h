// Timing the nodes of a run, for RunMetadata.
#ifndef KEEN_LIB_GRAPH_SESSION_STEP_STATS_H_
#define KEEN_LIB_GRAPH_SESSION_STEP_STATS_H_

#include "lib/graph/functions/body.h"

namespace keen::proto {
class StepStats;
}

namespace keen::session {

// Body::Run, but each op is computed before the next starts, so that the time is its own. Adds an
// entry for each op that has run, inside functions and loops too.
absl::Status RunTimed(const Body& body, CallSite site, Handles arguments, Handles& results,
                      proto::StepStats& stats);

}  // namespace keen::session

#endif  // KEEN_LIB_GRAPH_SESSION_STEP_STATS_H_
