// What KEEN_BeginRepeatable counts.
#ifndef KEEN_LIB_RUNTIME_PLAN_REPEATABLE_H_
#define KEEN_LIB_RUNTIME_PLAN_REPEATABLE_H_

#include <atomic>

namespace keen {

// While there are any, every plan is fused at its first run.
inline constinit std::atomic<int> repeatable_scopes = 0;

}  // namespace keen

#endif  // KEEN_LIB_RUNTIME_PLAN_REPEATABLE_H_
