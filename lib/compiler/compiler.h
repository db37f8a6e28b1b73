// The compiler as the runtime sees it: no MLIR or LLVM type shows here. Any thread may call it.
#ifndef KEEN_LIB_COMPILER_COMPILER_H_
#define KEEN_LIB_COMPILER_COMPILER_H_

#include "absl/status/statusor.h"
#include "lib/compiler/planned_program.h"
#include "lib/exec/executable.h"
#include "lib/ir/program.h"

namespace keen {

struct CompileOptions {
  int dump_id = -1;  // With one from DumpProgram, the later stages are written beside the first.
  int threads = 1;   // that may compile
  bool may_be_generic = true;  // in the sizes that have varied
};

// Fuses a program for the one set of sizes that it has. RESOURCE_EXHAUSTED, here and below, if the
// process lacks the memory for the compiler at this moment.
absl::StatusOr<PlannedProgram> PlanProgram(const Program& program, PlanTarget target,
                                           int dump_id = -1);

// It can run at once. Each kernel is interpreted until it has earned its code, and has got it.
absl::StatusOr<Executable> ToExecutable(PlannedProgram plan, int dump_id = -1);

// Which code of its kernels an executable waits for.
enum class CodeTier : uint8_t {
  kUniversal,  // takes every size as an argument, so a few serve a whole model at any shape
  kOfFusion,   // takes those that have varied
};

// These are for what ToExecutable has made. The first waits for the code of every kernel, from the
// disk cache or LLVM.
absl::Status CompileKernels(const Executable& executable, CodeTier tier, int threads);
// Whether its kernels have so much work that waiting for their code is soon repaid.
bool IsWorthWaitingFor(const Executable& executable, CodeTier tier);
// Waits only for the kernels that a run spends most of its time in.
absl::Status CompileHeavyKernels(const Executable& executable, int threads);

// All three steps, for the CPU.
absl::StatusOr<Executable> Compile(const Program& program, const CompileOptions& options = {});

// Writes the program into the KEEN_DUMP folder and returns its number there, or -1 if that option
// is not set.
int DumpProgram(const Program& program);

// A module of the dialect with one function, called `name`.
std::string PrintProgram(const Program& program, const std::string& name);

}  // namespace keen

#endif  // KEEN_LIB_COMPILER_COMPILER_H_
