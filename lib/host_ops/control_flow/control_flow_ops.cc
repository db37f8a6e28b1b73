// Ops that call the functions which their attributes name. The host decides each branch, by
// evaluating only what the predicate depends on.
#include "lib/host_ops/function_ops.h"
#include "lib/ops/named_attrs.h"
#include "lib/runtime/eager/call.h"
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

absl::StatusOr<bool> GoesOn(const CallSite& site, const Callee& condition, HandleSpan state) {
  if (site.cancellation != nullptr) KEEN_RETURN_IF_ERROR(site.cancellation->Check());
  Handles answers;
  KEEN_RETURN_IF_ERROR(condition.Run(site, state, answers));
  if (answers.size() == 1) return IsTrue(*answers[0]);
  return InvalidArgument("cond has ", answers.size(), " results; expected 1");
}

absl::Status While(CompositeCall& call) {
  KEEN_ASSIGN_OR_RETURN(const Callee condition, Callee::Find(call, "cond"));
  KEEN_ASSIGN_OR_RETURN(const Callee body, Callee::Find(call, "body"));
  Handles& state = call.outputs;
  state.assign(call.inputs.begin(), call.inputs.end());
  while (true) {
    KEEN_ASSIGN_OR_RETURN(const bool goes_on, GoesOn(call.site, condition, state));
    if (!goes_on) return absl::OkStatus();
    Handles next;
    KEEN_RETURN_IF_ERROR(body.Run(call.site, state, next));
    state = std::move(next);
  }
}

AttrDef TypeList(const char* name) {
  return {.name = name, .kind = AttrKind::kType, .is_list = true, .minimum = 0};
}

AttrDef FunctionAttr(const char* name) { return {.name = name, .kind = AttrKind::kFunction}; }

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
      .Compose(If);
  define("Case", "StatelessCase")
      .Attr(TypeList("Tin"))
      .Attr(TypeList("Tout"))
      .Attr({.name = "branches", .kind = AttrKind::kFunction, .is_list = true, .minimum = 1})
      .Attr("output_shapes", std::vector<PartialShape>())
      .Input("branch_index: i32")
      .Input("input: Tin")
      .Output("output: Tout")
      .Compose(Case);
  define("While", "StatelessWhile")
      .Attr(TypeList("T"))
      .Attr(FunctionAttr("cond"))
      .Attr(FunctionAttr("body"))
      .Attr("output_shapes", std::vector<PartialShape>())
      .Attr("parallel_iterations", int64_t{10})
      .Input("input: T")
      .Output("output: T")
      .Compose(While);
}

}  // namespace

void DefineControlFlowOps(OpRegistry& registry) {
  DefineVariants(registry, /*is_stateful=*/true);
  DefineVariants(registry, /*is_stateful=*/false);
}

}  // namespace keen
