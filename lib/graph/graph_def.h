// Graphs as messages.
#ifndef KEEN_LIB_GRAPH_GRAPH_DEF_H_
#define KEEN_LIB_GRAPH_GRAPH_DEF_H_

#include "lib/graph/graph.h"

namespace keen::graph {

inline constexpr int kGraphDefVersion = 2129;  // TensorFlow 2.19's

proto::NodeDef ToNodeDef(const Node& node);
proto::GraphDef ToGraphDef(const Graph& graph);

}  // namespace keen::graph

#endif  // KEEN_LIB_GRAPH_GRAPH_DEF_H_
