#include "lib/graph/functions/expand_step.h"

#include "lib/runtime/eager/dispatch.h"
#include "lib/runtime/trace/thread_state.h"
#include "lib/support/float_mode.h"

namespace keen {
namespace {

// Up to about a microsecond of work for each instruction.
constexpr int64_t kMaxFoldedElements = 256;

bool IsSmall(const Program& program) {
  for (ValueId value = 0; value < program.value_count(); ++value) {
    if (program.TypeOf(value).element_count() > kMaxFoldedElements) return false;
  }
  return true;
}

}  // namespace

absl::StatusOr<ExpandedStep> ExpandStep(const StepList& list, const StepList::Step& step,
                                        KnownValues& known) {
  const Signature& signature = step.node->signature;
  absl::InlinedVector<const Tensor*, 8> inputs;
  for (const int input : step.inputs) {
    const Ref<Handle>& constant = list.values[input].constant;
    inputs.push_back(constant ? constant->direct() : &known.at(input));
  }
  const auto is_known = [&](int position) { return static_cast<bool>(inputs[position]->cell); };
  if (!std::ranges::all_of(signature.constant_inputs, is_known))
    return absl::FailedPreconditionError("a constant input is not known");

  RecipeCache& recipes = ThreadState::Current().recipes;
  KEEN_ASSIGN_OR_RETURN(const Ref<CallType> type,
                        recipes.FindCallType(*signature.op, signature.attrs, inputs));
  KEEN_ASSIGN_OR_RETURN(Ref<Recipe> recipe, recipes.FindRecipe(*type, inputs));
  const auto is_at_hand = [&](const Source& source) {
    return source.kind != Source::kOperand || is_known(source.index);
  };
  const bool is_folded = std::ranges::all_of(recipe->inputs, is_at_hand) &&
                         std::ranges::all_of(recipe->checks, is_known, &ValueCheck::operand) &&
                         IsSmall(recipe->program);
  Cells computed(recipe->program.results.size());
  for (size_t i = 0; is_folded && i < recipe->checks.size(); ++i) {
    const ScopedFloatMode float_mode;
    KEEN_ASSIGN_OR_RETURN(const HostTensor value, inputs[recipe->checks[i].operand]->Evaluate());
    KEEN_RETURN_IF_ERROR(recipe->checks[i].test(value));
  }
  if (is_folded && !computed.empty()) {
    computed.clear();
    KEEN_RETURN_IF_ERROR(InterpretNow(*recipe, inputs, computed));
  }

  Tensors outputs;
  for (const auto& [result_type, source, is_unconnected] : recipe->results) {
    outputs.push_back({result_type,
                       source.kind == Source::kComputed ? computed[source.index]
                       : source.kind == Source::kOperand
                           ? inputs[source.index]->cell
                           : MakeRef<Cell>(recipe->literals[source.index].buffer),
                       &Device::Host()});
  }
  for (size_t i = 0; i < outputs.size(); ++i) known[step.outputs[i]] = std::move(outputs[i]);
  return ExpandedStep{std::move(recipe), is_folded};
}

}  // namespace keen
