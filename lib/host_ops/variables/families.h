// The ops on resource variables.
#ifndef KEEN_LIB_HOST_OPS_VARIABLES_FAMILIES_H_
#define KEEN_LIB_HOST_OPS_VARIABLES_FAMILIES_H_

#include "lib/ops/registry.h"

namespace keen {

void DefineVariableOps(OpRegistry& registry);
void DefineIndexedVariableOps(OpRegistry& registry);
void DefineOptimizerOps(OpRegistry& registry);

}  // namespace keen

#endif  // KEEN_LIB_HOST_OPS_VARIABLES_FAMILIES_H_
