#include "lib/graph/functions/control_flow_ops.h"

#include "lib/graph/functions/dataflow/dataflow_ops.h"
#include "lib/graph/functions/function.h"
#include "lib/graph/functions/repeated_body.h"
#include "lib/host_ops/lists/tensor_list.h"
#include "lib/ops/named_attrs.h"
#include "lib/ops/shapes/shape_context.h"
#include "lib/runtime/eager/call.h"
#include "lib/runtime/trace/trace.h"
#include "lib/support/statistics.h"
#include "lib/support/string_elements.h"

namespace keen {
namespace {

struct Callee {
  static absl::StatusOr<Callee> Find(const CallSite& site, const FunctionRef& function) {
    KEEN_ASSIGN_OR_RETURN(OpRef op, FindOp(site, function->name));
    AttrValues attrs = PositionAttrs(*op, *function);
    KEEN_RETURN_IF_ERROR(CheckAttrsAreGiven(*op, attrs));
    return Callee{std::move(op), std::move(attrs)};
  }
  static absl::StatusOr<Callee> Find(const CompositeCall& call, absl::string_view attr) {
    return Find(call.site, call.signature.attr<FunctionRef>(attr));
  }

  absl::Status Run(const CallSite& site, HandleSpan inputs, Handles& outputs) const {
    return Call(site, {op, attrs, inputs}, outputs);
  }

