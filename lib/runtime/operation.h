// An op that a client is putting together: TFE_Op.
#ifndef KEEN_LIB_RUNTIME_OPERATION_H_
#define KEEN_LIB_RUNTIME_OPERATION_H_

#include <optional>
#include <string>

#include "absl/container/inlined_vector.h"
#include "absl/status/status.h"
#include "lib/ops/op_def.h"
#include "lib/runtime/context.h"
#include "lib/runtime/tensor.h"

namespace keen {

// A tensor with an identity and a reference count: TFE_TensorHandle.
struct Handle : RefCounted<Handle> {
  explicit Handle(Tensor value) : tensor(std::move(value)) {}

  const Tensor tensor;
};

// For one thread at a time.
class Operation {
 public:
  // NOT_FOUND if there is no such op.
  static absl::StatusOr<const OpDef*> FindOp(absl::string_view name);

  Operation(Ref<Context> context, const OpDef& op)
      : context_(std::move(context)), op_(&op), attrs_(op.attrs.size()) {}

  Context& context() const { return *context_; }
  const OpDef& op() const { return *op_; }
  const AttrValues& attrs() const { return attrs_; }
  absl::Span<const Ref<Handle>> inputs() const { return inputs_; }
  const std::string& device_name() const { return device_name_; }

  // Starts afresh as another op.
  void Reset(const OpDef& op);
  // Checks the name's syntax only.
  absl::Status SetDevice(absl::string_view name);
  // The first value that an attribute gets stays. One that the op lacks is ignored.
  void SetAttr(absl::string_view name, AttrValue value);

  // These infer the attributes that give the argument's type and length.
  absl::Status AddInput(Ref<Handle> input);
  absl::Status AddInputList(absl::Span<Handle* const> inputs);

  // Drops the inputs, whatever the outcome, and keeps the attributes.
  absl::Status Execute(int max_outputs, Tensors& outputs);

 private:
  template <typename T>
  void SetAttrOnce(int index, T&& value) {
    if (index != kNoAttr && std::holds_alternative<std::monostate>(attrs_[index]))
      attrs_[index] = std::forward<T>(value);
  }
  absl::Status TooManyInputs() const;

  Ref<Context> context_;
  const OpDef* op_;
  AttrValues attrs_;
  absl::InlinedVector<Ref<Handle>, 4> inputs_;
  // The argument that the next input belongs to. Unknown once a list has been given one by one.
  std::optional<size_t> next_argument_ = 0;
  std::unique_ptr<DeviceSpec> device_;
  std::string device_name_;
};

}  // namespace keen

#endif  // KEEN_LIB_RUNTIME_OPERATION_H_
