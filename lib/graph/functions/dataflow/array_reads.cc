#include "lib/graph/functions/dataflow/array_reads.h"

#include <algorithm>

#include "lib/graph/functions/dataflow/dataflow_ops.h"
#include "lib/ops/named_attrs.h"

namespace keen::dataflow {
namespace {

using Node = BodyGraph::Node;
using Value = BodyGraph::Value;

class ReadRewriter {
 public:
  ReadRewriter(BodyGraph& graph, const OpRegistry& ops) : graph_(graph), ops_(ops) {}

  absl::Status Run() {
    // Arrays that a loop is given for anything but reading.
    std::vector<bool> may_change(graph_.nodes.size());
    std::vector<int> reads;
    for (const Node& node : graph_.nodes) {
      for (const Value input : node.inputs) {
        if (const int array = ArrayEnteredAs(input); array >= 0 && !IsRead(node))
          may_change[array] = true;
      }
      if (node.op->name == "MatMul" && !node.inputs.empty()) reads.push_back(node.inputs[0].node);
    }
    for (const int read : reads) {
      if (read == BodyGraph::kArguments || !IsRead(graph_.nodes[read])) continue;
      const std::vector<Value>& inputs = graph_.nodes[read].inputs;
      const int array = ArrayEnteredAs(inputs[0]);
      if (array >= 0 && !may_change[array] && IsInvariant(inputs[2]))
        KEEN_RETURN_IF_ERROR(Rewrite(read));
    }
    return absl::OkStatus();
  }

 private:
  static bool IsRead(const Node& node) {
    return node.op->name == "TensorArrayReadV3" && node.inputs.size() == 3;
  }

  bool IsInvariant(Value value) const {
    if (value.node == BodyGraph::kArguments) return false;
    const Node& node = graph_.nodes[value.node];
    if (FlowRoleOf(*node.op) != FlowRole::kEnter || node.inputs.size() != 1) return false;
    const auto* is_constant = std::get_if<bool>(&node.attrs[node.op->FindAttr("is_constant")]);
    return is_constant != nullptr && *is_constant;
  }

  // The node that makes the array, if `value` is its handle inside a loop. Else -1.
  int ArrayEnteredAs(Value value) const {
    if (!IsInvariant(value)) return -1;
    const auto [source, index] = graph_.nodes[value.node].inputs[0];
    const bool is_array = source != BodyGraph::kArguments && index == 0 &&
                          graph_.nodes[source].op->name == "TensorArrayV3";
    return is_array ? source : -1;
  }

  Node MakeNode(const std::string& name, const NamedAttrs& call, std::vector<Value> inputs) const {
    const OpDef& op = *ops_.Find(call.name);
    return {name, BuiltinRef(op), PositionAttrs(op, call), "", std::move(inputs)};
  }
  Value Add(Node node) {
    graph_.nodes.push_back(std::move(node));
    return {static_cast<int>(graph_.nodes.size()) - 1};
  }
  Value EnterLike(Node enter, Value value, DType dtype) {
    enter.inputs = {value};
    enter.attrs[enter.op->FindAttr("T")] = dtype;
    return Add(std::move(enter));
  }

  absl::Status Rewrite(int index) {
    const Node read = graph_.nodes[index];
    const Node handle = graph_.nodes[read.inputs[0].node];
    const Node flow = graph_.nodes[read.inputs[2].node];
    Node to_list = MakeNode(read.name, {"_TensorArrayToList"}, {handle.inputs[0], flow.inputs[0]});
    to_list.control_inputs = flow.control_inputs;
    const Value list = EnterLike(handle, Add(std::move(to_list)), DType::kVariant);
    KEEN_ASSIGN_OR_RETURN(HostTensor any, HostTensor::FromValues<int>({DType::kI32, {}}, {-1}));
    Node any_shape =
        MakeNode(read.name, {"Const", {{"value", std::move(any)}, {"dtype", DType::kI32}}}, {});
    // So that it is in the array's frame.
    any_shape.control_inputs = {handle.inputs[0].node};
    const Value shape = EnterLike(handle, Add(std::move(any_shape)), DType::kI32);
    const AttrValue& dtype = read.attrs[read.op->FindAttr("dtype")];
    Node item = MakeNode(read.name, {"TensorListGetItem", {{"element_dtype", dtype}}},
                         {list, read.inputs[1], shape});
    item.control_inputs = read.control_inputs;
    item.is_target = true;
    graph_.nodes[index] = std::move(item);
    return absl::OkStatus();
  }

  BodyGraph& graph_;
  const OpRegistry& ops_;
};

}  // namespace

absl::Status ReadArraysAsLists(BodyGraph& graph, const OpRegistry& ops) {
  return ReadRewriter(graph, ops).Run();
}

}  // namespace keen::dataflow
