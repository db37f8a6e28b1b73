#include "lib/autodiff/call_gradient.h"

#include <list>

#include "lib/ops/gradient_op.h"
#include "lib/ops/named_attrs.h"
#include "lib/runtime/context/context.h"
#include "lib/runtime/trace/thread_state.h"

namespace keen {
namespace {

bool HasVariant(HandleSpan handles) {
  return std::ranges::any_of(handles, [](const Ref<Handle>& handle) {
    return handle && handle->dtype() == DType::kVariant;
  });
}

// Takes back the results that are zero only because nothing leads to them. That shows in the
// recipe, which needs the inputs' shapes.
absl::Status DropUnconnected(const OpCall& call, Handles& results) {
  absl::InlinedVector<const Tensor*, 8> tensors;
  std::list<Tensor> remote_types;  // with no values
  for (const Ref<Handle>& input : call.inputs) {
    if (tensors.emplace_back(input->direct()) != nullptr) continue;
    if (!input->device().is_remote) return absl::OkStatus();
    KEEN_ASSIGN_OR_RETURN(const PartialShape shape, input->Shape());
    tensors.back() = &remote_types.emplace_back(TensorType{input->dtype(), shape.sizes});
  }
  RecipeCache& recipes = ThreadState::Current().recipes;
  KEEN_ASSIGN_OR_RETURN(const Ref<CallType> type,
                        recipes.FindCallType(*call.op, call.attrs, tensors));
  for (const int position : type->signature.constant_inputs) {
    KEEN_ASSIGN_OR_RETURN(tensors[position], call.inputs[position]->Await());
  }
  KEEN_ASSIGN_OR_RETURN(const Ref<Recipe> recipe, recipes.FindRecipe(*type, tensors));
  for (size_t i = 0; i < results.size(); ++i) {
    if (recipe->results[i].is_unconnected) results[i] = nullptr;
  }
  return absl::OkStatus();
}

absl::Status CallGradientOp(BackwardCall& call) {
  Handles inputs(call.inputs.begin(), call.inputs.end());
  inputs.insert(inputs.end(), call.outputs.begin(), call.outputs.end());
  Positions given;
  for (size_t i = 0; i < call.outputs.size(); ++i) {
    if (!call.output_gradients[i]) continue;
    given.indices.push_back(i);
    given.dtypes.push_back(inputs.emplace_back(call.output_gradients[i])->dtype());
  }
  Positions wanted;
  for (size_t i = 0; i < call.inputs.size(); ++i) {
    if (!call.wanted[i] || !kGradientTypes.Contains(call.inputs[i]->dtype())) continue;
    wanted.indices.push_back(i);
    wanted.dtypes.push_back(call.inputs[i]->dtype());
  }
  if (wanted.indices.empty()) return absl::OkStatus();

  KEEN_ASSIGN_OR_RETURN(const OpDef* definition, GradientOpOf(*call.op));
  const OpRef op = BuiltinRef(*definition);
  const AttrValues attrs = GradientAttrs(call.attrs, std::move(given), wanted);
  const OpCall gradient_call{op, attrs, inputs};
  Handles results;
  KEEN_RETURN_IF_ERROR(Call(call.site, gradient_call, results));
  // Only a gradient op, or a rule for several inputs, can leave some of
  // them out. For the others the second lookup would be wasted.
  if (call.op->name.starts_with('_') || (call.op->gradient && call.inputs.size() > 1)) {
    KEEN_RETURN_IF_ERROR(DropUnconnected(gradient_call, results));
  }
  for (size_t i = 0; i < results.size(); ++i)
    call.input_gradients[wanted.indices[i]] = std::move(results[i]);
  return absl::OkStatus();
}

// For a composite op whose inner calls the tape could not see: they were traced or on a custom
// device.
absl::Status CallSymbolicGradient(BackwardCall& call) {
  KEEN_ASSIGN_OR_RETURN(const Handles inputs, InputsAndGradients(call));
  // A variable's dtype may not be known yet. The op converts its gradient to this one.
  const DType variable_dtype =
      (*std::ranges::find_if(call.output_gradients, &Ref<Handle>::get))->dtype();
  std::vector<DType> dtypes = DTypesOf(call.inputs);
  std::ranges::replace(dtypes, DType::kResource, variable_dtype);
  const auto function = std::make_shared<const NamedAttrs>(NameAttrs(*call.op, call.attrs));
  KEEN_ASSIGN_OR_RETURN(Handles results, CallByName(call.site, "SymbolicGradient", inputs,
                                                    {{"f", function}, {"Tout", dtypes}}));
  for (size_t i = 0; i < results.size(); ++i) {
    if (call.wanted[i]) call.input_gradients[i] = std::move(results[i]);
  }
  return absl::OkStatus();
}

absl::Status CallOwn(const GradientFunction& own, BackwardCall& call) {
  KEEN_RETURN_IF_ERROR(own(call));
  for (size_t i = 0; i < call.inputs.size(); ++i) {
    if (!call.wanted[i] || !call.input_gradients[i]) continue;
    KEEN_RETURN_IF_ERROR(WithContext(absl::StrCat("input ", i),
                                     CheckGradientType(*call.input_gradients[i], *call.inputs[i])));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckDifferentiable(const OpDef& op, const GradientFunction* own, HandleSpan inputs,
                                 HandleSpan outputs) {
  if (own != nullptr) {
    if (*own) return absl::OkStatus();
    return InvalidArgument(op.name, ": the gradient that is registered for it is null");
  }
  if (op.host_gradient || op.expand) return absl::OkStatus();
  if (op.host_function) return Error(absl::StatusCode::kNotFound, op.name, ": has no gradient");
  if (!HasVariant(inputs) && !HasVariant(outputs)) return absl::OkStatus();
  return Error(
      absl::StatusCode::kNotFound, op.name,
      ": has no gradient here, because it takes or gives a tensor list; put the ops on the "
      "list in one function");
}

absl::Status Differentiate(const GradientFunction* own, BackwardCall& call) {
  const OpDef& op = *call.op;
  const absl::Status status = own != nullptr     ? CallOwn(*own, call)
                              : op.host_gradient ? op.host_gradient(call)
                              : op.expand        ? CallGradientOp(call)
                                                 : CallSymbolicGradient(call);
  return status.ok() ? status : WithContext("the gradient of " + op.name, status);
}

absl::StatusOr<Handles> InputsAndGradients(const BackwardCall& call) {
  Handles handles(call.inputs.begin(), call.inputs.end());
  for (size_t i = 0; i < call.outputs.size(); ++i) {
    if (call.output_gradients[i] || call.outputs[i]->dtype() == DType::kResource) {
      handles.push_back(call.output_gradients[i] ? call.output_gradients[i] : call.outputs[i]);
    } else {
      KEEN_ASSIGN_OR_RETURN(handles.emplace_back(),
                            Compute(call.site, "ZerosLike", {call.outputs[i]}));
    }
  }
  return handles;
}

absl::Status CheckGradientType(const Handle& gradient, const Handle& value) {
  if (value.dtype() == DType::kResource && kGradientTypes.Contains(gradient.dtype()))
    return absl::OkStatus();
  if (gradient.dtype() != value.dtype())
    return InvalidArgument("the gradient is ", Name(gradient.dtype()), "; expected ",
                           Name(value.dtype()));
  if (!gradient.direct() || !value.direct() || gradient.direct()->type == value.direct()->type)
    return absl::OkStatus();
  return InvalidArgument("the gradient is ", ToString(gradient.direct()->type), "; expected ",
                         ToString(value.direct()->type));
}

}  // namespace keen
