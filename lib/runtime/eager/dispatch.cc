#include "lib/runtime/eager/dispatch.h"

#include "lib/ir/interpreter/interpreter.h"
#include "lib/runtime/context/context.h"
#include "lib/runtime/eager/transfer.h"
#include "lib/runtime/trace/thread_state.h"
#include "lib/support/float_mode.h"

namespace keen {
namespace {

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

absl::Status Apply(const CallSite& site, const Device& device, const Ref<Recipe>& recipe,
                   TensorRefs inputs, Tensors& outputs) {
  Cells computed;
  if (!recipe->program.results.empty()) {
    KEEN_RETURN_IF_ERROR(recipe->is_traceable
                             ? TraceOf(site).Record(recipe, inputs, site.context->max_threads(),
                                                    device.accelerator, computed, site.node_name)
                             : InterpretNow(*recipe, inputs, computed));
  }
  for (const auto& [type, source, is_unconnected] : recipe->results) {
    Ref<Cell> cell;
    if (source.kind == Source::kOperand) {
      Tensor moved = *inputs[source.index];
      KEEN_RETURN_IF_ERROR(MoveTo(site, device, Transfer::kLazy, moved));
      cell = std::move(moved.cell);
    } else {
      cell = source.kind == Source::kComputed
                 ? computed[source.index]
                 : MakeRef<Cell>(recipe->literals[source.index].buffer);
    }
    outputs.push_back({type, std::move(cell), &device});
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
  return RunRecipe(site, device, recipe, op.name, inputs, outputs);
}

absl::Status RunRecipe(const CallSite& site, const Device& device, const Ref<Recipe>& recipe,
                       absl::string_view op_name, TensorRefs inputs, Tensors& outputs) {
  for (const ValueCheck& check : recipe->checks) {
    const ScopedFloatMode float_mode;
    const absl::StatusOr<HostTensor> operand = inputs[check.operand]->Evaluate();
    KEEN_RETURN_IF_ERROR(operand.ok() ? check.test(*operand)
                                      : WithContext(op_name, operand.status()));
  }
  return WithContext(op_name, Apply(site, device, recipe, inputs, outputs));
}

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

}  // namespace keen
