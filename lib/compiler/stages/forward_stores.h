// Lets the producer of a piece of a concatenation write it in its place.
#ifndef KEEN_COMPILER_STAGES_FORWARD_STORES_H_
#define KEEN_COMPILER_STAGES_FORWARD_STORES_H_

#include "lib/compiler/planned_program.h"

namespace keen::compiler {

// A copy that is no longer needed keeps its launch, without a kernel. Returns whether there is one,
// in which case the arena must be laid out again.
bool ForwardStores(PlannedProgram& plan);

}  // namespace keen::compiler

#endif  // KEEN_COMPILER_STAGES_FORWARD_STORES_H_
