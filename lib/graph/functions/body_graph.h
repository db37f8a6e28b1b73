// The nodes of a function or of a session's run, with every name resolved.
#ifndef KEEN_LIB_GRAPH_FUNCTIONS_BODY_GRAPH_H_
#define KEEN_LIB_GRAPH_FUNCTIONS_BODY_GRAPH_H_

#include <string>
#include <vector>

#include "lib/runtime/context/op_table.h"

namespace keen {

struct BodyGraph {
  static constexpr int kArguments = -1;

  // An output of a node, by its flat position. With kArguments for the node, an argument.
  struct Value {
    int node = kArguments;
    int index = 0;
  };

  struct Node {
    std::string name;
    OpRef op;
    AttrValues attrs;
    std::string device;
    std::vector<Value> inputs;
    std::vector<int> control_inputs;
    bool is_target = false;  // It runs even if it is stateless and nothing uses it.
  };

  std::vector<DType> argument_dtypes;
  std::vector<Node> nodes;
  std::vector<Value> results;
  std::vector<OpRef> consulted;  // functions, beside the nodes' own, that decided the targets
};

// Whether this input of `node` closes a loop of TensorFlow 1: a Merge reads a NextIteration.
bool IsBackEdge(const BodyGraph& graph, BodyGraph::Value input, const BodyGraph::Node& node);

// The nodes that must run, each after its inputs but for back edges. Stateful nodes all run, in the
// order of the list as far as their inputs allow. Any other cycle, even of unused nodes, is
// INVALID_ARGUMENT.
absl::StatusOr<std::vector<int>> OrderNodes(const BodyGraph& graph);

// The same status, naming the node, unless recursion has made its message long already.
absl::Status AtNode(absl::string_view name, const absl::Status& status);

}  // namespace keen

#endif  // KEEN_LIB_GRAPH_FUNCTIONS_BODY_GRAPH_H_
