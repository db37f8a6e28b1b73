// The compiler as the runtime sees it: no MLIR or LLVM type shows here. Any thread may call it.
#ifndef KEEN_LIB_COMPILER_COMPILER_H_
#define KEEN_LIB_COMPILER_COMPILER_H_

#include "absl/status/statusor.h"
#include "lib/exec/executable.h"
#include "lib/ir/program.h"

namespace keen {

namespace compiler {
class ShapeHistory;
}

struct CompileOptions {
  int dump_id = -1;  // With one from DumpProgram, the later stages are written beside the first.
  int threads = 1;   // that may compile
  compiler::ShapeHistory* shapes = nullptr;  // is told of the kernels
  bool may_be_generic = false;               // in the sizes that it has seen change
};

// Takes each kernel from the memory cache, the disk cache or LLVM. RESOURCE_EXHAUSTED if the
// process lacks the memory for the compiler at this moment.
absl::StatusOr<Executable> Compile(const Program& program, const CompileOptions& options = {});

// Writes the program into the KEEN_DUMP folder and returns its number there, or -1 if that option
// is not set.
int DumpProgram(const Program& program);

// A module of the dialect with one function, called `name`.
std::string PrintProgram(const Program& program, const std::string& name);

}  // namespace keen

#endif  // KEEN_LIB_COMPILER_COMPILER_H_
