// From a .mlir file to a Program.
#ifndef KEEN_TOOLS_KEEN_RUN_LOAD_H_
#define KEEN_TOOLS_KEEN_RUN_LOAD_H_

#include <string>

#include "absl/status/statusor.h"
#include "lib/ir/program.h"

namespace keen::tools {

// An empty `function` means the only one. MLIR's diagnostics go to standard error.
absl::StatusOr<Program> LoadProgram(const std::string& path, const std::string& function);

}  // namespace keen::tools

#endif  // KEEN_TOOLS_KEEN_RUN_LOAD_H_
