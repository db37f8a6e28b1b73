// The ops that have no array form, or whose shapes depend on values. Each is a plain function.
#ifndef KEEN_LIB_HOST_OPS_FAMILIES_H_
#define KEEN_LIB_HOST_OPS_FAMILIES_H_

#include "lib/ops/registry.h"

namespace keen {

void DefineFourierOps(OpRegistry& registry);
void DefineLinearAlgebraOps(OpRegistry& registry);
void DefineOrderingOps(OpRegistry& registry);
void DefineSelectionOps(OpRegistry& registry);
void DefineSortedSegmentOps(OpRegistry& registry);
void DefineSuppressionOps(OpRegistry& registry);

inline void DefineHostOps(OpRegistry& registry) {
  DefineFourierOps(registry);
  DefineLinearAlgebraOps(registry);
  DefineOrderingOps(registry);
  DefineSelectionOps(registry);
  DefineSortedSegmentOps(registry);
  DefineSuppressionOps(registry);
}

}  // namespace keen

#endif  // KEEN_LIB_HOST_OPS_FAMILIES_H_
