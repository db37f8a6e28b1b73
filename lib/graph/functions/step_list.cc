#include "lib/graph/functions/step_list.h"

#include "lib/graph/functions/dataflow/lowered_ops.h"
#include "lib/host_ops/function_ops.h"
#include "lib/host_ops/strings/murmur.h"
#include "lib/ops/named_attrs.h"
#include "lib/runtime/context/function_library.h"

namespace keen {
namespace {

bool IsLibraryFunction(const OpRef& op) { return IsFunction(op) && !dataflow::IsLoweredOp(*op); }

// A saved random state names nodes by their identities, so those are the same in every process.
uint64_t Combine(uint64_t caller, uint64_t name_hash) {
  const std::array words = {caller, name_hash};
  return host_ops::MurmurHash({reinterpret_cast<const char*>(words.data()), sizeof words});
}

uint64_t IdentityOfNode(uint64_t caller, const StepList::Node& node) {
  return node.name.empty() ? caller : Combine(caller, node.name_hash);
}

uint64_t IdentityInFrame(uint64_t caller, const StepList::Frame* frame) {
  if (frame == nullptr) return caller;
  return IdentityInside(IdentityOfNode(IdentityInFrame(caller, frame->outer.get()), *frame->call),
                        frame->function_name, frame->is_never_inlined);
}

absl::Status AtNodeIfNamed(const StepList::Node& node, const absl::Status& status) {
  return node.name.empty() ? status : AtNode(node.name, status);
}

class GraphReader {
 public:
  explicit GraphReader(BodyGraph& graph) : graph_(graph), outputs_(graph.nodes.size()) {}

  absl::StatusOr<StepList> Read() && {
    KEEN_ASSIGN_OR_RETURN(const std::vector<int> order, OrderNodes(graph_));
    for (DType dtype : graph_.argument_dtypes) list_.arguments.push_back(list_.AddValue({dtype}));
    // Pruned nodes count too: another callee might have been stateful.
    for (const BodyGraph::Node& node : graph_.nodes) {
      if (IsLibraryFunction(node.op)) list_.callees[node.op->name] = node.op;
    }
    for (const OpRef& function : graph_.consulted) list_.callees[function->name] = function;
    for (int node : order) KEEN_RETURN_IF_ERROR(AtNode(graph_.nodes[node].name, AddNode(node)));
    for (const BodyGraph::Value& value : graph_.results) {
      KEEN_ASSIGN_OR_RETURN(list_.results.emplace_back(), Find(value));
    }
    return std::move(list_);
  }

 private:
  absl::StatusOr<int> Find(BodyGraph::Value value) const {
    const auto& values =
        value.node == BodyGraph::kArguments ? list_.arguments : outputs_[value.node];
    if (value.index >= 0 && value.index < std::ssize(values)) return values[value.index];
    return InvalidArgument("uses output ", value.index, " of a node that has ", values.size());
  }

  absl::Status AddNode(int index) {
    BodyGraph::Node& node = graph_.nodes[index];
    std::vector<int> inputs;
    for (const BodyGraph::Value& value : node.inputs) {
      KEEN_ASSIGN_OR_RETURN(inputs.emplace_back(), Find(value));
    }
    const auto is_variant = [&](int input) { return list_.values[input].dtype == DType::kVariant; };
    if (std::ranges::any_of(inputs, is_variant)) UseVariantForm(node);
    KEEN_ASSIGN_OR_RETURN(const absl::Span<const int> outputs,
                          list_.AddCall(node.name, node.op, node.attrs, inputs, node.device));
    outputs_[index].assign(outputs.begin(), outputs.end());
    if (IsConstantOp(*node.op)) {
      KEEN_ASSIGN_OR_RETURN(Tensor value,
                            ConstantValue(list_.steps.back().node->signature, Device::Host()));
      list_.values[outputs[0]] = {value.type.dtype, MakeRef<Handle>(value), /*is_static=*/true};
    }
    if (IsConstantOp(*node.op) || node.op->name == "NoOp") list_.steps.pop_back();
    return absl::OkStatus();
  }

