// A partitioned program as ordinary programs, with collectives between them.
#ifndef KEEN_LIB_RUNTIME_MESH_STAGES_H_
#define KEEN_LIB_RUNTIME_MESH_STAGES_H_

#include <vector>

#include "lib/ir/mesh.h"
#include "lib/ir/program.h"

namespace keen::sharding {

// All ids are those of values of the partitioned program.
struct Stage {
  // Has no collective. It takes `inputs`, and then for each of `slices` an i64 vector: where the
  // device's block starts in the operand of that all_slice.
  Program program;
  std::vector<ValueId> inputs;
  std::vector<ValueId> slices;
  std::vector<ValueId> outputs;

  std::vector<ValueId> collectives;  // that follow it
  std::vector<ValueId> finished;     // values that nothing needs after those
};

// A value is computed in the first stage that needs it, so it fuses with its users. `mesh` is only
// asked for its sizes.
std::vector<Stage> SplitIntoStages(const Mesh& mesh, const Program& program);

}  // namespace keen::sharding

#endif  // KEEN_LIB_RUNTIME_MESH_STAGES_H_
