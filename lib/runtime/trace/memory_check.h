// Finds out whether the results of a trace will fit. An op whose results cannot must fail when it
// is issued, not when they are read.
#ifndef KEEN_LIB_RUNTIME_TRACE_MEMORY_CHECK_H_
#define KEEN_LIB_RUNTIME_TRACE_MEMORY_CHECK_H_

#include <algorithm>

#include "lib/runtime/device/accelerator.h"
#include "lib/runtime/trace/pending_ops.h"

namespace keen {

class MemoryCheck {
 public:
  // For the memory of `accelerator`, or of the host if that is null. Small results are checked only
  // once they have added up.
  bool Fits(const Recipe& next, Accelerator* accelerator, const PendingOps& ops) {
    unchecked_bytes_ += next.computed_bytes;
    size_t interval = kBytesBetweenChecks;
    if (accelerator != nullptr) interval = std::min(interval, accelerator->memory_bytes() / 64);
    return unchecked_bytes_ < interval || Check(next, accelerator, ops);
  }

 private:
  static constexpr size_t kBytesBetweenChecks = size_t{32} << 20;

  bool Check(const Recipe& next, Accelerator* accelerator, const PendingOps& ops);

  size_t unchecked_bytes_ = 0;
};

}  // namespace keen

#endif  // KEEN_LIB_RUNTIME_TRACE_MEMORY_CHECK_H_
