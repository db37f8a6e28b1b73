// From a .mlir file to a Program.
#ifndef KEEN_TOOLS_KEEN_RUN_LOAD_H_
#define KEEN_TOOLS_KEEN_RUN_LOAD_H_

#include <string>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/ir/partitioned_program.h"
#include "lib/support/host_tensor.h"

namespace keen::tools {

struct LoadedFunction {
  std::variant<Program, PartitionedProgram> program;
  std::vector<TensorType> arguments;  // whole tensors, even if the program is partitioned
  std::vector<HostTensor> constants;  // the program's inputs that follow the arguments
};

// An empty `function` means the only one that no other calls. MLIR's diagnostics go to standard
// error.
absl::StatusOr<LoadedFunction> LoadFunction(const std::string& path, const std::string& function);

}  // namespace keen::tools

#endif  // KEEN_TOOLS_KEEN_RUN_LOAD_H_