  OpRef op;
  AttrValues attrs;
};

// A scalar is true unless it is zero or an empty string, and any other tensor if it has elements.
absl::StatusOr<bool> IsTrue(const Handle& predicate) {
  KEEN_ASSIGN_OR_RETURN(const Tensor* tensor, predicate.Await());
  if (tensor->type.rank() != 0) return tensor->type.element_count() != 0;
  KEEN_ASSIGN_OR_RETURN(const HostTensor value, tensor->Evaluate());
  const DType dtype = value.type.dtype;
  if (dtype == DType::kString) return !StringAt(value, 0).empty();
  if (kMachineTypes.Contains(dtype)) return value.At<double>(0) != 0;
  return InvalidArgument("a condition of dtype ", Name(dtype), " is neither true nor false");
}

absl::Status PartitionedCall(CompositeCall& call) {
  KEEN_ASSIGN_OR_RETURN(const Callee callee, Callee::Find(call, "f"));
  return callee.Run(call.site, call.inputs, call.outputs);
}

absl::Status If(CompositeCall& call) {
  KEEN_ASSIGN_OR_RETURN(const Callee then_branch, Callee::Find(call, "then_branch"));
  KEEN_ASSIGN_OR_RETURN(const Callee else_branch, Callee::Find(call, "else_branch"));
  KEEN_ASSIGN_OR_RETURN(const bool holds, IsTrue(*call.inputs[0]));
  return (holds ? then_branch : else_branch).Run(call.site, call.inputs.subspan(1), call.outputs);
}

absl::Status Case(CompositeCall& call) {
  std::vector<Callee> branches;
  for (const FunctionRef& branch : call.signature.attr<std::vector<FunctionRef>>("branches")) {
    KEEN_ASSIGN_OR_RETURN(branches.emplace_back(), Callee::Find(call.site, branch));
  }
  KEEN_ASSIGN_OR_RETURN(const HostTensor selector, call.inputs[0]->Evaluate());
  if (selector.type.rank() != 0)
    return InvalidArgument("branch_index is ", ToString(selector.type), "; expected a scalar");
  const auto index = selector.At<int64_t>(0);
  const Callee& taken =
      index >= 0 && index < std::ssize(branches) ? branches[index] : branches.back();
  return taken.Run(call.site, call.inputs.subspan(1), call.outputs);
}

// The body and then the condition, as one list that gives the state and the predicate.
absl::StatusOr<std::shared_ptr<RepeatedBody>> MakeTurn(const Callee& condition, const Callee& body,
                                                       HandleSpan state) {
  StepList list;
  for (const Ref<Handle>& value : state) list.arguments.push_back(list.AddValue({value->dtype()}));
  KEEN_ASSIGN_OR_RETURN(const absl::Span<const int> next,
                        list.AddCall("", body.op, body.attrs, list.arguments));
  list.results.assign(next.begin(), next.end());
  KEEN_ASSIGN_OR_RETURN(const absl::Span<const int> answers,
                        list.AddCall("", condition.op, condition.attrs, list.results));
  list.results.push_back(answers[0]);
  return std::make_shared<RepeatedBody>(std::make_shared<Body>(std::move(list)), /*is_loop=*/true);
}

// The condition has run on `state`, and has given one result.
absl::StatusOr<std::shared_ptr<RepeatedBody>> FindTurn(const CallSite& site,
                                                       const Callee& condition, const Callee& body,
                                                       HandleSpan state) {
  const auto tested = DefinedFunction::Of(site, *condition.op);
  const auto repeated = DefinedFunction::Of(site, *body.op);
  if (!tested || !repeated || !condition.attrs.empty() || !body.attrs.empty())
    return MakeTurn(condition, body, state);
  if (std::shared_ptr<RepeatedBody> turn = repeated->loops.Find(tested->id);
      turn && turn->IsCurrent(*site.functions))
    return turn;
  KEEN_ASSIGN_OR_RETURN(std::shared_ptr<RepeatedBody> turn, MakeTurn(condition, body, state));
  repeated->loops.Replace(tested->id, turn, /*weight=*/1);
  return turn;
}

absl::Status While(CompositeCall& call) {
  KEEN_ASSIGN_OR_RETURN(const Callee condition, Callee::Find(call, "cond"));
  KEEN_ASSIGN_OR_RETURN(const Callee body, Callee::Find(call, "body"));
  Handles answers;
  KEEN_RETURN_IF_ERROR(condition.Run(call.site, call.inputs, answers));
  if (answers.size() != 1)
    return InvalidArgument("cond has ", answers.size(), " results; expected 1");
  call.outputs.assign(call.inputs.begin(), call.inputs.end());
  call.outputs.push_back(std::move(answers[0]));
  return RunTurns(call.site, call.outputs, IsTrue,
                  [&] { return FindTurn(call.site, condition, body, call.inputs); });
}

absl::Status For(CompositeCall& call) {
  KEEN_ASSIGN_OR_RETURN(const Callee body, Callee::Find(call, "body"));
  KEEN_ASSIGN_OR_RETURN(const int64_t start, ReadInt(call, 0));
  KEEN_ASSIGN_OR_RETURN(const int64_t limit, ReadInt(call, 1));
  KEEN_ASSIGN_OR_RETURN(const int64_t delta, ReadInt(call, 2));
  if (start != limit && (limit - start < 0 ? delta >= 0 : delta <= 0))
    return InvalidArgument("steps of ", delta, " never lead from ", start, " to ", limit);
  Handles& state = call.outputs;
  state.assign(call.inputs.begin() + 3, call.inputs.end());
  for (int64_t i = start; delta > 0 ? i < limit : i > limit; i += delta) {
    TraceOf(call.site).Flush().IgnoreError();
    Handles arguments = std::exchange(state, {});
    KEEN_ASSIGN_OR_RETURN(Ref<Handle> index, IntTensor(DType::kI32, {}, {i}));
    arguments.insert(arguments.begin(), std::move(index));
    KEEN_RETURN_IF_ERROR(CheckCancellation(call.site));
    KEEN_RETURN_IF_ERROR(body.Run(call.site, arguments, state));
    if (DTypesOf(state) != call.signature.output_dtypes)
      return InvalidArgument("the results of body are not of the dtypes T");
  }
  return absl::OkStatus();
}

absl::Status ToBool(CompositeCall& call) {
  KEEN_ASSIGN_OR_RETURN(const bool holds, IsTrue(*call.inputs[0]));
  KEEN_ASSIGN_OR_RETURN(call.outputs.emplace_back(), IntTensor(DType::kBool, {}, {holds ? 1 : 0}));
  return absl::OkStatus();
}

// One past the names if the device's type is not among them.
absl::Status DeviceIndex(CompositeCall& call) {
  const auto& names = call.signature.attr<std::vector<std::string>>("device_names");
  const int64_t index = std::ranges::find(names, call.site.outer_device->spec.type) - names.begin();
  KEEN_ASSIGN_OR_RETURN(call.outputs.emplace_back(), IntTensor(DType::kI32, {}, {index}));
  return absl::OkStatus();
}

// Each call is a batch of its own, so none waits for others.
absl::Status BatchFunction(CompositeCall& call) {
  KEEN_ASSIGN_OR_RETURN(const Dims first, ShapeOf(*call.inputs[0]));
  for (const Ref<Handle>& input : call.inputs.first(call.signature.input_starts[1])) {
    KEEN_ASSIGN_OR_RETURN(const Dims shape, ShapeOf(*input));
    if (shape.empty() || shape[0] != first[0]) {
      return InvalidArgument("in_tensors have the shapes ", ToString(first), " and ",
                             ToString(shape), "; expected one size for the first axis");
    }
  }
  return PartitionedCall(call);
}

AttrDef TypeList(const char* name, int64_t minimum = 0) {
  return {.name = name, .kind = AttrKind::kType, .is_list = true, .minimum = minimum};
}

AttrDef FunctionAttr(const char* name) { return {.name = name, .kind = AttrKind::kFunction}; }

// A loop that declares no shapes keeps those of its inputs. Its resources pass through it.
void LoopShapes(ShapeContext& op) {
  if (op.attr<std::vector<PartialShape>>("output_shapes").empty()) return LikeEachInput(op);
  DeclaredShapes(op);
  for (size_t i = 0; i < op.outputs().size(); ++i) {
    if (op.inputs()[i].dtype == DType::kResource)
      op.outputs()[i].contents = op.inputs()[i].contents;
  }
}

void DefineVariants(OpRegistry& registry, bool is_stateful) {
  // Effects are those of the ops inside, which answer for themselves.
  const auto define = [&](absl::string_view stateful_name, absl::string_view stateless_name) {
    return is_stateful ? registry.Define(stateful_name).Stateful().WithoutEffects().MayBlock()
                       : registry.Define(stateless_name).MayBlock();
  };
  define("StatefulPartitionedCall", "PartitionedCall")
      .Attr(TypeList("Tin"))
      .Attr(TypeList("Tout"))
      .Attr(FunctionAttr("f"))
      .Attr("config", std::string())
      .Attr("config_proto", std::string())
      .Attr("executor_type", std::string())
      .Input("args: Tin")
      .Output("output: Tout")
      .Compose(PartitionedCall);
  define("If", "StatelessIf")
      .Type("Tcond")
      .Attr(TypeList("Tin"))
      .Attr(TypeList("Tout"))
      .Attr(FunctionAttr("then_branch"))
      .Attr(FunctionAttr("else_branch"))
      .Attr("output_shapes", std::vector<PartialShape>())
      .Input("cond: Tcond")
      .Input("input: Tin")
      .Output("output: Tout")
      .Shapes(DeclaredShapes)
      .Compose(If);
  define("Case", "StatelessCase")
      .Attr(TypeList("Tin"))
      .Attr(TypeList("Tout"))
      .Attr({.name = "branches", .kind = AttrKind::kFunction, .is_list = true, .minimum = 1})
      .Attr("output_shapes", std::vector<PartialShape>())
      .Input("branch_index: i32")
      .Input("input: Tin")
      .Output("output: Tout")
      .Shapes(DeclaredShapes)
      .Compose(Case);
  define("While", "StatelessWhile")
      .Attr(TypeList("T"))
      .Attr(FunctionAttr("cond"))
      .Attr(FunctionAttr("body"))
      .Attr("output_shapes", std::vector<PartialShape>())
      .Attr("parallel_iterations", int64_t{10})
      .Input("input: T")
      .Output("output: T")
      .Shapes(LoopShapes)
      .Compose(While);
}

void DefineBatchFunction(OpRegistry& registry) {
  OpDefBuilder op = registry.Define("BatchFunction").MayBlock().Attr(FunctionAttr("f"));
  for (const char* name : {"num_batch_threads", "max_batch_size", "batch_timeout_micros"})
    op.Attr({.name = name, .kind = AttrKind::kInt});
  op.Attr("max_enqueued_batches", int64_t{10})
      .Attr("allowed_batch_sizes", Dims())
      .Attr("container", std::string())
      .Attr("shared_name", std::string())
      .Attr("batching_queue", std::string())
      .Attr("low_priority_max_batch_size", int64_t{0})
      .Attr("low_priority_batch_timeout_micros", int64_t{0})
      .Attr("low_priority_allowed_batch_sizes", Dims())
      .Attr("low_priority_max_enqueued_batches", int64_t{0})
      .Choice("mixed_priority_policy", {"low_priority_padding_with_max_batch_size",
                                        "low_priority_padding_with_next_allowed_batch_size",
                                        "priority_isolation", "priority_merge"})
      .Choice("batch_padding_policy", {"PAD_UP", "BATCH_DOWN", "MINIMIZE_TPU_COST_PER_REQUEST"})
      .Attr(TypeList("Tin", 1))
      .Attr(TypeList("Tcaptured"))
      .Attr(TypeList("Tout", 1))
      .Attr("enable_large_batch_splitting", false)
      .Input("in_tensors: Tin")
      .Input("captured_tensors: Tcaptured")
      .Output("out_tensors: Tout [...]")
      .Compose(BatchFunction);
}

}  // namespace

// Each turn is a trace of its own, so neither plans nor memory depend on the number of turns. What
// cannot run stays pending, and fails whoever needs it.
absl::Status RunTurns(
    const CallSite& site, Handles& state,
    absl::FunctionRef<absl::StatusOr<bool>(const Handle&)> is_true,
    absl::FunctionRef<absl::StatusOr<std::shared_ptr<RepeatedBody>>()> find_turn) {
  std::shared_ptr<RepeatedBody> turn;
  RepeatedBody::InvariantsRef invariants;
  while (true) {
    TraceOf(site).Flush().IgnoreError();
    KEEN_ASSIGN_OR_RETURN(const bool goes_on, is_true(*state.back()));
    state.pop_back();
    if (!goes_on) return absl::OkStatus();
    if (site.cancellation != nullptr) KEEN_RETURN_IF_ERROR(site.cancellation->Check());
    if (!turn) {
      KEEN_ASSIGN_OR_RETURN(turn, find_turn());
    }
    KEEN_RETURN_IF_ERROR(turn->Run(site, std::exchange(state, {}), invariants, state));
    Count(KEEN_COUNTER_OPS);
  }
}

void DefineControlFlowOps(OpRegistry& registry) {
  DefineVariants(registry, /*is_stateful=*/true);
  DefineVariants(registry, /*is_stateful=*/false);
  DefineBatchFunction(registry);
  DefineDataflowOps(registry);
  registry.Define("For")
      .MayBlock()
      .Attr(TypeList("T"))
      .Attr(FunctionAttr("body"))
      .Input("start: i32")
      .Input("limit: i32")
      .Input("delta: i32")
      .Input("input: T")
      .Output("output: T [...]")
      .Compose(For);
  registry.Define("ToBool").Type("T").Input("input: T").Output("output: bool []").Compose(ToBool);
  registry.Define("DeviceIndex")
      .Stateful()
      .WithoutEffects()
      .Attr({.name = "device_names", .kind = AttrKind::kString, .is_list = true})
      .Output("index: i32 []")
      .Compose(DeviceIndex);
}

}  // namespace keen
