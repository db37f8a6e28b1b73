// An op that a client is putting together: TFE_Op.
#ifndef KEEN_LIB_RUNTIME_EAGER_OPERATION_H_
#define KEEN_LIB_RUNTIME_EAGER_OPERATION_H_

#include <memory>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "lib/ops/named_attrs.h"
#include "lib/runtime/context/context.h"
#include "lib/runtime/eager/call.h"

namespace keen {

// For one thread at a time.
class Operation : public InSmallBlock {
 public:
  Operation(Ref<Context> context, OpRef op) : context_(std::move(context)), op_(std::move(op)) {
    // Quicker than the constructor of a size, which clears every byte.
    for (size_t i = 0; i < op_->attrs.size(); ++i) attrs_.emplace_back(std::monostate());
  }
  // A call that has been made, as clients' callbacks are shown it.
  Operation(const CallSite& site, const OpCall& call);

  Context& context() const { return *context_; }
  const OpDef& op() const { return *op_; }
  const OpRef& op_ref() const { return op_; }
  const AttrValues& attrs() const { return attrs_; }
  HandleSpan inputs() const { return inputs_; }
  const std::string& device_name() const { return device_name_; }
  const Ref<Cancellation>& cancellation() const { return cancellation_; }

  // Starts afresh as another op.
  void Reset(OpRef op);
  // Checks the name's syntax only.
  absl::Status SetDevice(absl::string_view name);
  void set_cancellation(Ref<Cancellation> cancellation) { cancellation_ = std::move(cancellation); }
  // The first value that an attribute gets stays. One that the op lacks is ignored.
  void SetAttr(absl::string_view name, AttrValue value);

  // These infer the attributes that give the argument's type and length, except for a function.
  absl::Status AddInput(Ref<Handle> input);
  absl::Status AddInputList(HandleSpan inputs);

  // Drops the inputs, whatever the outcome, and keeps the attributes.
  absl::Status Execute(int max_outputs, Handles& outputs);

 private:
  template <typename T>
  void SetAttrOnce(int index, T&& value) {
    if (index != kNoAttr && !IsSet(attrs_[index])) attrs_[index] = std::forward<T>(value);
  }
  absl::Status TooManyInputs() const;
  // A function may have been removed or replaced since the op was made.
  absl::Status RefreshFunction();

  Ref<Context> context_;
  OpRef op_;
  AttrValues attrs_;
  Handles inputs_;
  // The argument that the next input belongs to. Unknown once a list has been given one by one.
  std::optional<size_t> next_argument_ = 0;
  std::unique_ptr<DeviceSpec> device_;
  std::string device_name_;
  Ref<Cancellation> cancellation_;
};

}  // namespace keen

#endif  // KEEN_LIB_RUNTIME_EAGER_OPERATION_H_
