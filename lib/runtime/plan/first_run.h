// The switch behind KEEN_FuseAtFirstRun.
#ifndef KEEN_LIB_RUNTIME_PLAN_FIRST_RUN_H_
#define KEEN_LIB_RUNTIME_PLAN_FIRST_RUN_H_

#include <atomic>

namespace keen {

inline constinit std::atomic<bool> fuses_at_first_run = false;

}  // namespace keen

#endif  // KEEN_LIB_RUNTIME_PLAN_FIRST_RUN_H_
