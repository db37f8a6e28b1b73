#include "lib/runtime/eager/closure.h"

#include "lib/runtime/eager/variable.h"

namespace keen {
namespace {

// Null unless the function has captures.
std::shared_ptr<const Closure> FindClosure(const CallSite& site, absl::string_view name) {
  auto closure = std::dynamic_pointer_cast<const Closure>(FindFunction(site, name));
  return closure && !closure->captures.empty() ? closure : nullptr;
}

// That of its value, with -1 for each size that it was declared to leave free.
std::optional<TensorType> FixedTypeOf(const Variable& variable) {
  if (!variable.value()) return std::nullopt;
  TensorType type = variable.value()->type;
  if (variable.declared_sizes.size() != type.shape.size()) return type;
  for (size_t axis = 0; axis < type.shape.size(); ++axis) {
    if (variable.declared_sizes[axis] < 0) type.shape[axis] = -1;
  }
  return type;
}

absl::Status CallClosure(const Closure& closure, const CallSite& site, const OpCall& call,
                         Handles& outputs) {
  const size_t expected = call.op->inputs.size() - closure.captures.size();
  if (call.inputs.size() != expected) {
    return InvalidArgument(call.op->name, ": has ", call.inputs.size(), " inputs; expected ",
                           expected);
  }
  Handles inputs(call.inputs.begin(), call.inputs.end());
  KEEN_RETURN_IF_ERROR(closure.AppendCaptures(inputs));
  return Call(site, {call.op, call.attrs, inputs, call.max_outputs}, outputs);
}

}  // namespace

Capture Capture::Of(Ref<Handle> value) {
  Capture capture{std::move(value)};
  if (capture.value->dtype() != DType::kResource || capture.value->As<CustomValue>() != nullptr)
    return capture;
  const absl::StatusOr<const Tensor*> tensor = capture.value->Await();
  capture.variable = tensor.ok() ? VariableOf(**tensor) : nullptr;
  if (capture.variable == nullptr) return capture;
  const std::scoped_lock lock(capture.variable->mutex);
  capture.held = FixedTypeOf(*capture.variable);
  return capture;
}

const void* Capture::identity() const {
  return variable != nullptr ? static_cast<const void*>(variable) : value.get();
}

absl::Status Capture::CheckUnchanged() const {
  if (!held) return absl::OkStatus();
  const std::scoped_lock lock(variable->mutex);
  const std::optional<Tensor>& now = variable->value();
  if (!now || now->type == *held || FixedTypeOf(*variable) == held) return absl::OkStatus();
  return Error(absl::StatusCode::kFailedPrecondition, "captured a variable of ", ToString(*held),
               ", which now holds ", ToString(now->type), "; trace the function again");
}

absl::Status Closure::AppendCaptures(Handles& inputs) const {
  inputs.reserve(inputs.size() + captures.size());
  for (const Capture& capture : captures) {
    KEEN_RETURN_IF_ERROR(WithContext(op.name, capture.CheckUnchanged()));
    inputs.push_back(capture.value);
  }
  return absl::OkStatus();
}

absl::Span<const Capture> CapturesOf(const Function& function) {
  const auto* closure = dynamic_cast<const Closure*>(&function);
  return closure != nullptr ? absl::MakeConstSpan(closure->captures) : absl::Span<const Capture>();
}

Context* EnclosingContext::Of(Context& context) {
  return context.tracer() != nullptr ? context.state<EnclosingContext>().context.get() : nullptr;
}

std::shared_ptr<const Function> FindFunction(const CallSite& site, absl::string_view name) {
  if (site.functions != nullptr) return site.functions->Find(name);
  for (Context* in = site.context; in != nullptr; in = EnclosingContext::Of(*in)) {
    if (auto function = in->functions().Snapshot()->Find(name)) return function;
  }
  return nullptr;
}

absl::Span<const FunctionRef> FunctionsIn(const AttrValue& value) {
  if (const auto* one = std::get_if<FunctionRef>(&value)) return {one, 1};
  if (const auto* list = std::get_if<std::vector<FunctionRef>>(&value)) return *list;
  return {};
}

std::optional<absl::Status> CallWithCaptures(const CallSite& site, const OpCall& call,
                                             Handles& outputs) {
  if (IsFunction(call.op)) {
    if (call.inputs.size() == call.op->inputs.size()) return std::nullopt;
    const auto closure = FindClosure(site, call.op->name);
    if (!closure || &closure->op != call.op.get()) return std::nullopt;
    return CallClosure(*closure, site, call, outputs);
  }
  // The control flow in a body was given its captures when it was traced.
  if (site.depth > 0) return std::nullopt;
  for (const AttrValue& value : call.attrs) {
    for (const FunctionRef& function : FunctionsIn(value)) {
      if (const auto closure = FindClosure(site, function->name))
        return closure->CallControlFlow(site, call, outputs);
    }
  }
  return std::nullopt;
}

}  // namespace keen
