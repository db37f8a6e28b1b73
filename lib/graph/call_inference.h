// What is known of the results of a call, from the body of its function.
#ifndef KEEN_LIB_GRAPH_CALL_INFERENCE_H_
#define KEEN_LIB_GRAPH_CALL_INFERENCE_H_

#include <vector>

#include "lib/graph/graph.h"

namespace keen::graph {

// Refines the shapes of `outputs` if `node` calls one of its graph's functions. A body that is
// malformed, or too large or deep, says nothing: its faults are reported when it is called.
void InferCallResults(const Node& node, absl::Span<const ValueInfo> inputs,
                      std::vector<ValueInfo>& outputs);

}  // namespace keen::graph

#endif  // KEEN_LIB_GRAPH_CALL_INFERENCE_H_
