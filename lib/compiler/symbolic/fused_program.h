// What the passes on the dialect make of a program, as plain data.
#ifndef KEEN_LIB_COMPILER_SYMBOLIC_FUSED_PROGRAM_H_
#define KEEN_LIB_COMPILER_SYMBOLIC_FUSED_PROGRAM_H_

#include <vector>

#include "lib/compiler/planned_program.h"
#include "lib/ir/program.h"

namespace keen::compiler {

// Buffers are numbered as Launch::Argument's are.
struct FusedProgram {
  struct Fusion {
    Program body;
    absl::InlinedVector<int, 4> inputs;  // buffers
    absl::InlinedVector<int, 2> results;
  };

  int input_count = 0;
  std::vector<Executable::Result> results;  // without their bytes
  std::vector<TensorType> buffers;          // of the results, and then the temporaries
  std::vector<Fusion> fusions;
  std::vector<PlannedProgram::Composite> composites;
};

// With a `dump_id` from DumpProgram, the stages are written beside the first.
absl::StatusOr<FusedProgram> Fuse(const Program& program, PlanTarget target, int dump_id);

}  // namespace keen::compiler

#endif  // KEEN_LIB_COMPILER_SYMBOLIC_FUSED_PROGRAM_H_
