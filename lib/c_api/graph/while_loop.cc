// A loop built in two graphs of its own, which become the functions of a While node.
#include "lib/c_api/graph/objects.h"
#include "lib/graph/to_function.h"

using namespace keen;
using namespace keen::c_api;
using graph::Graph;
using graph::Port;

namespace {

// What a TF_WhileParams points to. Its base is the condition's graph, by which it is found.
struct Loop : TF_Graph {
  TF_Graph body;
  std::shared_ptr<Graph> parent;
  std::vector<Port> initial_values;
  std::vector<TF_Output> cond_inputs;
  std::vector<TF_Output> body_inputs;
  std::vector<TF_Output> body_outputs;
};

std::unique_ptr<Loop> TakeLoop(const TF_WhileParams* params) {
  return std::unique_ptr<Loop>(params != nullptr ? static_cast<Loop*>(params->cond_graph)
                                                 : nullptr);
}

// Gives `part` the parent's functions, and a placeholder for each loop variable.
absl::StatusOr<std::vector<TF_Output>> StartPart(const Loop& loop, absl::string_view name,
                                                 TF_Graph& part) {
  part.value = std::make_shared<Graph>(loop.parent->ops());
  part.value->functions() = loop.parent->functions();
  std::vector<TF_Output> inputs;
  for (Port value : loop.initial_values) {
    graph::NodeSpec spec;
    spec.def.set_op("Placeholder");
    spec.def.set_name(absl::StrCat(name, "_input", inputs.size()));
    (*spec.def.mutable_attr())["dtype"].set_type(static_cast<int>(InfoOf(value).dtype));
    KEEN_ASSIGN_OR_RETURN(const graph::Node* node, part.value->Add(std::move(spec)));
    inputs.push_back({Wrap(node), 0});
  }
  return inputs;
}

absl::StatusOr<Loop*> StartLoop(TF_Graph* graph, const TF_Output* inputs, int num_inputs) {
  KEEN_REQUIRE_NON_NULL(graph);
  if (num_inputs == 0) return InvalidArgument("a loop needs at least one input");
  auto loop = std::make_unique<Loop>();
  loop->parent = graph->value;
  const auto lock = graph->value->Lock();
  KEEN_ASSIGN_OR_RETURN(loop->initial_values, UnwrapEach("inputs", inputs, num_inputs));
  for (Port value : loop->initial_values) KEEN_RETURN_IF_ERROR(graph->value->CheckOutput(value));
  KEEN_ASSIGN_OR_RETURN(loop->cond_inputs, StartPart(*loop, "cond", *loop));
  KEEN_ASSIGN_OR_RETURN(loop->body_inputs, StartPart(*loop, "body", loop->body));
  loop->body_outputs.assign(num_inputs, {nullptr, -1});
  return loop.release();
}

// Adds `part` as a function, with those that it has, and returns its name.
absl::StatusOr<std::string> AddPart(const Graph& part, absl::string_view name,
                                    absl::Span<const TF_Output> inputs,
                                    absl::Span<const TF_Output> outputs,
                                    absl::Span<const DType> dtypes,
                                    graph::GraphFunctions& functions) {
  const auto lock = part.Lock();
  graph::FunctionSpec spec{.name = absl::StrCat("while_", name), .append_hash = true};
  for (TF_Output input : inputs) spec.inputs.push_back(Unwrap(input));
  for (size_t i = 0; i < outputs.size(); ++i) {
    const Port output = spec.outputs.emplace_back(Unwrap(outputs[i]));
    const std::string context = absl::StrCat("output ", i, " of the loop's ", name);
    KEEN_RETURN_IF_ERROR(WithContext(context, part.CheckOutput(output)));
    if (InfoOf(output).dtype == dtypes[i]) continue;
    return InvalidArgument(context, " is ", Name(InfoOf(output).dtype), "; expected ",
                           Name(dtypes[i]));
  }
  KEEN_ASSIGN_OR_RETURN(const proto::FunctionDef def, ToFunction(part, spec));
  KEEN_RETURN_IF_ERROR(functions.Add(part.functions().ToLibrary()));
  KEEN_RETURN_IF_ERROR(functions.Add(def));
  return def.signature().name();
}

absl::StatusOr<const graph::Node*> FinishLoop(const Loop& loop, const TF_WhileParams& params) {
  KEEN_REQUIRE_NON_NULL(params.name);
  Graph& parent = *loop.parent;
  const auto lock = parent.Lock();
  std::vector<DType> dtypes;
  dtypes.reserve(loop.initial_values.size());
  for (Port value : loop.initial_values) dtypes.push_back(InfoOf(value).dtype);

  graph::GraphFunctions functions = parent.functions();
  graph::NodeSpec spec{.inputs = loop.initial_values};
  spec.def.set_op("While");
  spec.def.set_name(params.name);
  // The body may change the shapes.
  auto& shapes = *(*spec.def.mutable_attr())["output_shapes"].mutable_list();
  for (size_t i = 0; i < dtypes.size(); ++i) shapes.add_shape()->set_unknown_rank(true);
  KEEN_ASSIGN_OR_RETURN(*(*spec.def.mutable_attr())["cond"].mutable_func()->mutable_name(),
                        AddPart(*loop.value, "cond", loop.cond_inputs, {params.cond_output},
                                {DType::kBool}, functions));
  KEEN_ASSIGN_OR_RETURN(
      *(*spec.def.mutable_attr())["body"].mutable_func()->mutable_name(),
      AddPart(*loop.body.value, "body", loop.body_inputs, loop.body_outputs, dtypes, functions));
  KEEN_ASSIGN_OR_RETURN(const graph::Node* node, parent.Add(std::move(spec)));
  parent.functions() = std::move(functions);
  return node;
}

}  // namespace

TF_WhileParams TF_NewWhile(TF_Graph* graph, TF_Output* inputs, int num_inputs, TF_Status* status) {
  Loop* loop = Guard<Loop*>(status, nullptr, [&] { return StartLoop(graph, inputs, num_inputs); });
  if (loop == nullptr) return {};
  return {num_inputs,
          loop,
          loop->cond_inputs.data(),
          {nullptr, -1},
          &loop->body,
          loop->body_inputs.data(),
          loop->body_outputs.data(),
          nullptr};
}

void TF_FinishWhile(const TF_WhileParams* params, TF_Status* status, TF_Output* outputs) {
  const std::unique_ptr<Loop> loop = TakeLoop(params);
  Guard(status, [&]() -> absl::Status {
    if (loop == nullptr) return InvalidArgument("params do not come from TF_NewWhile");
    KEEN_REQUIRE_NON_NULL(outputs);
    KEEN_ASSIGN_OR_RETURN(const graph::Node* node, FinishLoop(*loop, *params));
    for (int i = 0; i < loop->initial_values.size(); ++i) outputs[i] = {Wrap(node), i};
    return absl::OkStatus();
  });
}

void TF_AbortWhile(const TF_WhileParams* params) { TakeLoop(params).reset(); }
