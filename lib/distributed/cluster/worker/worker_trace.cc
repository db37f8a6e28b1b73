#include "lib/distributed/cluster/worker/worker_trace.h"

#include <algorithm>

#include "lib/formats/serialization/attr_proto.h"
#include "lib/formats/serialization/wire.h"
#include "lib/ops/named_attrs.h"

namespace keen::cluster {
namespace {

constexpr size_t kMaxValues = size_t{1} << 20;

}  // namespace

absl::StatusOr<WorkerTrace::Op> WorkerTrace::ReadOp(const std::string& bytes,
                                                    const OpRegistry& ops) {
  KEEN_ASSIGN_OR_RETURN(const auto message, Parse<proto::NameAttrList>(bytes));
  Op op;
  KEEN_ASSIGN_OR_RETURN(op.named, FromProto(message));
  if (const OpDef* builtin = FindBuiltinOp(ops, op.named.name)) {
    op.builtin = BuiltinRef(*builtin);
    op.attrs = PositionAttrs(*builtin, op.named);
  }
  return op;
}

absl::StatusOr<WorkerTrace> WorkerTrace::From(const proto::Trace& trace, const OpRegistry& ops) {
  WorkerTrace checked;
  for (const std::string& bytes : trace.ops()) {
    KEEN_ASSIGN_OR_RETURN(checked.ops_.emplace_back(), ReadOp(bytes, ops));
  }
  constexpr int kKept = -1;
  std::vector<int> last_use;  // a step, by value
  const auto add_values = [&](size_t count, int step) {
    if (last_use.size() + count > kMaxValues)
      return InvalidArgument("a trace has over ", kMaxValues, " values, which is the limit");
    last_use.resize(last_use.size() + count, step);
    return absl::OkStatus();
  };
  const auto use = [&](uint32_t value, int step) {
    if (value >= last_use.size())
      return InvalidArgument("a trace uses value ", value, " where it has ", last_use.size());
    last_use[value] = step;
    return absl::OkStatus();
  };
  KEEN_RETURN_IF_ERROR(add_values(checked.argument_count_ = trace.argument_count(), kKept));
  for (const proto::Trace::Step& step : trace.steps()) {
    const int index = static_cast<int>(checked.steps_.size());
    if (step.op() >= checked.ops_.size())
      return InvalidArgument("a trace uses op ", step.op(), " of ", checked.ops_.size());
    if (step.inputs_size() > kMaxArgumentCount || step.output_count() > kMaxArgumentCount)
      return InvalidArgument("a step has over ", kMaxArgumentCount, " inputs or outputs");
    for (const uint32_t input : step.inputs()) KEEN_RETURN_IF_ERROR(use(input, index));
    KEEN_RETURN_IF_ERROR(add_values(step.output_count(), index));
    checked.steps_.push_back({step.op(),
                              {step.inputs().begin(), step.inputs().end()},
                              step.output_count(),
                              step.node()});
  }
  for (const uint32_t result : trace.results()) KEEN_RETURN_IF_ERROR(use(result, kKept));
  checked.results_.assign(trace.results().begin(), trace.results().end());
  for (uint32_t value = 0; value < last_use.size(); ++value) {
    if (last_use[value] != kKept) checked.steps_[last_use[value]].finished.push_back(value);
  }
  return checked;
}

absl::Status WorkerTrace::RunStep(CallSite site, const Step& step, const std::vector<Value>& values,
                                  Handles& outputs) const {
  Handles inputs;
  for (const uint32_t input : step.inputs) {
    KEEN_ASSIGN_OR_RETURN(inputs.emplace_back(), values[input]);
  }
  const Op& op = ops_[step.op];
  site.node = step.node;
  const auto capacity = static_cast<int>(step.output_count);
  if (op.builtin) {
    KEEN_RETURN_IF_ERROR(Call(site, {op.builtin, op.attrs, inputs, capacity}, outputs));
  } else {
    KEEN_ASSIGN_OR_RETURN(const OpRef function, FindOp(site, op.named.name));
    KEEN_RETURN_IF_ERROR(
        Call(site, {function, PositionAttrs(*function, op.named), inputs, capacity}, outputs));
  }
  if (outputs.size() == step.output_count) return absl::OkStatus();
  return InvalidArgument(op.named.name, ": has ", outputs.size(), " outputs; the client expects ",
                         capacity);
}

absl::Status WorkerTrace::Run(const CallSite& site, std::vector<Value>& values) const {
  absl::Status first_error;
  for (const Step& step : steps_) {
    Handles outputs;
    const absl::Status status =
        CatchExceptions([&] { return RunStep(site, step, values, outputs); });
    first_error.Update(status);
    for (size_t i = 0; i < step.output_count; ++i)
      values.push_back(status.ok() ? Value(std::move(outputs[i])) : Value(status));
    // So that they fuse, and are never stored.
    for (const uint32_t value : step.finished) values[value] = Ref<Handle>();
  }
  std::vector<Value> results;
  results.reserve(results_.size());
  for (const uint32_t result : results_) results.push_back(values[result]);
  values = std::move(results);
  return first_error;
}

}  // namespace keen::cluster
