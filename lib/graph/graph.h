// A graph that clients build, import, inspect and run: TF_Graph.
#ifndef KEEN_LIB_GRAPH_GRAPH_H_
#define KEEN_LIB_GRAPH_GRAPH_H_

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "lib/formats/protos/graph.pb.h"
#include "lib/graph/graph_functions.h"
#include "lib/ops/registry.h"
#include "lib/ops/shapes/value_info.h"

namespace keen::graph {

class Graph;
struct Node;

// One of a node's outputs, or one of its inputs. Both are counted in tensors.
struct Port {
  friend bool operator==(const Port&, const Port&) = default;
  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const Port& port) {
    return Hash::combine(std::move(hash), port.node, port.index);
  }

  const Node* node = nullptr;
  int index = 0;
};

// It never moves. Edits and new consumers change it, so read it under Graph::Lock.
struct Node {
  struct Output {
    ValueInfo info;
    std::vector<Port> consumers;
    // What the client has said, which outlasts edits.
    PartialShape declared_shape;
    std::optional<std::vector<HeldType>> declared_contents;
  };

  const std::string& name() const { return def.name(); }

  Graph* graph;
  int id;  // its position in the graph
  // A built-in op, or the signature of a function. Null if Keen lacks the op.
  std::shared_ptr<const OpDef> op;
  bool is_call = false;  // of a function
  proto::NodeDef def;    // with defaults, but without inputs
  std::vector<Port> inputs;
  std::vector<const Node*> control_inputs;
  std::vector<Output> outputs;
  std::vector<const Node*> control_outputs;
};

inline const ValueInfo& InfoOf(Port output) { return output.node->outputs[output.index].info; }

struct NodeSpec {
  proto::NodeDef def;  // Its inputs are ignored.
  std::vector<Port> inputs;
  std::vector<const Node*> control_inputs;
  std::vector<int> argument_lengths;  // see InferAttrs
  // Positions of inputs that only stand in for back edges, so that they say nothing of shapes.
  std::vector<int> back_edges;
  // If set, an op that Keen lacks is no error, and has this many outputs.
  std::optional<int> outputs_if_unknown;
};

// Any thread may call any method. A call that fails changes nothing.
class Graph {
 public:
  // `ops` must outlive the graph.
  explicit Graph(const OpRegistry& ops);
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;

  // For reading nodes and functions, and for making several calls one step. It nests.
  [[nodiscard]] std::unique_lock<std::recursive_mutex> Lock() const {
    return std::unique_lock(mutex_);
  }

  const OpRegistry& ops() const { return ops_; }
  // Under Lock.
  GraphFunctions& functions() { return functions_; }
  const GraphFunctions& functions() const { return functions_; }
  proto::VersionDef& versions() { return versions_; }
  const proto::VersionDef& versions() const { return versions_; }

  // A built-in op or one of the graph's functions; else NOT_FOUND.
  absl::StatusOr<std::shared_ptr<const OpDef>> FindOp(absl::string_view name) const;

  // Infers the attributes that the inputs imply, and the outputs' shapes.
  absl::StatusOr<const Node*> Add(NodeSpec spec);
  // The same, for a call that has AttrValues, with UniqueName(name).
  absl::StatusOr<const Node*> Add(const OpDef& op, const AttrValues& attrs,
                                  absl::Span<const Port> inputs, absl::string_view name);
  // Removes the nodes from that id on. Only for undoing additions within one Lock.
  void Truncate(int count);

  int node_count() const;
  const Node& node(int id) const;
  // Null if there is none.
  const Node* Find(absl::string_view name) const;
  // Whether a node is called `name`, or starts with "name/".
  bool IsNameUsed(absl::string_view name) const;
  // `name` if it is not used; else "name_1", "name_2" and so on.
  std::string UniqueName(absl::string_view name);

  // INVALID_ARGUMENT unless it is in this graph, and OUT_OF_RANGE for an index that it lacks.
  absl::Status CheckNode(const Node* node) const;
  absl::Status CheckOutput(Port output) const;

  // Counts the edits below, so that what is derived from existing nodes can be kept until one.
  int64_t revision() const;

  absl::Status SetInput(Port input, Port source);
  // For one of the NodeSpec's `back_edges`. It infers nothing again.
  absl::Status SetBackEdge(Port input, Port source);
  absl::Status AppendInput(const Node* node, Port source);
  absl::Status AddControlInput(const Node* node, const Node* source);
  absl::Status ClearControlInputs(const Node* node);
  // `edit` may change anything but the name and the op.
  absl::Status EditDef(const Node* node, const std::function<void(proto::NodeDef&)>& edit);
  // Null removes the attribute. One that does not fit the op is reported by a run.
  absl::Status SetAttr(const Node* node, const std::string& name, const proto::AttrValue* value);

  // These inform the nodes that are added later.
  absl::Status DeclareShape(Port output, const PartialShape& shape);
  absl::Status DeclareContents(Port output, std::vector<HeldType> contents);

 private:
  Node& Mutable(const Node* node) { return nodes_[node->id]; }
  absl::Status CheckEdges(const NodeSpec& spec) const;
  void Connect(Port source, Port input);
  void Disconnect(Port source, Port input);
  absl::Status Reconnect(Port input, Port source, bool checks_shape);
  // Infers the outputs of `edited`, and of all that depends on it, again.
  void Refresh(const Node* edited);

  mutable std::recursive_mutex mutex_;
  const OpRegistry& ops_;
  std::deque<Node> nodes_;
  std::map<std::string, const Node*, std::less<>> by_name_;
  absl::flat_hash_map<std::string, int64_t> last_suffixes_;
  GraphFunctions functions_;
  proto::VersionDef versions_;
  int64_t revision_ = 0;
};

// `roots` and all that `next` leads to from them, each after those that it leads to unless they are
// in a cycle. Uses no recursion.
std::vector<const Node*> PostOrder(
    absl::Span<const Node* const> roots,
    const std::function<std::vector<const Node*>(const Node&)>& next);

}  // namespace keen::graph

#endif  // KEEN_LIB_GRAPH_GRAPH_H_
