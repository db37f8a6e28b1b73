#include "lib/graph/functions/dataflow/dataflow_ops.h"

#include "lib/ops/op_context.h"
#include "lib/ops/shapes/shape_context.h"
#include "lib/runtime/eager/dispatch.h"

namespace keen {
namespace {

struct OnlyInGraphs {
  absl::Status operator()(HostCall& /*call*/) const {
    return Error(absl::StatusCode::kUnimplemented,
                 "runs only in a graph or a function; use If or While");
  }

  FlowRole role;
};

absl::Status Select(HostCall& call) {
  KEEN_ASSIGN_OR_RETURN(const int64_t index, call.IntegerInput(0));
  const int64_t count = std::ssize(call.inputs) - 1;
  if (index < 0 || index >= count)
    return InvalidArgument("index is ", index, ", but there are ", count, " inputs");
  call.outputs.push_back(*call.inputs[index + 1]);
  return absl::OkStatus();
}

// Wherever an output is live, it is the first input.
void Forwards(ShapeContext& op) { std::ranges::fill(op.outputs(), op.input(0)); }

// The first output is one of the last argument's tensors.
void Chooses(ShapeContext& op) {
  const auto options = op.input_list(static_cast<int>(op.signature().op->inputs.size()) - 1);
  PartialShape shape = options[0].shape;
  for (const ValueInfo& option : options) shape = Either(shape, option.shape);
  op.Return(shape);
}

// A loop is built on its first turn's values, but a variable's shape may change in later ones.
void Enters(ShapeContext& op) {
  if (op.attr<bool>("is_constant")) return Forwards(op);
  op.Return({}).contents = op.input(0).contents;
}

// `prefix` is "Ref" for the ops that pass a variable on, and not its value.
void DefineRoutingOps(OpRegistry& registry, absl::string_view prefix) {
  const auto define = [&](absl::string_view name) {
    return registry.Define(absl::StrCat(prefix, name)).Type("T");
  };
  define("Switch")
      .Input("data: T")
      .Input("pred: bool []")
      .Output("output_false: T")
      .Output("output_true: T")
      .Shapes(Forwards)
      .RunOnHost(OnlyInGraphs{FlowRole::kSwitch});
  define("Merge")
      .Count("N", 1)
      .Input("inputs: N * T")
      .Output("output: T")
      .Output("value_index: i32 []")
      .Shapes(Chooses)
      .RunOnHost(OnlyInGraphs{FlowRole::kMerge});
  define("Enter")
      .Attr({.name = "frame_name", .kind = AttrKind::kString})
      .Attr("is_constant", false)
      .Attr("parallel_iterations", int64_t{10})
      .Input("data: T")
      .Output("output: T")
      .Shapes(prefix.empty() ? Enters : LikeEachInput)
      .RunOnHost(OnlyInGraphs{FlowRole::kEnter});
  define("Exit")
      .Input("data: T")
      .Output("output: T")
      .Shapes(LikeEachInput)
      .RunOnHost(OnlyInGraphs{FlowRole::kExit});
  define("NextIteration")
      .Input("data: T")
      .Output("output: T")
      .Shapes(LikeEachInput)
      .RunOnHost(OnlyInGraphs{FlowRole::kNextIteration});
}

}  // namespace

void DefineDataflowOps(OpRegistry& registry) {
  DefineRoutingOps(registry, "");
  DefineRoutingOps(registry, "Ref");
  registry.Define("LoopCond")
      .Input("input: bool")
      .Output("output: bool []")
      .RunOnHost(OnlyInGraphs{FlowRole::kLoopCond});
  registry.Define("ControlTrigger").RunOnHost(OnlyInGraphs{FlowRole::kControlTrigger});
  registry.Define("RefIdentity")
      .Type("T")
      .Input("input: T")
      .Output("output: T")
      .Shapes(Forwards)
      .Expand([](OpContext& op) { op.Return(op.input(0)); });
  registry.Define("RefSelect")
      .Type("T")
      .Count("N", 1)
      .Input("index: i32 []")
      .Input("inputs: N * T")
      .Output("output: T")
      .Shapes(Chooses)
      .NoGradient()
      .RunOnHost(Select);
}

FlowRole FlowRoleOf(const OpDef& op) {
  const auto* function = op.host_function.target<OnlyInGraphs>();
  return function != nullptr ? function->role : FlowRole::kNone;
}

}  // namespace keen
