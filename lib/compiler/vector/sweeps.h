// At each point of the parallel loops, a kernel sweeps over the reduced loops once for each level
// of reductions that depend on others. This is what each sweep does, on any target.
#ifndef KEEN_LIB_COMPILER_VECTOR_SWEEPS_H_
#define KEEN_LIB_COMPILER_VECTOR_SWEEPS_H_

#include <vector>

#include "lib/compiler/vector/scope.h"

namespace keen::compiler {

struct Sweep {
  // What the totals start from, in `width` lanes, or as scalars for 0.
  Vals Identities(Simd& simd, int width) const;
  // Takes the scope's point into the totals, and stores what varies with the reduced loops.
  Vals Step(Scope& scope, Vals totals, bool lanes_are_reduced) const;
  // Merges two partial totals of reductions[i].
  Val Combine(size_t i, Val a, Val b) const;

  const Kernel* kernel;
  std::vector<NodeId> reductions;  // and scans
  std::vector<const Store*> stores;
  std::vector<NodeId> needed;  // the operands of the former and the values of the latter
};

struct Sweeps {
  explicit Sweeps(const Kernel& kernel);

  std::vector<Sweep> in_order;
  std::vector<const Store*> last_stores;  // those that the reduced loops do not move
  std::vector<NodeId> results;            // the values of all stores
};

}  // namespace keen::compiler

#endif  // KEEN_LIB_COMPILER_VECTOR_SWEEPS_H_
