#include "lib/runtime/operation.h"

#include "lib/base/statistics.h"
#include "lib/runtime/builtin_ops.h"
#include "lib/runtime/dispatch.h"

namespace keen {

absl::StatusOr<const OpDef*> Operation::FindOp(absl::string_view name) {
  if (const OpDef* op = BuiltinOps().Find(name)) return op;
  return Error(absl::StatusCode::kNotFound, "there is no op called \"", name, "\"");
}

void Operation::Reset(const OpDef& op) { *this = Operation(context_, op); }

absl::Status Operation::SetDevice(absl::string_view name) {
  if (name == device_name_) return absl::OkStatus();
  KEEN_ASSIGN_OR_RETURN(DeviceSpec spec, DeviceSpec::Parse(name));
  device_name_ = spec.ToString();
  device_ = std::make_unique<DeviceSpec>(std::move(spec));
  return absl::OkStatus();
}

void Operation::SetAttr(absl::string_view name, AttrValue value) {
  SetAttrOnce(op_->FindAttr(name), std::move(value));
}

absl::Status Operation::TooManyInputs() const {
  return InvalidArgument(op_->name, ": has more than ", kMaxArgumentCount, " inputs");
}

absl::Status Operation::AddInput(Ref<Handle> input) {
  if (inputs_.size() >= kMaxArgumentCount) return TooManyInputs();
  // A surplus input is accepted here; Execute reports it with the others.
  if (next_argument_ && *next_argument_ < op_->inputs.size()) {
    const ArgDef& argument = op_->inputs[(*next_argument_)++];
    if (argument.is_list()) {
      next_argument_.reset();
    } else {
      SetAttrOnce(argument.type_attr, input->tensor.type.dtype);
    }
  }
  inputs_.push_back(std::move(input));
  return absl::OkStatus();
}

absl::Status Operation::AddInputList(absl::Span<Handle* const> inputs) {
  if (inputs_.size() + inputs.size() > kMaxArgumentCount) return TooManyInputs();
  if (next_argument_) {
    if (*next_argument_ >= op_->inputs.size()) {
      return InvalidArgument(op_->name, ": a list was added after all ", op_->inputs.size(),
                             " arguments");
    }
    const ArgDef& argument = op_->inputs[*next_argument_];
    if (!argument.is_list())
      return InvalidArgument(op_->name, ": argument \"", argument.name,
                             "\" is one tensor, not a list");
    ++*next_argument_;
    SetAttrOnce(argument.count_attr, static_cast<int64_t>(inputs.size()));
    if (!inputs.empty()) SetAttrOnce(argument.type_attr, inputs[0]->tensor.type.dtype);
    if (argument.type_list_attr != kNoAttr) {
      std::vector<DType> dtypes;
      for (const Handle* input : inputs) dtypes.push_back(input->tensor.type.dtype);
      SetAttrOnce(argument.type_list_attr, std::move(dtypes));
    }
  }
  for (Handle* input : inputs) inputs_.push_back(Ref<Handle>::Share(input));
  return absl::OkStatus();
}

absl::Status Operation::Execute(int max_outputs, Tensors& outputs) {
  const auto handles = std::exchange(inputs_, {});
  next_argument_ = 0;
  absl::InlinedVector<const Tensor*, 4> inputs;
  for (const Ref<Handle>& handle : handles) inputs.push_back(&handle->tensor);

  const absl::StatusOr<const Device*> device = context_->Place(device_.get(), inputs);
  if (!device.ok()) return WithContext(op_->name, device.status());
  KEEN_RETURN_IF_ERROR(Dispatch(*context_, **device, *op_, attrs_, inputs, max_outputs, outputs));
  Count(KEEN_COUNTER_OPS);
  return absl::OkStatus();
}

}  // namespace keen
