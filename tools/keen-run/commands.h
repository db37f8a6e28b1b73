// What keen-run does with each kind of file. `gpu` is null for the CPU.
#ifndef KEEN_TOOLS_KEEN_RUN_COMMANDS_H_
#define KEEN_TOOLS_KEEN_RUN_COMMANDS_H_

#include "lib/runtime/device/accelerator.h"
#include "tools/keen-run/flags.h"

namespace keen::tools {

absl::Status RunFunction(const Flags& flags, Accelerator* gpu);

// Describes the model, if the flags ask for no run.
absl::Status RunModel(const Flags& flags, Accelerator* gpu);

}  // namespace keen::tools

#endif  // KEEN_TOOLS_KEEN_RUN_COMMANDS_H_
