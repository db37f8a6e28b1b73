// Works out when each node of TensorFlow 1's control flow runs.
#ifndef KEEN_LIB_GRAPH_FUNCTIONS_DATAFLOW_LIVENESS_H_
#define KEEN_LIB_GRAPH_FUNCTIONS_DATAFLOW_LIVENESS_H_

#include "lib/graph/functions/dataflow/guarded_graph.h"

namespace keen::dataflow {

// Leaves out the nodes that constant predicates make dead. A run of the result fails if one of the
// graph's results is dead.
absl::StatusOr<GuardedGraph> GuardNodes(BodyGraph graph, const OpRegistry& ops);

}  // namespace keen::dataflow

#endif  // KEEN_LIB_GRAPH_FUNCTIONS_DATAFLOW_LIVENESS_H_
