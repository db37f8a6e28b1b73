// Graphs and functions as text for people, with a line for each node.
#ifndef KEEN_LIB_GRAPH_DEBUG_STRING_H_
#define KEEN_LIB_GRAPH_DEBUG_STRING_H_

#include <string>

#include "lib/formats/protos/graph.pb.h"

namespace keen::graph {

std::string DebugString(const proto::GraphDef& def);
std::string DebugString(const proto::FunctionDef& def);

}  // namespace keen::graph

#endif  // KEEN_LIB_GRAPH_DEBUG_STRING_H_
