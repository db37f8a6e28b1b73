#include "lib/host_ops/variables/access.h"

#include <algorithm>
#include <memory>
#include <mutex>
#include <utility>

#include "lib/host_ops/sharding/shard_op.h"
#include "lib/runtime/eager/dispatch.h"
#include "lib/runtime/eager/inner_op.h"
#include "lib/runtime/eager/transfer.h"

namespace keen {
namespace {

using Variables = absl::InlinedVector<Variable*, 4>;
using Locks = absl::InlinedVector<std::unique_lock<std::mutex>, 4>;

// Each once, and in the order of their addresses, which all threads share.
Locks LockAll(Variables variables) {
  std::ranges::sort(variables);
  variables.erase(std::unique(variables.begin(), variables.end()), variables.end());
  Locks locks;
  for (Variable* variable : variables) locks.emplace_back(variable->mutex);
  return locks;
}

absl::StatusOr<Variables> VariablesOf(const HostCall& call) {
  Variables variables;
  for (const ArgDef& input : call.signature.op->inputs) {
    if (input.dtype != DType::kResource) break;
    variables.push_back(VariableOf(*call.inputs[variables.size()]));
    if (variables.back() == nullptr)
      return InvalidArgument(input.name, " is not the handle of a variable");
  }
  return variables;
}

// Turns an op on variables into one on their values, which returns the new ones if it updates.
void TakeValues(OpDef& op, int type_attr) {
  const bool updates = op.outputs.empty();
  for (ArgDef& input : op.inputs) {
    if (input.dtype != DType::kResource) break;
    input = {.name = input.name, .type_attr = type_attr};
    if (updates) op.outputs.push_back(input);
  }
}

absl::Status RunOnValues(HostCall& call, InnerOp& inner, const char* type_attr) {
  const Signature& signature = call.signature;
  KEEN_ASSIGN_OR_RETURN(const Variables variables, VariablesOf(call));
  const Locks locks = LockAll(variables);
  absl::InlinedVector<const Tensor*, 12> operands(call.inputs.begin(), call.inputs.end());
  for (size_t i = 0; i < variables.size(); ++i) {
    const std::optional<Tensor>& value = variables[i]->value();
    if (!value) return HasNoValue(*variables[i]);
    KEEN_RETURN_IF_ERROR(CheckDType(*variables[i], signature.attr<DType>(type_attr)));
    operands[i] = &*value;
  }
  const auto run = [&](Tensors& results) {
    return inner.Unnamed(Dispatch(call.site, call.device, inner.Of(*signature.op), signature.attrs,
                                  operands, kMaxArgumentCount, results));
  };
  if (!signature.output_dtypes.empty()) return run(call.outputs);

  // An op on memory that a client can write to runs at once, while the variable still holds its old
  // value, and so not in place. Copying the smaller operands spares a copy of the variable.
  absl::InlinedVector<Tensor, 12> snapshots(operands.size());
  for (size_t i = variables.size(); i < operands.size(); ++i) {
    if (operands[i]->type.rank() == 0 ||
        operands[i]->type.byte_size() >= operands[0]->type.byte_size())
      continue;
    KEEN_ASSIGN_OR_RETURN(snapshots[i], operands[i]->Snapshot());
    operands[i] = &snapshots[i];
  }
  Tensors updated;
  KEEN_RETURN_IF_ERROR(run(updated));
  for (size_t i = 0; i < variables.size(); ++i) {
    KEEN_ASSIGN_OR_RETURN(updated[i], Placed(call, *variables[i], std::move(updated[i])));
  }
  for (size_t i = variables.size(); i-- > 0;) variables[i]->set_value(std::move(updated[i]));
  return absl::OkStatus();
}

}  // namespace

absl::Status HasNoValue(absl::StatusCode code, const Variable& variable) {
  return Error(code, "variable \"", variable.name,
               "\" has no value: it was never assigned, or was destroyed");
}

absl::Status HasNoValue(const Variable& variable) {
  // A named variable does not exist until it is assigned.
  return HasNoValue(
      variable.fixed_dtype ? absl::StatusCode::kFailedPrecondition : absl::StatusCode::kNotFound,
      variable);
}

absl::Status CheckDType(const Variable& variable, DType requested) {
  const DType actual =
      variable.value() ? variable.value()->type.dtype : variable.fixed_dtype.value_or(requested);
  if (requested == actual) return absl::OkStatus();
  return InvalidArgument("variable \"", variable.name, "\" holds ", Name(actual),
                         ", and was used with ", Name(requested));
}

absl::StatusOr<Tensor> Placed(const HostCall& call, const Variable& variable, Tensor value) {
  if (!variable.layout) {
    KEEN_RETURN_IF_ERROR(MoveTo(call.site, *variable.device, Transfer::kResident, value));
    return value;
  }
  value.device = variable.device;
  const auto has_axis = [&](int64_t axis) { return axis < value.type.rank(); };
  if (!std::ranges::all_of(variable.layout->sharding, has_axis)) return value;
  return Reshard(call, value, *variable.layout);
}

std::function<absl::Status(HostCall&)> OnValues(const char* type_attr, ops::Expander expand) {
  const auto inner = std::make_shared<InnerOp>([type_attr, expand = std::move(expand)](OpDef& op) {
    TakeValues(op, op.FindAttr(type_attr));
    op.expand = expand;
  });
  return [inner, type_attr](HostCall& call) { return RunOnValues(call, *inner, type_attr); };
}

}  // namespace keen
