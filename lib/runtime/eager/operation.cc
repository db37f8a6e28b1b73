#include "lib/runtime/eager/operation.h"

namespace keen {

Operation::Operation(const CallSite& site, const OpCall& call)
    : context_(Ref<Context>::Share(site.context)),
      op_(call.op),
      attrs_(call.attrs),
      inputs_(call.inputs.begin(), call.inputs.end()),
      device_name_(site.request != nullptr ? site.request->ToString() : ""),
      cancellation_(Ref<Cancellation>::Share(site.cancellation)) {}

void Operation::Reset(OpRef op) { *this = Operation(context_, std::move(op)); }

absl::Status Operation::SetDevice(absl::string_view name) {
  if (name == device_name_) return absl::OkStatus();
  KEEN_ASSIGN_OR_RETURN(DeviceSpec spec, DeviceSpec::Parse(name));
  device_name_ = spec.ToString();
  device_ = device_name_.empty() ? nullptr : std::make_unique<DeviceSpec>(std::move(spec));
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
  if (!IsFunction(op_) && next_argument_ && *next_argument_ < op_->inputs.size()) {
    const ArgDef& argument = op_->inputs[(*next_argument_)++];
    if (argument.is_list()) {
      next_argument_.reset();
    } else {
      SetAttrOnce(argument.type_attr, input->dtype());
    }
  }
  inputs_.push_back(std::move(input));
  return absl::OkStatus();
}

absl::Status Operation::AddInputList(HandleSpan inputs) {
  if (inputs_.size() + inputs.size() > kMaxArgumentCount) return TooManyInputs();
  if (!IsFunction(op_) && next_argument_) {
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
    if (!inputs.empty()) SetAttrOnce(argument.type_attr, inputs[0]->dtype());
    if (argument.type_list_attr != kNoAttr) SetAttrOnce(argument.type_list_attr, DTypesOf(inputs));
  }
  inputs_.insert(inputs_.end(), inputs.begin(), inputs.end());
  return absl::OkStatus();
}

absl::Status Operation::RefreshFunction() {
  KEEN_ASSIGN_OR_RETURN(OpRef current, FindOp({context_.get()}, op_->name));
  if (current == op_) return absl::OkStatus();
  attrs_ = PositionAttrs(*current, NameAttrs(*op_, attrs_));
  op_ = std::move(current);
  return absl::OkStatus();
}

absl::Status Operation::Execute(int max_outputs, Handles& outputs) {
  const Handles inputs = std::move(inputs_);
  inputs_.clear();
  next_argument_ = 0;
  if (IsFunction(op_)) {
    KEEN_RETURN_IF_ERROR(RefreshFunction());
    KEEN_RETURN_IF_ERROR(CheckAttrsAreGiven(*op_, attrs_));
  }
  return Call({context_.get(), device_.get(), cancellation_.get()},
              {op_, attrs_, inputs, max_outputs}, outputs);
}

}  // namespace keen
