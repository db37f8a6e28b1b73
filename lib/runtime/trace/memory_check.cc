#include "lib/runtime/trace/memory_check.h"

#include "lib/runtime/device/residence.h"

namespace keen {

bool MemoryCheck::Check(const Recipe& next, Accelerator* accelerator, const PendingOps& ops) {
  unchecked_bytes_ = 0;
  size_t bytes = next.computed_bytes;
  for (size_t index = 0; index < ops.slots.size(); ++index) {
    if (!ops.slots[index].is_wanted()) continue;
    const PendingOps::Node& node = ops.nodes[ops.slots[index].node];
    if (node.accelerator != accelerator) continue;
    const Program& program = node.recipe->program;
    bytes += program.TypeOf(program.results[index - node.first_result]).byte_size();
  }
  return CheckFreeMemoryAt(accelerator, bytes).ok();
}

}  // namespace keen
