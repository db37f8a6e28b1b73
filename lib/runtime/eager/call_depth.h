// The bound on recursion, for whatever goes one level deeper than its CallSite.
#ifndef KEEN_LIB_RUNTIME_EAGER_CALL_DEPTH_H_
#define KEEN_LIB_RUNTIME_EAGER_CALL_DEPTH_H_

#include "absl/status/status.h"

namespace keen {

// RESOURCE_EXHAUSTED at kMaxCallDepth, or if the thread's stack is nearly full.
absl::Status CheckCallDepth(int depth);

}  // namespace keen

#endif  // KEEN_LIB_RUNTIME_EAGER_CALL_DEPTH_H_
