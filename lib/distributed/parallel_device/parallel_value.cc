#include "lib/distributed/parallel_device/parallel_value.h"

#include "lib/runtime/context/context.h"
#include "lib/runtime/context/remote.h"
#include "lib/runtime/eager/summary.h"

namespace keen {
namespace {

constexpr int64_t kShownElements = 6;

std::string SummaryOf(const Handle& component) {
  if (const auto* custom = component.As<CustomValue>()) return custom->Summary();
  if (component.is_pending()) return "<pending>";
  if (component.device().is_remote) return "<remote>";
  if (ByteWidth(component.dtype()) == 0) return absl::StrCat("<", Name(component.dtype()), ">");
  const absl::StatusOr<HostTensor> value = component.Evaluate();
  if (!value.ok()) return "<failed>";
  const std::string text = Summarize(*value, kShownElements);
  return value->type.rank() == 0 ? text : absl::StrCat("[", text, "]");
}

absl::StatusOr<Ref<Handle>> Renewed(const Ref<Handle>& value) {
  if (const Tensor* tensor = value->direct()) return MakeRef<Handle>(*tensor);
  if (value->As<CustomValue>() != nullptr || value->As<PackedValue>() != nullptr) return value;
  if (value->device().is_remote) return CopyBetweenTasks({}, *value, value->device());
  return Promise::CopyOf(value, value->device());
}

}  // namespace

absl::StatusOr<Ref<Handle>> ParallelValue::Make(Context& context,
                                                std::shared_ptr<CustomDevice> device,
                                                absl::Span<const Device* const> devices,
                                                Handles components) {
  const DType dtype = components[0]->dtype();
  for (size_t i = 1; i < components.size(); ++i) {
    if (components[i]->dtype() == dtype) continue;
    return Error(absl::StatusCode::kInternal, "component ", i, " is ", Name(components[i]->dtype()),
                 ", but component 0 is ", Name(dtype));
  }
  const Device& label = device->device();
  return MakeRef<Handle>(
      dtype, label,
      std::make_unique<ParallelValue>(context, std::move(device), devices, std::move(components)));
}

ParallelValue::ParallelValue(Context& context, std::shared_ptr<CustomDevice> device,
                             absl::Span<const Device* const> devices, Handles components)
    : CustomValue(Ref<Context>::Share(&context), std::move(device)),
      devices_(devices),
      components_(std::move(components)) {}

absl::StatusOr<Handles> ParallelValue::Unpack() const {
  Handles parts;
  for (const Ref<Handle>& component : components_) {
    const auto* inner = component->As<ParallelValue>();
    KEEN_ASSIGN_OR_RETURN(parts.emplace_back(), inner != nullptr
                                                    ? Make(inner->context(), inner->shared_device(),
                                                           inner->devices_, inner->components_)
                                                    : Renewed(component));
  }
  return parts;
}

absl::StatusOr<PartialShape> ParallelValue::Shape() const {
  KEEN_ASSIGN_OR_RETURN(PartialShape common, components_[0]->Shape());
  for (const Ref<Handle>& component : components().subspan(1)) {
    KEEN_ASSIGN_OR_RETURN(const PartialShape shape, component->Shape());
    if (shape.has_rank != common.has_rank || shape.sizes.size() != common.sizes.size()) {
      return Error(absl::StatusCode::kUnimplemented, "a value on ", device().device().name,
                   " has no shape, because its components have ranks ", common.sizes.size(),
                   " and ", shape.sizes.size());
    }
    for (size_t axis = 0; axis < shape.sizes.size(); ++axis) {
      if (shape.sizes[axis] != common.sizes[axis]) common.sizes[axis] = -1;
    }
  }
  return common;
}

std::string ParallelValue::Summary() const {
  const DeviceSpec& first = devices_[0]->spec;
  const bool is_short = std::ranges::all_of(devices_, [&](const Device* device) {
    const DeviceSpec& spec = device->spec;
    return spec.index && spec.job == first.job && spec.replica == first.replica &&
           spec.task == first.task;
  });
  std::string text = "{";
  for (size_t i = 0; i < components_.size(); ++i) {
    const Device& device = *devices_[i];
    absl::StrAppend(
        &text, i > 0 ? ", \"" : "\"",
        is_short ? absl::StrCat(device.spec.type, ":", device.spec.index.value_or(0)) : device.name,
        "\": ", SummaryOf(*components_[i]));
  }
  return text + "}";
}

}  // namespace keen
