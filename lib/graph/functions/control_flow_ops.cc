#include "lib/graph/functions/control_flow_ops.h"

#include "lib/graph/functions/function.h"
#include "lib/graph/functions/repeated_body.h"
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

// Each turn is a trace of its own, so neither plans nor memory depend on the number of turns. What
// cannot run stays pending, and fails whoever needs it.
absl::Status While(CompositeCall& call) {
  const CallSite& site = call.site;
  KEEN_ASSIGN_OR_RETURN(const Callee condition, Callee::Find(call, "cond"));
  KEEN_ASSIGN_OR_RETURN(const Callee body, Callee::Find(call, "body"));
  Handles& state = call.outputs;
  state.assign(call.inputs.begin(), call.inputs.end());
  Handles answers;
  KEEN_RETURN_IF_ERROR(condition.Run(site, state, answers));
  if (answers.size() != 1)
    return InvalidArgument("cond has ", answers.size(), " results; expected 1");
  Ref<Handle> predicate = std::move(answers[0]);
  std::shared_ptr<RepeatedBody> turn;
  RepeatedBody::InvariantsRef invariants;
  while (true) {
    TraceOf(site).Flush().IgnoreError();
    KEEN_ASSIGN_OR_RETURN(const bool goes_on, IsTrue(*predicate));
    if (!goes_on) return absl::OkStatus();
    if (site.cancellation != nullptr) KEEN_RETURN_IF_ERROR(site.cancellation->Check());
    if (!turn) {
      KEEN_ASSIGN_OR_RETURN(turn, FindTurn(site, condition, body, state));
    }
    KEEN_RETURN_IF_ERROR(turn->Run(site, std::exchange(state, {}), invariants, state));
    Count(KEEN_COUNTER_OPS);
    predicate = std::move(state.back());
    state.pop_back();
  }
}

AttrDef TypeList(const char* name) {
  return {.name = name, .kind = AttrKind::kType, .is_list = true, .minimum = 0};
}

AttrDef FunctionAttr(const char* name) { return {.name = name, .kind = AttrKind::kFunction}; }

// A loop's resources pass through it.
void LoopShapes(ShapeContext& op) {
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

}  // namespace

void DefineControlFlowOps(OpRegistry& registry) {
  DefineVariants(registry, /*is_stateful=*/true);
  DefineVariants(registry, /*is_stateful=*/false);
}

}  // namespace keen
