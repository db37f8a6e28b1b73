#include "lib/runtime/eager/quick_call.h"

#include <array>

#include "lib/runtime/context/context.h"
#include "lib/runtime/trace/thread_state.h"

namespace keen {

bool TryQuickCall(const CallSite& site, const OpCall& call, Handles& outputs,
                  absl::Status& status) {
  const OpDef& op = *call.op;
  Context& context = *site.context;
  std::array<const Tensor*, 4> tensors{};
  if (!op.expand || op.has_effects || call.inputs.size() > tensors.size() ||
      !context.is_plain_and_synchronous())
    return false;
  const Device& device = context.placement().DefaultDevice(site);
  if (device.is_remote || (site.request != nullptr && !site.request->Matches(device.spec)))
    return false;
  for (size_t i = 0; i < call.inputs.size(); ++i) {
    tensors[i] = call.inputs[i]->direct();
    if (tensors[i] == nullptr) return false;
    if (tensors[i]->device != &device && !context.placement().always_copies_silently())
      return false;
  }
  ThreadState& thread = ThreadState::Current();
  if (!thread.observers.empty()) return false;
  const TensorRefs inputs(tensors.data(), call.inputs.size());
  Ref<Recipe> held = Ref<Recipe>::Share(thread.recipes.FindKnownRecipe(op, call.attrs, inputs));
  if (!held || !held->only_records || call.max_outputs < 1) return false;

  // Copied now: recording may flush, and let go of the recipe.
  TensorType type = held->results[0].type;
  Cells cells;
  Trace& trace = site.trace != nullptr ? *site.trace : thread.trace;
  status = trace.Record(std::move(held), inputs, context.max_threads(), device.accelerator, cells,
                        site.node_name);
  if (status.ok()) [[likely]] {
    outputs.push_back(MakeRef<Handle>(std::move(type), std::move(cells[0]), device));
  } else {
    status = WithContext(op.name, status);
  }
  return true;
}

}  // namespace keen
