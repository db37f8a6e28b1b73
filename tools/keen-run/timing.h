// The flag --time.
#ifndef KEEN_TOOLS_KEEN_RUN_TIMING_H_
#define KEEN_TOOLS_KEEN_RUN_TIMING_H_

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"

namespace keen::tools {

// Calls `run` and then `report`. Unless `more_runs` is 0, it then calls `run` that many more times
// and prints how long the runs took.
absl::Status RunAndTime(unsigned more_runs, absl::FunctionRef<absl::Status()> run,
                        absl::FunctionRef<absl::Status()> report);

}  // namespace keen::tools

#endif  // KEEN_TOOLS_KEEN_RUN_TIMING_H_
