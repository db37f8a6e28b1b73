// Lets a loop that only reads a TensorArray take its elements from a list.
#ifndef KEEN_LIB_GRAPH_FUNCTIONS_DATAFLOW_ARRAY_READS_H_
#define KEEN_LIB_GRAPH_FUNCTIONS_DATAFLOW_ARRAY_READS_H_

#include "lib/graph/functions/body_graph.h"

namespace keen::dataflow {

// For the reads that go straight into a matmul, which hoisting can then do for all turns at once.
absl::Status ReadArraysAsLists(BodyGraph& graph, const OpRegistry& ops);

}  // namespace keen::dataflow

#endif  // KEEN_LIB_GRAPH_FUNCTIONS_DATAFLOW_ARRAY_READS_H_
