#include "lib/runtime/eager/handle.h"

namespace keen {

absl::StatusOr<PartialShape> IndirectValue::Shape() const {
  KEEN_ASSIGN_OR_RETURN(const Tensor* tensor, Await());
  return PartialShape{true, tensor->type.shape};
}

absl::StatusOr<HostTensor> Handle::Evaluate() const {
  KEEN_ASSIGN_OR_RETURN(const Tensor* tensor, Await());
  return tensor->Evaluate();
}

absl::StatusOr<Ref<Handle>> PackedValue::Pack(HandleSpan components) {
  if (components.empty()) return InvalidArgument("there are no handles to pack");
  Handles kept;
  TensorType first;
  for (const Ref<Handle>& component : components) {
    if (component->device().is_remote) {
      kept.push_back(component);
    } else {
      KEEN_ASSIGN_OR_RETURN(const Tensor* tensor, component->Await());
      KEEN_ASSIGN_OR_RETURN(Tensor snapshot, tensor->Snapshot());
      kept.push_back(MakeRef<Handle>(std::move(snapshot)));
    }
    KEEN_ASSIGN_OR_RETURN(const PartialShape shape, kept.back()->Shape());
    const TensorType type{component->dtype(), shape.sizes};
    if (kept.size() == 1) first = type;
    if (type == first) continue;
    return InvalidArgument("cannot pack ", ToString(first), " with ", ToString(type),
                           "; expected one dtype and shape");
  }
  DeviceSpec composite = kept[0]->device().spec;
  composite.type = "COMPOSITE";
  composite.index = 0;
  return MakeRef<Handle>(components[0]->dtype(), Device::Named(composite),
                         std::make_unique<PackedValue>(std::move(kept)));
}

absl::StatusOr<const Tensor*> PackedValue::Await() const {
  return InvalidArgument("a packed handle has no value of its own");
}

absl::StatusOr<PartialShape> PackedValue::Shape() const { return components_[0]->Shape(); }

absl::StatusOr<const Handle*> PackedValue::ComponentOn(const Device& device, const Handle& handle) {
  const auto* packed = handle.As<PackedValue>();
  if (packed == nullptr) return &handle;
  for (const Ref<Handle>& component : packed->components_) {
    if (&component->device() == &device) return component.get();
  }
  return InvalidArgument("the packed handle has no component on ", device.name);
}

}  // namespace keen
