#include "lib/graph/graph_def.h"

namespace keen::graph {

proto::NodeDef ToNodeDef(const Node& node) {
  const auto lock = node.graph->Lock();
  proto::NodeDef def = node.def;
  for (const auto& [source, index] : node.inputs) {
    def.add_input(index == 0 ? source->name() : absl::StrCat(source->name(), ":", index));
  }
  for (const Node* source : node.control_inputs) def.add_input("^" + source->name());
  return def;
}

proto::GraphDef ToGraphDef(const Graph& graph) {
  const auto lock = graph.Lock();
  proto::GraphDef def;
  for (int id = 0; id < graph.node_count(); ++id) *def.add_node() = ToNodeDef(graph.node(id));
  *def.mutable_library() = graph.functions().ToLibrary();
  *def.mutable_versions() = graph.versions();
  return def;
}

}  // namespace keen::graph
