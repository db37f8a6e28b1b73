// Writes values that alternate in memory, as the parts of complex numbers do, in one pass.
#ifndef KEEN_COMPILER_STAGES_INTERLEAVE_STORES_H_
#define KEEN_COMPILER_STAGES_INTERLEAVE_STORES_H_

#include "lib/compiler/planned_program.h"

namespace keen::compiler {

// A launch that has joined the next keeps its place, without a kernel. Returns whether there is
// one, in which case the arena must be laid out again.
bool InterleaveStores(PlannedProgram& plan);

}  // namespace keen::compiler

#endif  // KEEN_COMPILER_STAGES_INTERLEAVE_STORES_H_
