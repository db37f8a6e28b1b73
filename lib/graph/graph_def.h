// Graphs as messages, and as text for people.
#ifndef KEEN_LIB_GRAPH_GRAPH_DEF_H_
#define KEEN_LIB_GRAPH_GRAPH_DEF_H_

#include <string>

#include "lib/graph/graph.h"

namespace keen::graph {

inline constexpr int kGraphDefVersion = 2129;  // TensorFlow 2.19's

proto::NodeDef ToNodeDef(const Node& node);
proto::GraphDef ToGraphDef(const Graph& graph);

std::string DebugString(const proto::GraphDef& def);
std::string DebugString(const proto::FunctionDef& def);

}  // namespace keen::graph

#endif  // KEEN_LIB_GRAPH_GRAPH_DEF_H_
