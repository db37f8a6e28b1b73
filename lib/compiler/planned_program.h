// A program after the passes on the dialect: kernels over buffers, for any back end.
#ifndef KEEN_LIB_COMPILER_PLANNED_PROGRAM_H_
#define KEEN_LIB_COMPILER_PLANNED_PROGRAM_H_

#include <memory>
#include <vector>

#include "dialects/keen/transforms/passes.h"
#include "lib/compiler/compiler.h"
#include "lib/compiler/kernel/shape_history.h"

namespace keen::compiler {

struct PlannedLaunch {
  Kernel kernel;
  GenericKernel generic;  // the same, with parameters if it is to have any
  absl::InlinedVector<Launch::Argument, 4> arguments;
  std::unique_ptr<LaunchProfile> profile;
};

// The members mean what Executable's do.
struct PlannedProgram {
  std::vector<PlannedLaunch> launches;
  std::vector<Executable::Result> results;
  std::vector<Executable::Temporary> temporaries;
  size_t arena_bytes = 0;
};

absl::StatusOr<PlannedProgram> PlanProgram(const Program& program, const CompileOptions& options,
                                           llvm::ArrayRef<ir::Stage> stages);

}  // namespace keen::compiler

#endif  // KEEN_LIB_COMPILER_PLANNED_PROGRAM_H_
