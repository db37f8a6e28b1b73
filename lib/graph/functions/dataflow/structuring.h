// Turns TensorFlow 1's control flow into If and While.
#ifndef KEEN_LIB_GRAPH_FUNCTIONS_DATAFLOW_STRUCTURING_H_
#define KEEN_LIB_GRAPH_FUNCTIONS_DATAFLOW_STRUCTURING_H_

#include "lib/graph/functions/body_graph.h"

namespace keen::dataflow {

// A graph without Switch, Merge and their kin, which computes the same. Any other is left as it is.
absl::StatusOr<BodyGraph> Structured(BodyGraph graph, const OpRegistry& ops);

}  // namespace keen::dataflow

#endif  // KEEN_LIB_GRAPH_FUNCTIONS_DATAFLOW_STRUCTURING_H_
