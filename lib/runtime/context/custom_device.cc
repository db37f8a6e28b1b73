#include "lib/runtime/context/custom_device.h"

#include "lib/runtime/context/context.h"
#include "lib/runtime/eager/call_observer.h"

namespace keen {
namespace {

std::string Describe(const CustomValue& value) {
  const std::string summary = value.Summary();
  return absl::StrCat(summary.empty() ? "a value" : summary, " on ", value.device().device().name);
}

}  // namespace

CustomValue::CustomValue(Ref<Context> context, std::shared_ptr<CustomDevice> device)
    : context_(std::move(context)), device_(std::move(device)) {}

CustomValue::~CustomValue() = default;

absl::StatusOr<const Tensor*> CustomValue::Await() const {
  return InvalidArgument(Describe(*this), " cannot be used here; copy it to a physical device");
}

absl::StatusOr<std::shared_ptr<CustomDevice>> ChooseCustomDevice(const CallSite& site,
                                                                 const OpCall& call) {
  if (site.request != nullptr) return site.context->FindCustomDevice(site.request->ToString());
  const CustomValue* first = nullptr;
  for (const Ref<Handle>& input : call.inputs) {
    const auto* value = input->As<CustomValue>();
    if (first == nullptr) first = value;
    if (value == nullptr || &value->device() == &first->device()) continue;
    return InvalidArgument(call.op->name, ": has inputs on two custom devices: ", Describe(*first),
                           " and ", Describe(*value));
  }
  if (first == nullptr) return nullptr;
  KEEN_ASSIGN_OR_RETURN(const bool attracts, first->device().Attracts(site, call));
  return attracts ? first->shared_device() : nullptr;
}

absl::StatusOr<Ref<Handle>> GradientBeside(const CallSite& site, Ref<Handle> gradient,
                                           const Handle& value) {
  if (&gradient->device() == &value.device()) return gradient;
  const auto* custom = gradient->As<CustomValue>();
  if (custom == nullptr) custom = value.As<CustomValue>();
  if (custom == nullptr) return gradient;
  return custom->device().MoveGradient(site, gradient, value);
}

absl::StatusOr<Ref<Handle>> OnPhysicalDevice(Ref<Handle> value) {
  const auto* custom = value->As<CustomValue>();
  if (custom == nullptr) return value;
  const ScopedUnobserved unobserved;
  Context& context = custom->context();
  return custom->device().CopyFrom(context, value, *context.placement().devices().front());
}

}  // namespace keen