  BodyGraph& graph_;
  StepList list_;
  std::vector<std::vector<int>> outputs_;  // by node
};

}  // namespace

void UseVariantForm(BodyGraph::Node& node) {
  const OpDef* form = FindVariantForm(*node.op);
  if (form == nullptr) return;
  node.attrs = PositionAttrs(*form, NameAttrs(*node.op, node.attrs));
  node.op = BuiltinRef(*form);
}

uint64_t IdentityInside(uint64_t caller, absl::string_view function, bool is_never_inlined) {
  return Combine(is_never_inlined ? 0 : caller, host_ops::MurmurHash(function));
}

bool ReadsOnlyShapes(const StepList::Node& node) {
  return node.Is("Shape") || node.Is("ShapeN") || node.Is("Size") || node.Is("Rank");
}

uint64_t StepList::Step::Identity(uint64_t caller) const {
  if (given_identity) return *given_identity;
  return IdentityOfNode(IdentityInFrame(caller, frame.get()), *node);
}

absl::Status StepList::Step::Explain(const absl::Status& status) const {
  absl::Status explained = AtNodeIfNamed(*node, status);
  for (const Frame* in = frame.get(); in != nullptr; in = in->outer.get()) {
    explained = WithContext(in->function_name, explained);
    if (in->call->builtin) explained = WithContext(in->call->builtin->name, explained);
    explained = AtNodeIfNamed(*in->call, explained);
  }
  return explained;
}

absl::StatusOr<StepList> StepList::From(BodyGraph graph) { return GraphReader(graph).Read(); }

std::shared_ptr<StepList::Node> StepList::NewNode(const OpRef& op) {
  auto node = std::make_shared<Node>();
  if (IsLibraryFunction(op)) {
    callees[op->name] = node->function = op;
  } else {
    node->builtin = BuiltinRef(*op);
    node->lowered = op;
  }
  return node;
}

absl::StatusOr<absl::Span<const int>> StepList::AddCall(std::string name, const OpRef& op,
                                                        const AttrValues& attrs,
                                                        absl::Span<const int> inputs,
                                                        absl::string_view device) {
  std::shared_ptr<Node> node = NewNode(op);
  node->name_hash = host_ops::MurmurHash(name);
  node->name = std::move(name);
  std::vector<DType> dtypes;
  for (const int input : inputs) dtypes.push_back(values[input].dtype);
  KEEN_ASSIGN_OR_RETURN(node->signature, Bind(*op, attrs, dtypes));
  if (!device.empty()) {
    KEEN_ASSIGN_OR_RETURN(node->device, DeviceSpec::Parse(device));
  }
  node->is_traceable = node->builtin && std::ranges::all_of(dtypes, FitsAccelerators) &&
                       std::ranges::all_of(node->signature.output_dtypes, FitsAccelerators);
  return AddStep({std::move(node), nullptr, {inputs.begin(), inputs.end()}});
}

absl::Span<const int> StepList::AddStep(Step step) {
  const bool is_static =
      step.node->is_pure() &&
      (ReadsOnlyShapes(*step.node) ||
       std::ranges::all_of(step.inputs, [&](int input) { return values[input].is_static; }));
  step.outputs.clear();
  for (const DType dtype : step.node->signature.output_dtypes)
    step.outputs.push_back(AddValue({dtype, nullptr, is_static}));
  return steps.emplace_back(std::move(step)).outputs;
}

bool StepList::IsCurrent(const FunctionTable& functions) const {
  return std::ranges::all_of(callees, [&](const auto& callee) {
    const std::shared_ptr<const Function> current = functions.Find(callee.first);
    return current && &current->op == callee.second.lock().get();
  });
}

}  // namespace keen
