#include "lib/runtime/handle.h"

#include <mutex>

#include "lib/runtime/residence.h"

namespace keen {

absl::StatusOr<PartialShape> IndirectValue::Shape() const {
  KEEN_ASSIGN_OR_RETURN(const Tensor* tensor, Await());
  return PartialShape{true, tensor->type.shape};
}

absl::StatusOr<HostTensor> Handle::Evaluate() const {
  KEEN_ASSIGN_OR_RETURN(const Tensor* tensor, Await());
  return tensor->Evaluate();
}

absl::StatusOr<void*> Handle::AddressOfCopy() const {
  KEEN_ASSIGN_OR_RETURN(const Tensor* tensor, Await());
  KEEN_ASSIGN_OR_RETURN(const HostTensor value, tensor->Evaluate());
  Accelerator* const place = tensor->backing_device().accelerator;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  if (!copy_ && place != nullptr) {
    KEEN_ASSIGN_OR_RETURN(Ref<Buffer> copy, CopyTo(place, *value.buffer));
    KEEN_RETURN_IF_ERROR(place->Synchronize());
    copy_ = std::move(copy);
  } else if (!copy_) {
    KEEN_ASSIGN_OR_RETURN(HostTensor copy, value.Clone());
    copy_ = std::move(copy.buffer);
  }
  return PointerTo(*copy_);
}

absl::StatusOr<Ref<Handle>> PackedValue::Pack(HandleSpan components) {
  if (components.empty()) return InvalidArgument("there are no handles to pack");
  std::vector<Tensor> tensors;
  for (const Ref<Handle>& component : components) {
    KEEN_ASSIGN_OR_RETURN(const Tensor* tensor, component->Await());
    KEEN_ASSIGN_OR_RETURN(tensors.emplace_back(), tensor->Snapshot());
    if (tensor->type == tensors[0].type) continue;
    return InvalidArgument("cannot pack ", ToString(tensors[0].type), " with ",
                           ToString(tensor->type), "; expected one dtype and shape");
  }
  DeviceSpec composite = tensors[0].device->spec;
  composite.type = "COMPOSITE";
  composite.index = 0;
  return MakeRef<Handle>(components[0]->dtype(), Device::Named(composite),
                         std::make_unique<PackedValue>(std::move(tensors)));
}

absl::StatusOr<const Tensor*> PackedValue::Await() const {
  return InvalidArgument("a packed handle has no value of its own");
}

absl::StatusOr<PartialShape> PackedValue::Shape() const {
  return PartialShape{true, components_[0].type.shape};
}

absl::StatusOr<const Tensor*> PackedValue::ComponentOn(const Device& device) const {
  const auto found = std::ranges::find(components_, &device, &Tensor::device);
  if (found != components_.end()) return &*found;
  return InvalidArgument("the packed handle has no component on ", device.name);
}

}  // namespace keen
