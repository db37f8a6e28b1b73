// Runs a kernel without generating code, at about the speed of separate vectorised ops, and gives
// the bits that the generated code will give. So nobody has to wait for that code.
#ifndef KEEN_LIB_COMPILER_INTERPRETER_KERNEL_INTERPRETER_H_
#define KEEN_LIB_COMPILER_INTERPRETER_KERNEL_INTERPRETER_H_

#include <memory>

#include "lib/compiler/cpu/schedule.h"
#include "lib/exec/executable.h"

namespace keen::compiler {

struct KernelInterpreter : HostKernel {
  int64_t tasks = 1;
  size_t scratch_bytes = 0;
  double nanoseconds = 0;  // a guess at one thread's time for all tasks
};

// The kernel has no parameters, and must outlive the interpreter. Only the order of its sums is
// taken from the schedule. The slicing means what it does for ScheduleKernel. A dot's left operand
// is not narrow.
std::unique_ptr<KernelInterpreter> InterpretLoops(const Kernel& kernel,
                                                  const LoopSchedule& schedule,
                                                  const CpuTarget& target, const Slicing& slicing);
std::unique_ptr<KernelInterpreter> InterpretDot(const Kernel& kernel, int64_t block_depth,
                                                const CpuTarget& target, const Slicing& slicing);

}  // namespace keen::compiler

#endif  // KEEN_LIB_COMPILER_INTERPRETER_KERNEL_INTERPRETER_H_
