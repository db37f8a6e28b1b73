// What follows from a graph without running it.
#ifndef KEEN_LIB_GRAPH_EVALUATION_H_
#define KEEN_LIB_GRAPH_EVALUATION_H_

#include <optional>
#include <vector>

#include "lib/graph/graph.h"

namespace keen::graph {

// The outputs of `node`, were its inputs these. NOT_FOUND if Keen lacks its op.
absl::StatusOr<std::vector<ValueInfo>> Infer(const Node& node, std::vector<ValueInfo> inputs,
                                             int64_t max_elements);

// Nothing if the value depends on a feed, on state or on a function, or needs a tensor of over 2^24
// elements or over 1 GB in all. The tensor may share memory with the graph.
absl::StatusOr<std::optional<HostTensor>> EvaluateConstant(const Graph& graph, Port output);

}  // namespace keen::graph

#endif  // KEEN_LIB_GRAPH_EVALUATION_H_
