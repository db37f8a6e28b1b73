// Calls that are not marked as stateful, but reach a stateful op.
#ifndef KEEN_LIB_GRAPH_FUNCTIONS_HIDDEN_STATE_H_
#define KEEN_LIB_GRAPH_FUNCTIONS_HIDDEN_STATE_H_

#include <string>
#include <vector>

#include "lib/formats/protos/graph.pb.h"
#include "lib/graph/functions/body_graph.h"
#include "lib/runtime/eager/call.h"

namespace keen {

// The op of each node, and the functions that its attributes name.
std::vector<std::string> CalledNames(const proto::FunctionDef& definition);

// Makes targets of those that would be pruned, and notes the functions that it looked into.
absl::Status KeepCallsWithState(const CallSite& site, BodyGraph& graph);

}  // namespace keen

#endif  // KEEN_LIB_GRAPH_FUNCTIONS_HIDDEN_STATE_H_
