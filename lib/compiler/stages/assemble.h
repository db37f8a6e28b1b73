// From the launches of a plan to those that the CPU runs.
#ifndef KEEN_LIB_COMPILER_STAGES_ASSEMBLE_H_
#define KEEN_LIB_COMPILER_STAGES_ASSEMBLE_H_

#include "lib/compiler/planned_program.h"
#include "lib/exec/executable.h"

namespace keen::compiler {

// Gives each fusion a kernel or an expansion, and runs the stages of a composite tile by tile where
// that pays.
Executable Assemble(PlannedProgram plan);

}  // namespace keen::compiler

#endif  // KEEN_LIB_COMPILER_STAGES_ASSEMBLE_H_
