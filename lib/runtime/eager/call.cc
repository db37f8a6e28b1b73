#include "lib/runtime/eager/call.h"

#include "lib/ops/named_attrs.h"
#include "lib/runtime/context/context.h"
#include "lib/runtime/context/remote.h"
#include "lib/runtime/eager/backward_call.h"
#include "lib/runtime/eager/call_depth.h"
#include "lib/runtime/eager/call_observer.h"
#include "lib/runtime/eager/closure.h"
#include "lib/runtime/eager/dispatch.h"
#include "lib/runtime/eager/quick_call.h"
#include "lib/runtime/eager/transfer.h"
#include "lib/runtime/trace/thread_state.h"
#include "lib/support/statistics.h"

namespace keen {
namespace {

// Names the op once for each level, but only near the top, so that recursion cannot bloat it.
absl::Status InCall(const CallSite& site, const OpDef& op, const absl::Status& status) {
  return site.depth < 4 ? WithContext(op.name, status) : status;
}

absl::Status CopyBack(BackwardCall& call) {
  KEEN_ASSIGN_OR_RETURN(call.input_gradients[0], CopyToDevice(call.site, call.output_gradients[0],
                                                              call.inputs[0]->device()));
  return absl::OkStatus();
}

void ReportCopy(const CallSite& site, const Ref<Handle>& value, const Ref<Handle>& copy) {
  static const OpRef& op = *new OpRef(BuiltinRef(*new OpDef{
      .name = "CopyToDevice",
      .host_gradient = CopyBack,
  }));
  if (ThreadState::Current().observers.empty()) return;
  const AttrValues attrs;
  const OpCall call{op, attrs, {&value, 1}};
  ObservedCall(site, call, /*has_inner_calls=*/false).Finish({&copy, 1});
}

// A result is on the call's device, and is a handle of its own even if it is an input unchanged.
absl::Status Relabel(const CallSite& site, const Device& device, Ref<Handle>& result) {
  if ((device.is_remote || result->device().is_remote) && result->As<PackedValue>() == nullptr) {
    if (IsObjectType(result->dtype())) return absl::OkStatus();
    KEEN_ASSIGN_OR_RETURN(result, CopyToDevice(site, result, device));
    return absl::OkStatus();
  }
  const Tensor* tensor = result->direct();
  if (tensor == nullptr || result->dtype() == DType::kResource) return absl::OkStatus();
  if (tensor->device == &device && result->HasOneReference()) return absl::OkStatus();
  Tensor moved = *tensor;
  KEEN_RETURN_IF_ERROR(MoveTo(site, device, Transfer::kLazy, moved));
  Ref<Handle> copy = MakeRef<Handle>(std::move(moved));
  ReportCopy(site, result, copy);
  result = std::move(copy);
  return absl::OkStatus();
}

absl::Status CheckResults(const Signature& signature, HandleSpan results) {
  const std::vector<DType>& expected = signature.output_dtypes;
  if (results.size() != expected.size()) {
    return Error(absl::StatusCode::kInternal, "gave ", results.size(), " results; expected ",
                 expected.size());
  }
  for (size_t i = 0; i < results.size(); ++i) {
    if (results[i]->dtype() == expected[i]) continue;
    return Error(absl::StatusCode::kInternal, "result ", i, " is ", Name(results[i]->dtype()),
                 "; expected ", Name(expected[i]));
  }
  return absl::OkStatus();
}

absl::Status RunBody(const Device& device, const CallSite& site, const Signature& signature,
                     HandleSpan inputs, Handles& outputs) {
  KEEN_RETURN_IF_ERROR(CheckCallDepth(site.depth));
  if (site.cancellation != nullptr && signature.op->may_block)
    KEEN_RETURN_IF_ERROR(site.cancellation->Check());
  CallSite inner = site.On(nullptr);
  ++inner.depth;
  inner.outer_device = &device;
  Ref<FunctionTable> functions;
  if (inner.functions == nullptr) {
    functions = site.context->functions().Snapshot();
    inner.functions = functions.get();
  }
  CompositeCall call{inner, signature, inputs, outputs};
  KEEN_RETURN_IF_ERROR(signature.op->composite_function(call));
  KEEN_RETURN_IF_ERROR(CheckResults(signature, outputs));
  for (Ref<Handle>& result : outputs) KEEN_RETURN_IF_ERROR(Relabel(site, device, result));
  return absl::OkStatus();
}

absl::Status RunComposite(const Device& device, const CallSite& site, const OpCall& call,
                          Handles& outputs) {
  KEEN_ASSIGN_OR_RETURN(const Signature signature, BindCall(call));
  Handles inputs(call.inputs.begin(), call.inputs.end());
  for (Ref<Handle>& input : inputs) {
    if (input->direct() != nullptr || input->device().is_remote ||
        input->As<PackedValue>() != nullptr)
      continue;
    // So that the composite sees no pending or poisoned handle.
    KEEN_ASSIGN_OR_RETURN(const Tensor* tensor, input->Await());
    Ref<Handle> settled = MakeRef<Handle>(*tensor);
    ReportCopy(site, input, settled);
    input = std::move(settled);
  }
  const absl::Status status = RunBody(device, site, signature, inputs, outputs);
  if (!status.ok()) outputs.clear();
  return InCall(site, *call.op, status);
}

absl::Status RunRemotely(const Device& device, const CallSite& site, const OpCall& call,
                         Handles& outputs) {
  KEEN_ASSIGN_OR_RETURN(const auto tasks, TasksFor(*site.context, device));
  // A task finds ops by their names, and so cannot find the inner op of a composite.
  if (!IsFunction(call.op) && FindBuiltinOp(site.context->ops(), call.op->name) != call.op.get()) {
    KEEN_RETURN_IF_ERROR(RunOn(*site.context->placement().devices().front(), site, call, outputs));
    for (Ref<Handle>& output : outputs) {
      KEEN_ASSIGN_OR_RETURN(output, tasks->CopyTo(device, *output));
    }
    return absl::OkStatus();
  }
  // A tape has to see the calls inside.
  if (call.op->composite_function &&
      (!ThreadState::Current().observers.empty() || !tasks->TakesWhole(device, site, call)))
    return RunComposite(device, site, call, outputs);
  return tasks->Execute(device, site, call, outputs);
}

absl::Status RunPhysically(const CallSite& site, const OpCall& call, bool is_observed_inside,
                           Handles& outputs) {
  KEEN_ASSIGN_OR_RETURN(const Device* device, site.context->placement().Place(site, call));
  const Ref<Executor> executor = site.depth == 0 ? site.context->async_executor() : nullptr;
  if (!executor) return RunOn(*device, site, call, outputs);
  return executor->Submit(*device, site, call, /*must_run_here=*/is_observed_inside, outputs);
}

absl::Status CopyOffCustomDevices(const CallSite& site, const OpCall& call, Handles& inputs) {
  for (Ref<Handle>& input : inputs) {
    if (input->As<CustomValue>() == nullptr) continue;
    KEEN_ASSIGN_OR_RETURN(const Device* device,
                          site.context->placement().Place(site, {call.op, call.attrs, {}}));
    KEEN_ASSIGN_OR_RETURN(input, CopyToDevice(site, input, *device));
  }
  return absl::OkStatus();
}

absl::Status RunAnywhere(const CallSite& site, const OpCall& call, Handles& outputs) {
  if (call.op->composite_function) {
    if (std::optional<absl::Status> status = CallWithCaptures(site, call, outputs)) return *status;
  }
  Context& context = *site.context;
  Tracer* tracer = context.tracer();
  std::shared_ptr<CustomDevice> custom;
  Handles copies;
  const bool has_custom_input = std::ranges::any_of(call.inputs, [](const Ref<Handle>& input) {
    return !input->direct() && input->As<CustomValue>();
  });
  if (tracer == nullptr && site.depth == 0 && (has_custom_input || context.has_custom_devices())) {
    KEEN_ASSIGN_OR_RETURN(custom, ChooseCustomDevice(site, call));
    if (!custom && has_custom_input) {
      copies.assign(call.inputs.begin(), call.inputs.end());
      KEEN_RETURN_IF_ERROR(CopyOffCustomDevices(site, call, copies));
    }
  }
  const OpCall actual{call.op, call.attrs, copies.empty() ? call.inputs : copies, call.max_outputs};

  const bool is_physical = tracer == nullptr && !custom;
  ObservedCall observed(site, actual, is_physical && call.op->composite_function);
  KEEN_RETURN_IF_ERROR(is_physical
                           ? RunPhysically(site, actual, observed.is_observed_inside(), outputs)
                       : custom ? custom->Execute(site, actual, outputs)
                                : tracer->Record(site, actual, outputs));
  observed.Finish(outputs);
  return absl::OkStatus();
}

absl::StatusOr<Ref<Handle>> CopyUnobserved(const CallSite& site, const Ref<Handle>& value,
                                           const Device& device) {
  Context& context = *site.context;
  const auto* source = value->As<CustomValue>();
  if (source != nullptr && &value->device() != &device) {
    const ScopedUnobserved unobserved;
    return source->device().CopyFrom(context, value, device);
  }
  if (const std::shared_ptr<CustomDevice> target = context.FindCustomDevice(device.name)) {
    const ScopedUnobserved unobserved;
    return target->CopyTo(context, value);
  }
  if (device.is_remote || value->device().is_remote) return CopyBetweenTasks(site, *value, device);
  if (value->is_pending()) return Promise::CopyOf(value, device);
  KEEN_ASSIGN_OR_RETURN(const Tensor* tensor, value->Await());
  Tensor copy = *tensor;
  KEEN_RETURN_IF_ERROR(MoveTo(site, device, Transfer::kResident, copy));
  return MakeRef<Handle>(std::move(copy));
}

absl::Status RunLocally(const Device& device, const CallSite& site, const OpCall& call,
                        Handles& outputs) {
  const OpDef& op = *call.op;
  if (op.composite_function) return RunComposite(device, site, call, outputs);

  absl::InlinedVector<const Tensor*, 8> inputs;
  for (const Ref<Handle>& input : call.inputs) {
    const Tensor* tensor = input->direct();
    if (tensor == nullptr) [[unlikely]] {
      KEEN_ASSIGN_OR_RETURN(const Handle* component, PackedValue::ComponentOn(device, *input));
      KEEN_ASSIGN_OR_RETURN(tensor, component->Await());
    }
    inputs.push_back(tensor);
  }
  Tensors results;
  KEEN_RETURN_IF_ERROR(Dispatch(site, device, op, call.attrs, inputs, call.max_outputs, results));
  for (Tensor& result : results) outputs.push_back(MakeRef<Handle>(std::move(result)));
  return absl::OkStatus();
}

// Sets the attributes that the dtypes and the number of `inputs` imply.
void InferAttrs(const OpDef& op, HandleSpan inputs, AttrValues& attrs) {
  const auto set = [&](int attr, AttrValue value) {
    if (attr != kNoAttr && !IsSet(attrs[attr])) attrs[attr] = std::move(value);
  };
  const size_t list_length = inputs.size() + 1 - std::min(op.inputs.size(), inputs.size() + 1);
  for (const ArgDef& argument : op.inputs) {
    const HandleSpan handles = inputs.subspan(0, argument.is_list() ? list_length : 1);
    inputs.remove_prefix(handles.size());
    if (!handles.empty()) set(argument.type_attr, handles[0]->dtype());
    set(argument.count_attr, static_cast<int64_t>(handles.size()));
    if (argument.type_list_attr != kNoAttr) set(argument.type_list_attr, DTypesOf(handles));
  }
}

}  // namespace

absl::StatusOr<Signature> BindCall(const OpCall& call) {
  KEEN_ASSIGN_OR_RETURN(Signature signature, Bind(*call.op, call.attrs, DTypesOf(call.inputs)));
  KEEN_RETURN_IF_ERROR(CheckOutputCapacity(signature, call.max_outputs));
  return signature;
}

absl::Status RunOn(const Device& device, const CallSite& site, const OpCall& call,
                   Handles& outputs) {
  const OpDef& op = *call.op;
  if (site.forbids_effects && op.has_effects) {
    return Error(absl::StatusCode::kFailedPrecondition, op.name,
                 ": has effects, so the call around it cannot be run again to differentiate it");
  }
  if (device.is_remote) [[unlikely]]
    return RunRemotely(device, site, call, outputs);
  // The timeout of a client's call covers the calls inside it.
  if (!op.may_block || site.depth > 0) return RunLocally(device, site, call, outputs);
  return RunWithTimeout(site.cancellation, site.context->operation_timeout(),
                        [&](Cancellation* cancellation) {
                          CallSite timed = site;
                          timed.cancellation = cancellation;
                          return RunLocally(device, timed, call, outputs);
                        });
}

absl::Status CheckCancellation(const CallSite& site) {
  if (site.cancellation == nullptr) return absl::OkStatus();
  KEEN_RETURN_IF_ERROR(site.cancellation->Check());
  if (!site.cancellation->has_deadline()) return absl::OkStatus();
  return TraceOf(site).FlushAndWaitIfCostly();
}

Trace& TraceOf(const CallSite& site) {
  return site.trace != nullptr ? *site.trace : ThreadState::Current().trace;
}

const Device* UnwatchedDevice(const CallSite& site) {
  const auto is_watching = [](const auto& observer) { return observer->hidden_count == 0; };
  if (!site.context->is_plain_and_synchronous() ||
      std::ranges::any_of(ThreadState::Current().observers, is_watching))
    return nullptr;
  const Device& device = site.context->placement().DefaultDevice(site);
  return device.is_remote ? nullptr : &device;
}

absl::Status CallBound(const CallSite& site, const Device& device, const Signature& signature,
                       HandleSpan inputs, Handles& outputs) {
  if (const absl::Status status = RunBody(device, site, signature, inputs, outputs); !status.ok()) {
    outputs.clear();
    return InCall(site, *signature.op, status);
  }
  Count(KEEN_COUNTER_OPS);
  return absl::OkStatus();
}

absl::Status Call(const CallSite& site, const OpCall& call, Handles& outputs) {
  absl::Status status;
  if (!TryQuickCall(site, call, outputs, status)) status = RunAnywhere(site, call, outputs);
  if (!status.ok()) [[unlikely]] {
    outputs.clear();
    return status;
  }
  Count(KEEN_COUNTER_OPS);
  return absl::OkStatus();
}

absl::StatusOr<OpRef> FindOp(const CallSite& site, absl::string_view name) {
  if (const OpDef* op = site.context->FindBuiltinOp(name)) return BuiltinRef(*op);
  if (const auto function = FindFunction(site, name)) return OpRef(function, &function->op);
  return FindOp(site.context->ops(), nullptr, name);
}

absl::StatusOr<Handles> CallByName(const CallSite& site, absl::string_view name, HandleSpan inputs,
                                   AttrList attrs) {
  KEEN_ASSIGN_OR_RETURN(const OpRef op, FindOp(site, name));
  AttrValues values(op->attrs.size());
  for (const auto& [attr_name, value] : attrs) {
    if (const int attr = op->FindAttr(attr_name); attr != kNoAttr) values[attr] = value;
  }
  InferAttrs(*op, inputs, values);
  Handles outputs;
  KEEN_RETURN_IF_ERROR(Call(site, {op, values, inputs}, outputs));
  return outputs;
}

absl::StatusOr<Ref<Handle>> Compute(const CallSite& site, absl::string_view name, HandleSpan inputs,
                                    AttrList attrs) {
  KEEN_ASSIGN_OR_RETURN(Handles outputs, CallByName(site, name, inputs, attrs));
  if (outputs.size() == 1) return std::move(outputs[0]);
  return Error(absl::StatusCode::kInternal, name, ": gave ", outputs.size(),
               " results; expected 1");
}

absl::StatusOr<Ref<Handle>> CopyToDevice(const CallSite& site, const Ref<Handle>& value,
                                         const Device& device) {
  if (site.context->tracer() != nullptr) return Compute(site.On(&device.spec), "Identity", {value});
  KEEN_ASSIGN_OR_RETURN(Ref<Handle> copy, CopyUnobserved(site, value, device));
  ReportCopy(site, value, copy);
  return copy;
}

}  // namespace keen
