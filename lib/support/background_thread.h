// Threads of Keen's own.
#ifndef KEEN_LIB_SUPPORT_BACKGROUND_THREAD_H_
#define KEEN_LIB_SUPPORT_BACKGROUND_THREAD_H_

#include <functional>

#include "absl/status/status.h"

namespace keen {

// Runs `body` on a detached thread, on which the host's signal handlers never run.
// RESOURCE_EXHAUSTED if the system refuses one. `name` has at most 15 characters.
absl::Status StartBackgroundThread(const char* name, std::function<void()> body);

}  // namespace keen

#endif  // KEEN_LIB_SUPPORT_BACKGROUND_THREAD_H_
