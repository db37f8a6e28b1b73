#include "lib/graph/functions/body.h"

#include <algorithm>

#include "absl/hash/hash.h"
#include "lib/host_ops/function_ops.h"
#include "lib/ops/named_attrs.h"
#include "lib/support/profile.h"

namespace keen {

class BodyBuilder {
 public:
  BodyBuilder(BodyGraph& graph, Body& body)
      : graph_(graph), body_(body), outputs_(graph.nodes.size()) {}

  absl::Status Build() {
    KEEN_ASSIGN_OR_RETURN(const std::vector<int> order, OrderNodes(graph_));
    for (DType dtype : graph_.argument_dtypes) arguments_.push_back(NewValue(dtype));
    // Pruned nodes count too: another callee might have been stateful.
    for (const BodyGraph::Node& node : graph_.nodes) {
      if (IsFunction(node.op)) body_.callees_[node.op->name] = node.op;
    }
    for (const OpRef& function : graph_.consulted) body_.callees_[function->name] = function;
    for (int node : order) KEEN_RETURN_IF_ERROR(AtNode(graph_.nodes[node].name, AddNode(node)));
    for (const BodyGraph::Value& value : graph_.results) {
      KEEN_ASSIGN_OR_RETURN(const Typed result, Find(value));
      body_.results_.push_back(result.operand);
      body_.result_dtypes_.push_back(result.dtype);
    }
    MarkLastUses();
    return absl::OkStatus();
  }

 private:
  using Operand = Body::Operand;
  struct Typed {
    Operand operand;
    DType dtype;
  };

  Typed NewValue(DType dtype) { return {{Operand::kValue, body_.value_count_++}, dtype}; }

  absl::StatusOr<Typed> Find(BodyGraph::Value value) const {
    const auto& values = value.node == BodyGraph::kArguments ? arguments_ : outputs_[value.node];
    if (value.index >= 0 && value.index < std::ssize(values)) return values[value.index];
    return InvalidArgument("uses output ", value.index, " of a node that has ", values.size());
  }

  static void UseVariantForm(BodyGraph::Node& node) {
    const OpDef* form = FindVariantForm(node.op->name);
    if (form == nullptr) return;
    node.attrs = PositionAttrs(*form, NameAttrs(*node.op, node.attrs));
    node.op = BuiltinRef(*form);
  }

  absl::Status AddNode(int index) {
    BodyGraph::Node& node = graph_.nodes[index];
    Body::Step step{.node_name = node.name, .name_hash = absl::HashOf(node.name)};
    std::vector<DType> dtypes;
    for (const BodyGraph::Value& value : node.inputs) {
      KEEN_ASSIGN_OR_RETURN(const Typed input, Find(value));
      step.inputs.push_back(input.operand);
      dtypes.push_back(input.dtype);
    }
    if (!dtypes.empty() && dtypes[0] == DType::kVariant) UseVariantForm(node);
    KEEN_ASSIGN_OR_RETURN(const Signature signature, Bind(*node.op, node.attrs, dtypes));
    if (!node.device.empty()) {
      KEEN_ASSIGN_OR_RETURN(DeviceSpec device, DeviceSpec::Parse(node.device));
      step.device = std::make_unique<DeviceSpec>(std::move(device));
    }
    if (IsConstantOp(*node.op)) return AddConstant(index, signature);
    if (node.op->name == "NoOp") return absl::OkStatus();

    if (IsFunction(node.op)) {
      step.function = node.op;
    } else {
      step.builtin = node.op;
    }
    step.attrs = std::move(node.attrs);
    for (DType dtype : signature.output_dtypes)
      step.outputs.push_back(outputs_[index].emplace_back(NewValue(dtype)).operand.index);
    body_.steps_.push_back(std::move(step));
    return absl::OkStatus();
  }

  absl::Status AddConstant(int node, const Signature& signature) {
    KEEN_ASSIGN_OR_RETURN(Tensor value, ConstantValue(signature, Device::Host()));
    outputs_[node].push_back(
        {{Operand::kConstant, static_cast<int>(body_.constants_.size())}, value.type.dtype});
    body_.constants_.push_back(MakeRef<Handle>(std::move(value)));
    return absl::OkStatus();
  }

  void MarkLastUses() {
    std::vector<bool> is_used_later(body_.value_count_);
    const auto mark = [&](Operand& operand) {
      if (operand.kind == Operand::kConstant || is_used_later[operand.index]) return;
      operand.kind = Operand::kLastUseOfValue;
      is_used_later[operand.index] = true;
    };
    std::for_each(body_.results_.rbegin(), body_.results_.rend(), mark);
    std::for_each(body_.steps_.rbegin(), body_.steps_.rend(), [&](Body::Step& step) {
      for (int& output : step.outputs) {
        if (!is_used_later[output]) output = Body::kUnused;
      }
      std::for_each(step.inputs.rbegin(), step.inputs.rend(), mark);
    });
  }

  BodyGraph& graph_;
  Body& body_;
  std::vector<Typed> arguments_;
  std::vector<std::vector<Typed>> outputs_;  // by node
};

absl::StatusOr<std::shared_ptr<const Body>> Body::Create(BodyGraph graph) {
  auto body = std::make_shared<Body>();
  KEEN_RETURN_IF_ERROR(BodyBuilder(graph, *body).Build());
  return body;
}

std::vector<std::string> Body::OpNames() const {
  std::vector<std::string> names;
  for (const Step& step : steps_) {
    if (const OpRef op = step.builtin ? step.builtin : step.function.lock())
      names.push_back(op->name);
  }
  return names;
}

bool Body::IsCurrent(const FunctionTable& functions) const {
  return std::ranges::all_of(callees_, [&](const auto& callee) {
    const std::shared_ptr<const Function> current = functions.Find(callee.first);
    return current && &current->op == callee.second.lock().get();
  });
}

Ref<Handle> Body::Take(Operand operand, Handles& values) const {
  if (operand.kind == Operand::kLastUseOfValue) return std::move(values[operand.index]);
  return operand.kind == Operand::kValue ? values[operand.index] : constants_[operand.index];
}

absl::Status Body::Run(const CallSite& site, Handles arguments, Handles& results) const {
  Handles& values = arguments;
  values.resize(value_count_);
  CallSite step_site = site;
  const bool names_nodes = site.node_name != nullptr || !CurrentOptions().dump_dir.empty();
  for (const Step& step : steps_) {
    KEEN_RETURN_IF_ERROR(CheckCancellation(site));
    Handles inputs;
    for (Operand input : step.inputs) inputs.push_back(Take(input, values));
    const OpRef function = step.builtin ? nullptr : step.function.lock();
    step_site.request = step.device.get();
    step_site.node = absl::HashOf(site.node, step.name_hash);
    if (names_nodes) step_site.node_name = Intern(step.node_name);
    Handles outputs;
    const absl::Status status =
        Call(step_site, {function ? function : step.builtin, step.attrs, inputs}, outputs);
    if (!status.ok()) return AtNode(step.node_name, status);
    for (size_t i = 0; i < outputs.size(); ++i) {
      if (step.outputs[i] != kUnused) values[step.outputs[i]] = std::move(outputs[i]);
    }
  }
  for (Operand result : results_) results.push_back(Take(result, values));
  return absl::OkStatus();
}

}  // namespace keen
