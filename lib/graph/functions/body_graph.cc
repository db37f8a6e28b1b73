#include "lib/graph/functions/body_graph.h"

#include "lib/graph/functions/dataflow/dataflow_ops.h"

namespace keen {
namespace {

constexpr size_t kLongMessage = 1000;

class DepthFirstOrder {
 public:
  explicit DepthFirstOrder(const BodyGraph& graph) : graph_(graph), marks_(graph.nodes.size()) {}

  // Appends `root`, after whatever it depends on.
  absl::Status Visit(int root) {
    for (roots_ = {root}; !roots_.empty();) {
      const int next = roots_.back();
      roots_.pop_back();
      KEEN_RETURN_IF_ERROR(Walk(next));
    }
    return absl::OkStatus();
  }

  const std::vector<int>& order() const { return order_; }

 private:
  enum class Mark : uint8_t { kUnseen, kOnPath, kDone };
  struct Position {
    int node;
    size_t next_input;
  };

  absl::Status Walk(int root) {
    KEEN_RETURN_IF_ERROR(Enter(root));
    while (!path_.empty()) {
      const int index = path_.back().node;
      const size_t next = path_.back().next_input++;
      const BodyGraph::Node& node = graph_.nodes[index];
      const size_t controls = node.control_inputs.size();
      if (next < controls) {
        KEEN_RETURN_IF_ERROR(Enter(node.control_inputs[next]));
      } else if (next == controls + node.inputs.size()) {
        marks_[index] = Mark::kDone;
        order_.push_back(index);
        path_.pop_back();
      } else if (const auto input = node.inputs[next - controls]; IsBackEdge(graph_, input, node)) {
        roots_.push_back(input.node);
      } else {
        KEEN_RETURN_IF_ERROR(Enter(input.node));
      }
    }
    return absl::OkStatus();
  }

  absl::Status Enter(int node) {
    if (node == BodyGraph::kArguments || marks_[node] == Mark::kDone) return absl::OkStatus();
    if (marks_[node] == Mark::kOnPath)
      return AtNode(graph_.nodes[node].name, InvalidArgument("is part of a cycle"));
    marks_[node] = Mark::kOnPath;
    path_.push_back({node, 0});
    return absl::OkStatus();
  }

  const BodyGraph& graph_;
  std::vector<Mark> marks_;
  std::vector<int> roots_;
  std::vector<Position> path_;
  std::vector<int> order_;
};

}  // namespace

bool IsBackEdge(const BodyGraph& graph, BodyGraph::Value input, const BodyGraph::Node& node) {
  return input.node != BodyGraph::kArguments && FlowRoleOf(*node.op) == FlowRole::kMerge &&
         FlowRoleOf(*graph.nodes[input.node].op) == FlowRole::kNextIteration;
}

absl::StatusOr<std::vector<int>> OrderNodes(const BodyGraph& graph) {
  DepthFirstOrder walk(graph);
  const int count = static_cast<int>(graph.nodes.size());
  for (int node = 0; node < count; ++node) {
    if (graph.nodes[node].op->is_stateful) KEEN_RETURN_IF_ERROR(walk.Visit(node));
  }
  for (int node = 0; node < count; ++node) {
    if (graph.nodes[node].is_target) KEEN_RETURN_IF_ERROR(walk.Visit(node));
  }
  for (const BodyGraph::Value& result : graph.results)
    KEEN_RETURN_IF_ERROR(walk.Visit(result.node));
  std::vector<int> needed = walk.order();
  for (int node = 0; node < count; ++node) KEEN_RETURN_IF_ERROR(walk.Visit(node));
  return needed;
}

absl::Status AtNode(absl::string_view name, const absl::Status& status) {
  if (status.ok() || status.message().size() > kLongMessage) return status;
  return WithContext(absl::StrCat("node \"", name, "\""), status);
}

}  // namespace keen
