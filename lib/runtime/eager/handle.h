// A value with an identity and a reference count: TFE_TensorHandle.
#ifndef KEEN_LIB_RUNTIME_EAGER_HANDLE_H_
#define KEEN_LIB_RUNTIME_EAGER_HANDLE_H_

#include <memory>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/status/statusor.h"
#include "lib/ops/attr_value.h"
#include "lib/runtime/trace/tensor.h"

namespace keen {

// What a handle stands for when that is not simply a tensor: the result of a queued op, a value on
// a custom device, an edge of a graph.
class IndirectValue {
 public:
  virtual ~IndirectValue() = default;

  // The tensor, which lives as long as this does. May wait for it; fails if there is none.
  virtual absl::StatusOr<const Tensor*> Await() const = 0;
  virtual absl::StatusOr<PartialShape> Shape() const;
  // Whether Await would wait.
  virtual bool is_pending() const { return false; }
  // The error of the op that was to produce the value. May wait.
  virtual absl::Status status() const { return absl::OkStatus(); }
};

class Handle : public RefCounted<Handle>, public InSmallBlock {
 public:
  explicit Handle(Tensor tensor) : tensor_(std::move(tensor)) {}
  Handle(TensorType&& type, Ref<Cell> cell, const Device& device)
      : tensor_{std::move(type), std::move(cell), &device} {}
  Handle(DType dtype, const Device& device, std::unique_ptr<IndirectValue> value)
      : tensor_{{dtype, {}}, nullptr, &device}, indirect_(std::move(value)) {}

  // These never wait.
  DType dtype() const { return tensor_.type.dtype; }
  const Device& device() const { return *tensor_.device; }
  bool is_pending() const { return indirect_ && indirect_->is_pending(); }
  // Null if the value is indirect.
  const Tensor* direct() const { return indirect_ ? nullptr : &tensor_; }
  // Null unless the value is of that kind.
  template <typename Kind>
  Kind* As() const {
    return dynamic_cast<Kind*>(indirect_.get());
  }

  absl::StatusOr<const Tensor*> Await() const {
    if (indirect_) return indirect_->Await();
    return &tensor_;
  }
  absl::StatusOr<PartialShape> Shape() const {
    if (indirect_) return indirect_->Shape();
    return PartialShape{true, tensor_.type.shape};
  }
  absl::Status status() const { return indirect_ ? indirect_->status() : absl::OkStatus(); }
  // The values, for the runtime's own use: Tensor::Evaluate.
  absl::StatusOr<HostTensor> Evaluate() const;
  // What TFE_TensorHandleDevicePointer has shown, or null. ExposeForGood guards it.
  Ref<Buffer>& exposed() const { return exposed_; }

 private:
  const Tensor tensor_;  // only a dtype and a device if the value is indirect
  const std::unique_ptr<IndirectValue> indirect_;
  mutable Ref<Buffer> exposed_;
};

using Handles = absl::InlinedVector<Ref<Handle>, 4>;
using HandleSpan = absl::Span<const Ref<Handle>>;

inline std::vector<DType> DTypesOf(HandleSpan handles) {
  std::vector<DType> dtypes;
  dtypes.reserve(handles.size());
  for (const Ref<Handle>& handle : handles) dtypes.push_back(handle->dtype());
  return dtypes;
}

inline Ref<Handle> HandleFromHost(HostTensor value, const Device& device = Device::Host()) {
  return MakeRef<Handle>(Tensor::FromHost(std::move(value), device));
}

// Several handles as one. An op sees the component that is on its own device.
class PackedValue : public IndirectValue {
 public:
  // The components have one dtype and one shape, and are on physical devices.
  static absl::StatusOr<Ref<Handle>> Pack(HandleSpan components);

  explicit PackedValue(Handles components) : components_(std::move(components)) {}

  absl::StatusOr<const Tensor*> Await() const override;
  absl::StatusOr<PartialShape> Shape() const override;
  // What an op on `device` sees of a handle: itself, unless it is packed.
  static absl::StatusOr<const Handle*> ComponentOn(const Device& device, const Handle& handle);

 private:
  const Handles components_;
};

}  // namespace keen

#endif  // KEEN_LIB_RUNTIME_EAGER_HANDLE_H_
