// A fused program at one set of sizes: kernels over buffers, for any back end.
#ifndef KEEN_LIB_COMPILER_PLANNED_PROGRAM_H_
#define KEEN_LIB_COMPILER_PLANNED_PROGRAM_H_

#include <memory>
#include <vector>

#include "lib/exec/executable.h"

namespace keen {

namespace compiler {
struct PlannedKernel;
}

// Which passes fuse a program.
enum class PlanTarget : uint8_t { kCpu, kGpu, kGpuWithBlas };

struct PlannedProgram {
  struct Launch {
    std::shared_ptr<compiler::PlannedKernel> kernel;
    absl::InlinedVector<keen::Launch::Argument, 4> arguments;
  };

  // Consecutive launches that were one keen.composite. Only its last gives results to others.
  struct Composite {
    int first_launch;
    int count;
  };

  int input_count = 0;
  std::vector<Composite> composites;

  // These mean what Executable's do.
  std::vector<Launch> launches;
  std::vector<Executable::Result> results;
  std::vector<Executable::Temporary> temporaries;
  size_t arena_bytes = 0;

  // Constants that depend on the sizes. They are inputs, after those of the program.
  std::vector<Ref<Buffer>> constants;
  bool has_symbols = false;  // Its kernels were planned for other sizes too.
};

}  // namespace keen

#endif  // KEEN_LIB_COMPILER_PLANNED_PROGRAM_H_
