// Adds the nodes and functions of a GraphDef to a graph.
#ifndef KEEN_LIB_GRAPH_IMPORT_H_
#define KEEN_LIB_GRAPH_IMPORT_H_

#include <map>
#include <string>
#include <vector>

#include "lib/graph/graph.h"

namespace keen::graph {

inline constexpr int kControlIndex = -1;

// An output of a node in the GraphDef, or with kControlIndex the node itself.
struct NamedPort {
  friend auto operator<=>(const NamedPort&, const NamedPort&) = default;

  std::string node;
  int index = 0;
};

// tensorflow/c/tf_graph_import.h explains these.
struct ImportOptions {
  std::string prefix;
  bool uniquify_names = false;
  bool uniquify_prefix = false;
  bool validate_colocation = true;
  std::string default_device;
  std::map<NamedPort, Port> input_map;
  std::vector<const Node*> control_dependencies;
  std::vector<NamedPort> return_outputs;
  std::vector<std::string> return_nodes;
};

struct ImportResults {
  std::vector<Port> outputs;
  std::vector<const Node*> nodes;
  std::vector<NamedPort> missing_unused_mappings;
};

// On failure the graph is as it was. A node whose op Keen lacks is added with the outputs that the
// GraphDef reads, and at least one; nothing is known of them.
absl::StatusOr<ImportResults> Import(proto::GraphDef def, const ImportOptions& options,
                                     Graph& graph);

}  // namespace keen::graph

#endif  // KEEN_LIB_GRAPH_IMPORT_H_
