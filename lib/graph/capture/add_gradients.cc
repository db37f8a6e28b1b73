#include "lib/graph/capture/add_gradients.h"

#include "absl/cleanup/cleanup.h"
#include "absl/container/flat_hash_set.h"
#include "lib/autodiff/call_gradient.h"
#include "lib/autodiff/tape.h"
#include "lib/graph/binding.h"
#include "lib/graph/capture/graph_tracer.h"
#include "lib/ops/named_attrs.h"

namespace keen {
namespace {

using graph::Node;
using graph::Port;
using Ports = absl::Span<const Port>;

// The gradients that TF_GraphCopyFunction has given to functions.
absl::StatusOr<std::shared_ptr<GradientRegistry>> FunctionGradients(const graph::Graph& graph) {
  auto registry = std::make_shared<GradientRegistry>();
  for (const auto& [function, gradient] : graph.functions().gradients()) {
    KEEN_RETURN_IF_ERROR(
        registry->Register(function, [&graph, name = gradient](BackwardCall& call) -> absl::Status {
          KEEN_ASSIGN_OR_RETURN(const OpRef op, graph.FindOp(name));
          KEEN_ASSIGN_OR_RETURN(const Handles inputs, InputsAndGradients(call));
          const AttrValues attrs = PositionAttrs(*op, NameAttrs(*call.op, call.attrs));
          Handles results;
          KEEN_RETURN_IF_ERROR(Call(call.site, {op, attrs, inputs}, results));
          if (results.size() != call.inputs.size()) {
            return InvalidArgument(name, " has ", results.size(), " results; expected ",
                                   call.inputs.size());
          }
          call.input_gradients = std::move(results);
          return absl::OkStatus();
        }));
  }
  return registry;
}

class GraphTape {
 public:
  explicit GraphTape(Context& context)
      : tracer_(*GraphTracer::Of(context)), tape_(context, /*is_persistent=*/false) {}

  absl::StatusOr<std::vector<Port>> Gradient(Ports targets, Ports seeds, Ports sources) {
    KEEN_ASSIGN_OR_RETURN(auto registry, FunctionGradients(tracer_.graph()));
    tape_.UseRegistry(std::move(registry));
    KEEN_RETURN_IF_ERROR(RecordAncestors(targets, sources));
    KEEN_ASSIGN_OR_RETURN(const Handles gradients,
                          tape_.Gradient({&tape_.context()}, HandlesOf(targets), HandlesOf(seeds),
                                         HandlesOf(sources)));
    std::vector<Port> ports;
    for (const Ref<Handle>& gradient : gradients) {
      KEEN_ASSIGN_OR_RETURN(ports.emplace_back(),
                            gradient ? tracer_.PortOf(*gradient) : Port{nullptr, -1});
    }
    return ports;
  }

 private:
  Handles HandlesOf(Ports ports) {
    Handles handles;
    for (Port port : ports) {
      Ref<Handle>& handle = handles_[port];
      if (!handle) handle = tracer_.HandleOf(port);
      handles.push_back(handle);
    }
    return handles;
  }

  absl::Status Record(const Node& node) {
    if (!node.op) {
      return Error(absl::StatusCode::kNotFound, node.def.op(), ": has no gradient, and node \"",
                   node.name(), "\" needs one");
    }
    const Handles inputs = HandlesOf(node.inputs);
    KEEN_ASSIGN_OR_RETURN(const graph::Binding binding,
                          graph::BindNode(*node.op, node.def.attr(), DTypesOf(inputs)));
    // TF_SetAttr never takes outputs from a node.
    if (const size_t count = binding.signature.output_dtypes.size(); count != node.outputs.size()) {
      return InvalidArgument("node \"", node.name(), "\" has ", node.outputs.size(),
                             " outputs, but its attributes give ", count);
    }
    std::vector<Port> outputs;
    outputs.reserve(node.outputs.size());
    for (int i = 0; i < node.outputs.size(); ++i) outputs.push_back({&node, i});
    tape_.Observe({node.op, binding.signature.attrs, inputs}, HandlesOf(outputs));
    return absl::OkStatus();
  }

  absl::Status RecordAncestors(Ports targets, Ports sources) {
    const auto producers = [](Ports ports) {
      std::vector<const Node*> nodes;
      for (Port port : ports) nodes.push_back(port.node);
      return nodes;
    };
    absl::flat_hash_map<const Node*, std::vector<Port>> unreached;
    for (Port source : sources) unreached[source.node].push_back(source);
    absl::flat_hash_set<const Node*> dependent;
    for (const Node* node : graph::PostOrder(producers(targets), [&](const Node& consumer) {
           return producers(consumer.inputs);
         })) {
      if (std::ranges::any_of(node->inputs,
                              [&](Port input) { return dependent.contains(input.node); })) {
        KEEN_RETURN_IF_ERROR(Record(*node));
        dependent.insert(node);
      }
      if (const auto own = unreached.extract(node)) {
        for (const Ref<Handle>& source : HandlesOf(own.mapped())) tape_.Watch(source);
        dependent.insert(node);
      }
    }
    for (Port source : sources) {
      if (unreached.contains(source.node))
        return InvalidArgument("no y is computed from \"", source.node->name(), "\"");
    }
    return absl::OkStatus();
  }

  GraphTracer& tracer_;
  Tape tape_;
  absl::flat_hash_map<Port, Ref<Handle>> handles_;
};

}  // namespace

absl::StatusOr<std::vector<Port>> AddGradients(const std::shared_ptr<graph::Graph>& graph,
                                               const std::optional<std::string>& prefix,
                                               Ports targets, Ports seeds, Ports sources) {
  const auto lock = graph->Lock();
  for (Ports ports : {targets, seeds, sources}) {
    for (Port port : ports) KEEN_RETURN_IF_ERROR(graph->CheckOutput(port));
  }
  if (prefix && graph->IsNameUsed(*prefix))
    return InvalidArgument("the graph has nodes under the prefix \"", *prefix, "\" already");
  KEEN_ASSIGN_OR_RETURN(
      const Ref<Context> context,
      GraphTracer::NewContext(graph, (prefix ? *prefix : graph->UniqueName("gradients")) + "/"));
  absl::Cleanup undo = [&, node_count = graph->node_count()] { graph->Truncate(node_count); };
  KEEN_ASSIGN_OR_RETURN(std::vector<Port> gradients,
                        GraphTape(*context).Gradient(targets, seeds, sources));
  std::move(undo).Cancel();
  return gradients;
}

}  // namespace keen
