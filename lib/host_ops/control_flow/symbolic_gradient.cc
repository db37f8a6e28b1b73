// The gradient of a function or another composite op, as one op: it runs the call again under a
// tape. The second forward pass lands in the same trace, where it merges with the first.
#include "absl/cleanup/cleanup.h"
#include "absl/container/flat_hash_set.h"
#include "lib/autodiff/call_gradient.h"
#include "lib/autodiff/tape.h"
#include "lib/host_ops/function_ops.h"
#include "lib/ops/named_attrs.h"
#include "lib/ops/shapes/shape_context.h"

namespace keen {
namespace {

// Null for any other value, and for one on another task.
Variable* LocalVariableOf(const Handle& input) {
  return input.direct() != nullptr ? VariableOf(*input.direct()) : nullptr;
}

// `dtype` is the one that the gradient is asked for in.
absl::StatusOr<Ref<Handle>> ZerosFor(const CallSite& site, Ref<Handle> input, DType dtype) {
  if (input->dtype() == DType::kResource && input->device().is_remote) {
    KEEN_ASSIGN_OR_RETURN(
        input, Compute(Beside(site, *input), "ReadVariableOp", {input}, {{"dtype", dtype}}));
  } else if (input->dtype() == DType::kResource) {
    Variable* variable = LocalVariableOf(*input);
    if (variable == nullptr) return InvalidArgument("a resource input is not a variable");
    const std::scoped_lock lock(variable->mutex);
    if (!variable->value())
      return InvalidArgument("variable \"", variable->name, "\" has no value");
    input = MakeRef<Handle>(*variable->value());
  }
  return Compute(site, "ZerosLike", {input});
}

absl::Status SymbolicGradient(CompositeCall& call) {
  const NamedAttrs& function = *call.signature.attr<FunctionRef>("f");
  const std::vector<DType>& dtypes = call.signature.output_dtypes;
  if (call.inputs.size() < dtypes.size()) {
    return InvalidArgument("has ", call.inputs.size(), " inputs; expected the function's ",
                           dtypes.size(), " and then a gradient for each of its results");
  }
  // The same handle may be given twice, and each use has a gradient of its own.
  Handles inputs;
  for (const Ref<Handle>& input : call.inputs.first(dtypes.size())) {
    KEEN_ASSIGN_OR_RETURN(inputs.emplace_back(), CopyToDevice(call.site, input, input->device()));
  }
  const HandleSpan gradients = call.inputs.subspan(dtypes.size());

  const auto tape = std::make_shared<Tape>(*call.site.context, /*is_persistent=*/false);
  const absl::Cleanup finish = [&] { tape->Finish(); };
  ObserveThisThread(tape);
  for (const Ref<Handle>& input : inputs) tape->Watch(input);
  CallSite again = call.site;
  again.forbids_effects = true;
  KEEN_ASSIGN_OR_RETURN(const OpRef op, FindOp(call.site, function.name));
  Handles outputs;
  KEEN_RETURN_IF_ERROR(Call(again, {op, PositionAttrs(*op, function), inputs}, outputs));
  if (outputs.size() != gradients.size()) {
    return InvalidArgument("has ", gradients.size(), " gradients, but ", function.name, " has ",
                           outputs.size(), " results");
  }

  Handles targets;
  Handles seeds;
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (!kGradientTypes.Contains(outputs[i]->dtype())) continue;
    targets.push_back(outputs[i]);
    seeds.push_back(gradients[i]);
  }
  KEEN_ASSIGN_OR_RETURN(call.outputs, tape->Gradient(call.site, targets, seeds, inputs));
  absl::flat_hash_set<const Variable*> variables;
  for (size_t i = 0; i < inputs.size(); ++i) {
    Ref<Handle>& result = call.outputs[i];
    // A variable that is given twice gets its whole gradient the first time.
    const Variable* variable = LocalVariableOf(*inputs[i]);
    if (!result || (variable != nullptr && !variables.insert(variable).second)) {
      KEEN_ASSIGN_OR_RETURN(result, ZerosFor(call.site, inputs[i], dtypes[i]));
    }
    if (result->dtype() == dtypes[i]) continue;
    KEEN_ASSIGN_OR_RETURN(result, Compute(call.site, "Cast", {result}, {{"DstT", dtypes[i]}}));
  }
  return absl::OkStatus();
}

}  // namespace

void DefineGradientOps(OpRegistry& registry) {
  registry.Define("SymbolicGradient")
      .Attr({.name = "Tin", .kind = AttrKind::kType, .is_list = true, .minimum = 1})
      .Attr({.name = "Tout", .kind = AttrKind::kType, .is_list = true, .minimum = 1})
      .Attr({.name = "f", .kind = AttrKind::kFunction})
      .Input("input: Tin")
      .Output("output: Tout")
      .Shapes([](ShapeContext& op) {
        for (const ValueInfo& input : op.inputs().subspan(0, op.outputs().size()))
          op.Return(input.dtype != DType::kResource ? input.shape
                    : input.contents.empty()        ? PartialShape{}
                                                    : input.contents[0].shape);
      })
      .MayBlock()
      .Compose(SymbolicGradient);
}

}  // namespace keen
