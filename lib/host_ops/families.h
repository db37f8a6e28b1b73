// The ops that have no array form, or whose shapes depend on values. Each is a plain function.
#ifndef KEEN_LIB_HOST_OPS_FAMILIES_H_
#define KEEN_LIB_HOST_OPS_FAMILIES_H_

#include "lib/ops/registry.h"

namespace keen {

void DefineSelectionOps(OpRegistry& registry);

inline void DefineHostOps(OpRegistry& registry) { DefineSelectionOps(registry); }

}  // namespace keen

#endif  // KEEN_LIB_HOST_OPS_FAMILIES_H_
