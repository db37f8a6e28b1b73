#include "lib/graph/graph.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "lib/graph/evaluation.h"
#include "lib/graph/graph_def.h"
#include "lib/graph/inference.h"
#include "lib/runtime/context/op_table.h"

namespace keen::graph {
namespace {

std::vector<ValueInfo> InputInfos(const Node& node) {
  std::vector<ValueInfo> infos(node.inputs.size());
  std::ranges::transform(node.inputs, infos.begin(), InfoOf);
  return infos;
}

absl::Status InferNewNode(Node& node, const NodeSpec& spec) {
  std::vector<ValueInfo> inputs = InputInfos(node);
  for (const int position : spec.back_edges) inputs[position] = {inputs[position].dtype};
  std::vector<DType> dtypes(inputs.size());
  std::ranges::transform(inputs, dtypes.begin(), &ValueInfo::dtype);
  KEEN_RETURN_IF_ERROR(
      InferAttrs(*node.op, dtypes, spec.argument_lengths, *node.def.mutable_attr()));
  KEEN_RETURN_IF_ERROR(AddDefaults(*node.op, *node.def.mutable_attr()));
  KEEN_ASSIGN_OR_RETURN(auto outputs, Infer(node, std::move(inputs), kMaxFoldedElements));
  for (ValueInfo& info : outputs) node.outputs.push_back({std::move(info)});
  return absl::OkStatus();
}

void ApplyDeclarations(Node::Output& output) {
  ValueInfo& info = output.info;
  info.shape = Merge(info.shape, output.declared_shape).value_or(info.shape);
  if (output.declared_contents) info.contents = *output.declared_contents;
}

}  // namespace

Graph::Graph(const OpRegistry& ops) : ops_(ops), functions_(ops) {
  versions_.set_producer(kGraphDefVersion);
}

absl::StatusOr<std::shared_ptr<const OpDef>> Graph::FindOp(absl::string_view name) const {
  const auto lock = Lock();
  if (const auto function = functions_.Find(name)) return OpRef(function, &function->op);
  return keen::FindOp(ops_, nullptr, name);
}

absl::Status Graph::CheckEdges(const NodeSpec& spec) const {
  for (Port input : spec.inputs) KEEN_RETURN_IF_ERROR(CheckOutput(input));
  for (const Node* input : spec.control_inputs) KEEN_RETURN_IF_ERROR(CheckNode(input));
  return absl::OkStatus();
}

absl::StatusOr<const Node*> Graph::Add(NodeSpec spec) {
  const auto lock = Lock();
  const std::string context = absl::StrCat("node \"", spec.def.name(), "\"");
  if (by_name_.contains(spec.def.name())) return InvalidArgument(context, " exists already");
  KEEN_RETURN_IF_ERROR(WithContext(context, CheckEdges(spec)));

  Node node{.graph = this, .id = node_count(), .def = std::move(spec.def), .inputs = spec.inputs};
  node.def.clear_input();
  if (node.def.device().empty()) node.def.clear_device();
  if (const auto op = FindOp(node.def.op()); op.ok()) {
    node.op = *op;
    node.is_call = IsFunction(*op);
    KEEN_RETURN_IF_ERROR(WithContext(context, InferNewNode(node, spec)));
  } else if (spec.outputs_if_unknown) {
    node.outputs.resize(*spec.outputs_if_unknown);
  } else {
    return WithContext(context, op.status());
  }

  Node& added = nodes_.emplace_back(std::move(node));
  by_name_[added.name()] = &added;
  for (int i = 0; i < added.inputs.size(); ++i) Connect(added.inputs[i], {&added, i});
  absl::flat_hash_set<const Node*> seen;
  for (const Node* source : spec.control_inputs) {
    if (!seen.insert(source).second) continue;
    added.control_inputs.push_back(source);
    Mutable(source).control_outputs.push_back(&added);
  }
  return &added;
}

absl::StatusOr<const Node*> Graph::Add(const OpDef& op, const AttrValues& attrs,
                                       absl::Span<const Port> inputs, absl::string_view name) {
  const auto lock = Lock();
  NodeSpec spec{.inputs = {inputs.begin(), inputs.end()}};
  KEEN_ASSIGN_OR_RETURN(*spec.def.mutable_attr(), ToProto(op, attrs));
  spec.def.set_op(op.name);
  spec.def.set_name(UniqueName(name));
  return Add(std::move(spec));
}

void Graph::Truncate(int count) {
  const auto lock = Lock();
  for (int id = node_count() - 1; id >= count; --id) {
    const Node& node = nodes_[id];
    for (int i = 0; i < node.inputs.size(); ++i) {
      if (node.inputs[i].node->id < count) Disconnect(node.inputs[i], {&node, i});
    }
    for (const Node* source : node.control_inputs) {
      if (source->id < count) std::erase(Mutable(source).control_outputs, &node);
    }
    by_name_.erase(node.name());
  }
  while (node_count() > count) nodes_.pop_back();
}

int Graph::node_count() const {
  const auto lock = Lock();
  return static_cast<int>(nodes_.size());
}

const Node& Graph::node(int id) const {
  const auto lock = Lock();
  return nodes_[id];
}

const Node* Graph::Find(absl::string_view name) const {
  const auto lock = Lock();
  const auto found = by_name_.find(std::string(name));
  return found == by_name_.end() ? nullptr : found->second;
}

bool Graph::IsNameUsed(absl::string_view name) const {
  const auto lock = Lock();
  const std::string scope = absl::StrCat(name, "/");
  const auto next = by_name_.lower_bound(scope);
  return Find(name) != nullptr || (next != by_name_.end() && absl::StartsWith(next->first, scope));
}

std::string Graph::UniqueName(absl::string_view name) {
  const auto lock = Lock();
  std::string unique(name);
  if (!IsNameUsed(unique)) return unique;
  int64_t& suffix = last_suffixes_.try_emplace(name, 1).first->second;
  while (IsNameUsed(unique = absl::StrCat(name, "_", suffix))) ++suffix;
  return unique;
}

absl::Status Graph::CheckNode(const Node* node) const {
  if (node == nullptr) return InvalidArgument("a node is null");
  if (node->graph == this) return absl::OkStatus();
  return InvalidArgument("node \"", node->name(), "\" is in another graph");
}

absl::Status Graph::CheckOutput(Port output) const {
  KEEN_RETURN_IF_ERROR(CheckNode(output.node));
  const auto lock = Lock();
  if (output.index >= 0 && output.index < output.node->outputs.size()) return absl::OkStatus();
  return Error(absl::StatusCode::kOutOfRange, "node \"", output.node->name(), "\" has no output ",
               output.index, "; it has ", output.node->outputs.size());
}

int64_t Graph::revision() const {
  const auto lock = Lock();
  return revision_;
}

void Graph::Connect(Port source, Port input) {
  Mutable(source.node).outputs[source.index].consumers.push_back(input);
}

void Graph::Disconnect(Port source, Port input) {
  std::vector<Port>& consumers = Mutable(source.node).outputs[source.index].consumers;
  consumers.erase(std::find(consumers.rbegin(), consumers.rend(), input).base() - 1);
}

absl::Status Graph::Reconnect(Port input, Port source, bool checks_shape) {
  KEEN_RETURN_IF_ERROR(CheckOutput(source));
  KEEN_RETURN_IF_ERROR(CheckNode(input.node));
  Node& node = Mutable(input.node);
  const std::string context = absl::StrCat("input ", input.index, " of node \"", node.name(), "\"");
  if (input.index < 0 || input.index >= node.inputs.size()) {
    return Error(absl::StatusCode::kOutOfRange, "there is no ", context);
  }
  const ValueInfo& before = InfoOf(node.inputs[input.index]);
  const ValueInfo& after = InfoOf(source);
  if (IsValid(before.dtype) && IsValid(after.dtype) && before.dtype != after.dtype) {
    return InvalidArgument(context, " is ", Name(before.dtype), ", not ", Name(after.dtype));
  }
  if (checks_shape)
    KEEN_RETURN_IF_ERROR(WithContext(context, Merge(before.shape, after.shape).status()));
  Connect(source, input);
  Disconnect(std::exchange(node.inputs[input.index], source), input);
  return absl::OkStatus();
}

absl::Status Graph::SetInput(Port input, Port source) {
  const auto lock = Lock();
  KEEN_RETURN_IF_ERROR(Reconnect(input, source, /*checks_shape=*/true));
  Refresh(input.node);
  return absl::OkStatus();
}

absl::Status Graph::SetBackEdge(Port input, Port source) {
  const auto lock = Lock();
  return Reconnect(input, source, /*checks_shape=*/false);
}

absl::Status Graph::AppendInput(const Node* node, Port source) {
  const auto lock = Lock();
  KEEN_RETURN_IF_ERROR(CheckOutput(source));
  KEEN_RETURN_IF_ERROR(CheckNode(node));
  Connect(source, {node, static_cast<int>(node->inputs.size())});
  Mutable(node).inputs.push_back(source);
  Refresh(node);
  return absl::OkStatus();
}

absl::Status Graph::AddControlInput(const Node* node, const Node* source) {
  const auto lock = Lock();
  KEEN_RETURN_IF_ERROR(CheckNode(node));
  KEEN_RETURN_IF_ERROR(CheckNode(source));
  if (std::ranges::count(node->control_inputs, source) != 0) return absl::OkStatus();
  Mutable(node).control_inputs.push_back(source);
  Mutable(source).control_outputs.push_back(node);
  ++revision_;
  return absl::OkStatus();
}

absl::Status Graph::ClearControlInputs(const Node* node) {
  const auto lock = Lock();
  KEEN_RETURN_IF_ERROR(CheckNode(node));
  for (const Node* source : node->control_inputs) std::erase(Mutable(source).control_outputs, node);
  Mutable(node).control_inputs.clear();
  ++revision_;
  return absl::OkStatus();
}

absl::Status Graph::EditDef(const Node* node, const std::function<void(proto::NodeDef&)>& edit) {
  const auto lock = Lock();
  KEEN_RETURN_IF_ERROR(CheckNode(node));
  edit(Mutable(node).def);
  ++revision_;
  return absl::OkStatus();
}

absl::Status Graph::SetAttr(const Node* node, const std::string& name,
                            const proto::AttrValue* value) {
  const auto lock = Lock();
  KEEN_RETURN_IF_ERROR(EditDef(node, [&](proto::NodeDef& def) {
    def.mutable_attr()->erase(name);
    if (value != nullptr) (*def.mutable_attr())[name] = *value;
  }));
  if (node->op && node->op->FindAttr(name) != kNoAttr) Refresh(node);
  return absl::OkStatus();
}

absl::Status Graph::DeclareShape(Port output, const PartialShape& shape) {
  const auto lock = Lock();
  KEEN_RETURN_IF_ERROR(CheckOutput(output));
  Node::Output& target = Mutable(output.node).outputs[output.index];
  KEEN_ASSIGN_OR_RETURN(target.info.shape, Merge(target.info.shape, shape));
  target.declared_shape = Merge(target.declared_shape, shape).value_or(shape);
  return absl::OkStatus();
}

absl::Status Graph::DeclareContents(Port output, std::vector<HeldType> contents) {
  const auto lock = Lock();
  KEEN_RETURN_IF_ERROR(CheckOutput(output));
  Node::Output& target = Mutable(output.node).outputs[output.index];
  target.declared_contents = std::move(contents);
  ApplyDeclarations(target);
  return absl::OkStatus();
}

void Graph::Refresh(const Node* edited) {
  ++revision_;
  std::vector<const Node*> affected = PostOrder({edited}, [](const Node& node) {
    std::vector<const Node*> consumers;
    for (const Node::Output& output : node.outputs) {
      for (Port consumer : output.consumers) consumers.push_back(consumer.node);
    }
    return consumers;
  });
  std::ranges::reverse(affected);
  for (const Node* node : affected) {
    for (Node::Output& output : Mutable(node).outputs) output.info = {output.info.dtype};
  }
  for (const Node* node : affected) {
    std::vector<Node::Output>& outputs = Mutable(node).outputs;
    if (auto inferred = Infer(*node, InputInfos(*node), kMaxFoldedElements); inferred.ok()) {
      // Outputs are never removed: they may have consumers.
      outputs.resize(std::max(outputs.size(), inferred->size()));
      for (size_t i = 0; i < inferred->size(); ++i) outputs[i].info = std::move((*inferred)[i]);
    }
    for (Node::Output& output : outputs) ApplyDeclarations(output);
  }
}

std::vector<const Node*> PostOrder(
    absl::Span<const Node* const> roots,
    const std::function<std::vector<const Node*>(const Node&)>& next) {
  struct Step {
    const Node* node;
    bool is_leaving;
  };
  std::vector<Step> steps;
  const auto push = [&](absl::Span<const Node* const> nodes) {
    for (size_t i = nodes.size(); i-- > 0;) steps.push_back({nodes[i], false});
  };
  std::vector<const Node*> order;
  absl::flat_hash_set<const Node*> entered;
  for (push(roots); !steps.empty();) {
    const auto [node, is_leaving] = steps.back();
    steps.pop_back();
    if (is_leaving) {
      order.push_back(node);
    } else if (entered.insert(node).second) {
      steps.push_back({node, true});
      push(next(*node));
    }
  }
  return order;
}

}  // namespace keen::graph
