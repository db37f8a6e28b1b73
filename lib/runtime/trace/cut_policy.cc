#include "lib/runtime/trace/cut_policy.h"

#include "lib/runtime/device/residence.h"

namespace keen {

void CutPolicy::CountOrphanedBytes(const PendingOps& ops) {
  scanned_input_bytes_ = ops.input_bytes;
  orphaned_bytes_ = 0;
  for (const PendingOps::Slot& slot : ops.slots) {
    if (slot.buffer != nullptr && slot.is_orphaned()) orphaned_bytes_ += ByteSize(*slot.buffer);
  }
}

}  // namespace keen
