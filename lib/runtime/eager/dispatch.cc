#include "lib/runtime/eager/dispatch.h"

#include "lib/ir/interpreter/interpreter.h"
#include "lib/runtime/context/context.h"
#include "lib/runtime/eager/transfer.h"
#include "lib/runtime/trace/thread_state.h"
#include "lib/support/float_mode.h"

namespace keen {
namespace {

absl::Status InterpretNow(const Recipe& recipe, TensorRefs operands, Cells& results) {
  std::vector<HostTensor> values;
  std::vector<Buffer*> buffers;
  for (const Source& source : recipe.inputs) {
    KEEN_ASSIGN_OR_RETURN(values.emplace_back(), source.kind == Source::kLiteral
                                                     ? recipe.literals[source.index]
                                                     : operands[source.index]->Evaluate());
    buffers.push_back(values.back().buffer.get());
  }
  KEEN_ASSIGN_OR_RETURN(values, Interpret(recipe.program, buffers));
  for (HostTensor& value : values) results.push_back(MakeRef<Cell>(std::move(value.buffer)));
  return absl::OkStatus();
}

absl::StatusOr<Ref<Cell>> CellOf(const Expansion::Result& result, const Recipe& recipe,
                                 const HostCall& call, const Cells& computed) {
  const int index = result.source.index;
  if (result.source.kind == Source::kComputed) return computed[index];
  if (result.source.kind == Source::kLiteral) return MakeRef<Cell>(recipe.literals[index].buffer);
  Tensor moved = *call.inputs[index];
  KEEN_RETURN_IF_ERROR(MoveTo(call.site, call.device, Transfer::kLazy, moved));
  return std::move(moved.cell);
}

// It may hand on the memory of an input.
absl::Status RunHostFunction(HostCall& call) {
  const ScopedFloatMode float_mode;
  KEEN_RETURN_IF_ERROR(call.signature.op->host_function(call));
  for (Tensor& output : call.outputs) {
    if (!output.client_can_write()) continue;
    KEEN_ASSIGN_OR_RETURN(output, output.Snapshot());
  }
  return absl::OkStatus();
}

absl::Status Apply(const Ref<Recipe>& recipe, const HostCall& call, Trace& trace) {
  Cells computed;
  if (!recipe->program.results.empty()) {
    KEEN_RETURN_IF_ERROR(recipe->is_traceable
                             ? trace.Record(recipe, call.inputs, call.context().max_threads(),
                                            call.device.accelerator, computed, call.site.node_name)
                             : InterpretNow(*recipe, call.inputs, computed));
  }
  for (const Expansion::Result& result : recipe->results) {
    KEEN_ASSIGN_OR_RETURN(Ref<Cell> cell, CellOf(result, *recipe, call, computed));
    call.outputs.push_back({result.type, std::move(cell), &call.device});
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status HostCall::Return(absl::StatusOr<Tensor> value) {
  KEEN_ASSIGN_OR_RETURN(outputs.emplace_back(), std::move(value));
  return absl::OkStatus();
}

absl::StatusOr<int64_t> HostCall::IntegerInput(int position) const {
  const Tensor& input = *inputs[position];
  if (input.type.rank() != 0) {
    const std::vector<int>& starts = signature.input_starts;
    const auto argument = std::ranges::upper_bound(starts, position) - starts.begin() - 1;
    return InvalidArgument(signature.op->inputs[argument].name, " has shape ",
                           ToString(input.type.shape), "; expected a scalar");
  }
  KEEN_ASSIGN_OR_RETURN(const HostTensor value, input.Evaluate());
  return value.At<int64_t>(0);
}

absl::StatusOr<Tensor> HostCall::Apply(absl::string_view name, TensorRefs operands,
                                       AttrList attrs) const {
  const OpDef& op = *context().ops().Find(name);
  AttrValues values(op.attrs.size());
  for (size_t i = 0; i < operands.size(); ++i) {
    const int attr = op.inputs[i].type_attr;
    if (attr != kNoAttr) values[attr] = operands[i]->type.dtype;
  }
  for (const auto& [attr, value] : attrs) values[op.FindAttr(attr)] = value;
  Tensors results;
  KEEN_RETURN_IF_ERROR(Dispatch(site, device, op, values, operands, 1, results));
  return std::move(results[0]);
}

absl::Status CheckOutputCapacity(const Signature& signature, int max_outputs) {
  const int count = static_cast<int>(signature.output_dtypes.size());
  if (count <= max_outputs) return absl::OkStatus();
  return InvalidArgument(signature.op->name, ": has ", count, " outputs, but there is room for ",
                         max_outputs);
}

absl::Status Dispatch(const CallSite& site, const Device& device, const OpDef& op,
                      const AttrValues& attrs, TensorRefs inputs, int max_outputs,
                      Tensors& outputs) {
  ThreadState& thread = ThreadState::Current();
  KEEN_ASSIGN_OR_RETURN(const Ref<CallType> type, thread.recipes.FindCallType(op, attrs, inputs));
  KEEN_RETURN_IF_ERROR(CheckOutputCapacity(type->signature, max_outputs));
  HostCall call{site, device, type->signature, inputs, outputs};
  if (op.host_function) return WithContext(op.name, RunHostFunction(call));

  KEEN_ASSIGN_OR_RETURN(const Ref<Recipe> recipe, thread.recipes.FindRecipe(*type, inputs));
  for (const ValueCheck& check : recipe->checks) {
    const ScopedFloatMode float_mode;
    const absl::StatusOr<HostTensor> operand = inputs[check.operand]->Evaluate();
    KEEN_RETURN_IF_ERROR(operand.ok() ? check.test(*operand)
                                      : WithContext(op.name, operand.status()));
  }
  return WithContext(op.name,
                     Apply(recipe, call, site.trace != nullptr ? *site.trace : thread.trace));
}

}  // namespace keen
