#include "lib/graph/functions/dataflow/lowered_ops.h"

#include <algorithm>

#include "lib/graph/functions/control_flow_ops.h"
#include "lib/graph/functions/hoisting.h"
#include "lib/graph/functions/repeated_body.h"

namespace keen::dataflow {
namespace {

struct LoweredFunction {
  absl::Status operator()(CompositeCall& call) const { return run(call); }

  std::function<absl::Status(CompositeCall&)> run;
  bool may_write_variables = false;
};

std::shared_ptr<OpDef> MakeOp(const char* name, absl::Span<const DType> inputs,
                              absl::Span<const DType> outputs, LoweredFunction function) {
  auto op = std::make_shared<OpDef>(OpDef{.name = name, .composite_function = std::move(function)});
  for (const DType dtype : inputs) op->inputs.push_back({"input", dtype});
  for (const DType dtype : outputs) op->outputs.push_back({"output", dtype});
  return op;
}

// As for If and While, the effects are those of the ops inside.
OpRef WithBodies(std::shared_ptr<OpDef> op) {
  op->is_stateful = op->may_block = true;
  return op;
}

void AppendDTypes(const StepList& list, absl::Span<const int> values, std::vector<DType>& dtypes) {
  for (const int value : values) dtypes.push_back(list.values[value].dtype);
}

absl::StatusOr<bool> ReadPredicate(const Handle& predicate) {
  KEEN_ASSIGN_OR_RETURN(const HostTensor value, predicate.Evaluate());
  if (value.type.rank() == 0) return value.At<int>(0) != 0;
  return InvalidArgument("a predicate is ", ToString(value.type), "; expected a scalar");
}

}  // namespace

absl::StatusOr<OpRef> MakeIf(BodyGraph then_branch, BodyGraph else_branch) {
  KEEN_ASSIGN_OR_RETURN(const auto first, Body::Create(std::move(then_branch)));
  KEEN_ASSIGN_OR_RETURN(const auto second, Body::Create(std::move(else_branch)));
  std::vector<DType> inputs = {DType::kBool};
  std::vector<DType> outputs;
  AppendDTypes(first->list(), first->list().arguments, inputs);
  AppendDTypes(second->list(), second->list().arguments, inputs);
  AppendDTypes(first->list(), first->list().results, outputs);
  const auto run = [first, second](CompositeCall& call) -> absl::Status {
    KEEN_ASSIGN_OR_RETURN(const bool holds, ReadPredicate(*call.inputs[0]));
    const size_t count = first->list().arguments.size();
    const HandleSpan given = holds ? call.inputs.subspan(1, count) : call.inputs.subspan(1 + count);
    return (holds ? first : second)->Run(call.site, {given.begin(), given.end()}, call.outputs);
  };
  const bool writes = MayWriteVariables(first->list()) || MayWriteVariables(second->list());
  return WithBodies(MakeOp("If", inputs, outputs, {run, writes}));
}

absl::StatusOr<OpRef> MakeWhile(BodyGraph turn) {
  KEEN_ASSIGN_OR_RETURN(const auto body, Body::Create(std::move(turn)));
  std::vector<DType> inputs;
  AppendDTypes(body->list(), body->list().results, inputs);
  const auto repeated = std::make_shared<RepeatedBody>(body, /*is_loop=*/true);
  const auto run = [repeated](CompositeCall& call) {
    call.outputs.assign(call.inputs.begin(), call.inputs.end());
    return RunTurns(call.site, call.outputs, ReadPredicate,
                    [&] { return std::shared_ptr(repeated); });
  };
  return WithBodies(MakeOp("While", inputs, absl::MakeSpan(inputs).first(inputs.size() - 1),
                           {run, MayWriteVariables(body->list())}));
}

OpRef MakeLivenessCheck(std::string message) {
  const auto run = [message = std::move(message)](CompositeCall& call) -> absl::Status {
    KEEN_ASSIGN_OR_RETURN(const bool is_live, ReadPredicate(*call.inputs[0]));
    return is_live ? absl::OkStatus() : InvalidArgument(message);
  };
  return MakeOp("CheckLive", {DType::kBool}, {}, {run});
}

OpRef MakeDeadValue(DType dtype) {
  const auto run = [dtype](CompositeCall& call) -> absl::Status {
    HostTensor value{{dtype, {0}}, Buffer::Hold(std::make_shared<HostObject>())};
    if (!IsObjectType(dtype)) {
      KEEN_ASSIGN_OR_RETURN(value, HostTensor::Allocate(value.type));
    }
    call.outputs.push_back(HandleFromHost(std::move(value), *call.site.outer_device));
    return absl::OkStatus();
  };
  return MakeOp("DeadValue", {}, {dtype}, {run});
}

bool IsLoweredOp(const OpDef& op) {
  return op.composite_function.target<LoweredFunction>() != nullptr;
}

bool LeavesVariablesAlone(const OpDef& op) {
  const auto* function = op.composite_function.target<LoweredFunction>();
  return function != nullptr && !function->may_write_variables;
}

}  // namespace keen::dataflow
