// Copies part of a graph out as a function.
#ifndef KEEN_LIB_GRAPH_TO_FUNCTION_H_
#define KEEN_LIB_GRAPH_TO_FUNCTION_H_

#include <optional>
#include <string>
#include <vector>

#include "lib/graph/graph.h"

namespace keen::graph {

// tensorflow/c/tf_function.h explains these.
struct FunctionSpec {
  std::string name;
  bool append_hash = false;
  std::optional<std::vector<const Node*>> body;  // by default every node but those of `inputs`
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  std::vector<std::string> output_names;  // may be empty
  std::vector<const Node*> control_outputs;
  std::vector<std::string> control_output_names;  // may be empty
  std::string description;
};

// NOT_FOUND if Keen lacks the op of a node in the body.
absl::StatusOr<proto::FunctionDef> ToFunction(const Graph& graph, const FunctionSpec& spec);

}  // namespace keen::graph

#endif  // KEEN_LIB_GRAPH_TO_FUNCTION_H_
