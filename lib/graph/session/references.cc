#include "lib/graph/session/references.h"

#include <algorithm>

#include "lib/graph/functions/dataflow/dataflow_ops.h"
#include "lib/host_ops/variables/reference_ops.h"
#include "lib/ops/named_attrs.h"

namespace keen::session {
namespace {

using Value = BodyGraph::Value;
using Node = BodyGraph::Node;

class Rewriter {
 public:
  Rewriter(BodyGraph& graph, const OpRegistry& ops)
      : old_(graph),
        ops_(ops),
        positions_(graph.nodes.size()),
        held_(graph.nodes.size(), DType::kInvalid) {}

  absl::StatusOr<BodyGraph> Run() {
    KEEN_ASSIGN_OR_RETURN(const std::vector<int> order, OrderNodes(old_));
    for (const int index : order) {
      const std::string name = old_.nodes[index].name;
      KEEN_RETURN_IF_ERROR(AtNode(name, Rewrite(index)));
    }
    for (const auto& [merge, input] : back_edges_) {
      Value& value = new_.nodes[positions_[merge]].inputs[input];
      value = Moved(value);
    }
    for (const Value& result : old_.results) new_.results.push_back(Read(result, {}));
    new_.argument_dtypes = std::move(old_.argument_dtypes);
    return std::move(new_);
  }

 private:
  bool IsReference(Value value) const {
    if (value.node == BodyGraph::kArguments || !IsValid(held_[value.node])) return false;
    return value.index == 0 || FlowRoleOf(*old_.nodes[value.node].op) == FlowRole::kSwitch;
  }
  Value Moved(Value value) const {
    return {value.node == BodyGraph::kArguments ? value.node : positions_[value.node], value.index};
  }

  int Add(Node node) {
    node.is_target = true;
    new_.nodes.push_back(std::move(node));
    return static_cast<int>(new_.nodes.size()) - 1;
  }
  int Add(const std::string& name, const NamedAttrs& call, Value input, std::vector<int> after) {
    const OpDef& op = *ops_.Find(call.name);
    return Add({name, BuiltinRef(op), PositionAttrs(op, call), "", {input}, std::move(after)});
  }
  int AddAlias(const std::string& name, Value handle, std::vector<int> after) {
    return Add(name, {"Identity", {{"T", DType::kResource}}}, handle, std::move(after));
  }

  Value Read(Value value, const std::vector<int>& after) {
    if (!IsReference(value)) return Moved(value);
    const std::string name = new_.nodes[positions_[value.node]].name;
    return {Add(name, {"ReadVariableOp", {{"dtype", held_[value.node]}}}, Moved(value), after)};
  }

  // Whether the node gives the variable that this input is, and not its value. As in TensorFlow,
  // where a value shares its variable's memory, some plain ops do so too, and see later updates.
  bool PassesOn(const Node& node, size_t input) const {
    if (!IsReference(node.inputs[input])) return false;
    const FlowRole role = FlowRoleOf(*node.op);
    if (role == FlowRole::kSwitch) return input == 0;
    if (node.op->name == "RefSelect") return input > 0;
    if (node.op->name != "Enter")
      return role != FlowRole::kNone && node.op->name.starts_with("Ref");
    const auto* is_constant = std::get_if<bool>(&node.attrs[node.op->FindAttr("is_constant")]);
    return is_constant != nullptr && *is_constant;
  }

  void RewriteRouting(int index, Node node) {
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      Value& input = node.inputs[i];
      if (IsBackEdge(old_, input, node)) {
        back_edges_.emplace_back(index, i);
      } else if (PassesOn(node, i)) {
        held_[index] = held_[input.node];
        node.attrs[node.op->FindAttr("T")] = DType::kResource;
        input = Moved(input);
      } else {
        input = Read(input, node.control_inputs);
      }
    }
    positions_[index] = Add(std::move(node));
  }

  absl::Status Rewrite(int index) {
    Node node = old_.nodes[index];
    for (int& source : node.control_inputs) source = positions_[source];
    // As in TensorFlow, where it shares the variable's memory and so sees later updates.
    if ((node.op->name == "Identity" || node.op->name == "RefIdentity") &&
        node.inputs.size() == 1 && IsReference(node.inputs[0])) {
      held_[index] = held_[node.inputs[0].node];
      positions_[index] = AddAlias(node.name, Moved(node.inputs[0]), node.control_inputs);
      return absl::OkStatus();
    }
    if (FlowRoleOf(*node.op) != FlowRole::kNone || node.op->name == "RefSelect") {
      RewriteRouting(index, std::move(node));
      return absl::OkStatus();
    }
    const OpDef* form = ResourceFormOf(*node.op);
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      const bool takes_handle =
          form != nullptr && i < form->inputs.size() && form->inputs[i].dtype == DType::kResource;
      if (takes_handle && !IsReference(node.inputs[i]))
        return InvalidArgument(node.op->name, ": input ", i, " is not a variable");
      node.inputs[i] =
          takes_handle ? Moved(node.inputs[i]) : Read(node.inputs[i], node.control_inputs);
    }
    if (form == nullptr) {
      positions_[index] = Add(std::move(node));
      return absl::OkStatus();
    }
    NamedAttrs attrs = NameAttrs(*node.op, node.attrs);
    const int type_attr = node.op->FindAttr(node.op->FindAttr("T") != kNoAttr ? "T" : "dtype");
    const auto* dtype = std::get_if<DType>(&node.attrs[type_attr]);
    if (dtype == nullptr || (form->outputs.empty() && node.inputs.empty()))
      return InvalidArgument(node.op->name, ": lacks its dtype or its inputs");
    if (form->outputs.empty() || form->outputs[0].dtype == DType::kResource) held_[index] = *dtype;
    attrs.attrs.emplace_back("dtype", *dtype);
    node.op = BuiltinRef(*form);
    node.attrs = PositionAttrs(*form, attrs);
    positions_[index] = Add(node);
    if (form->outputs.empty())
      positions_[index] = AddAlias(node.name, node.inputs[0], {positions_[index]});
    return absl::OkStatus();
  }

  BodyGraph& old_;
  const OpRegistry& ops_;
  BodyGraph new_;
  // By old node: its place in the new graph, and the variable's dtype if it gives a reference.
  std::vector<int> positions_;
  std::vector<DType> held_;
  std::vector<std::pair<int, size_t>> back_edges_;  // an old node, and which of its inputs
};

bool HasReferences(const BodyGraph& graph) {
  return std::ranges::any_of(graph.nodes,
                             [](const Node& node) { return ResourceFormOf(*node.op) != nullptr; });
}

}  // namespace

absl::StatusOr<BodyGraph> WithoutReferences(BodyGraph graph, const OpRegistry& ops) {
  if (!HasReferences(graph)) return graph;
  return Rewriter(graph, ops).Run();
}

}  // namespace keen::session
