// Stacks of tensors: resources that last until the context's step ends.
#ifndef KEEN_LIB_HOST_OPS_LISTS_STACK_OPS_H_
#define KEEN_LIB_HOST_OPS_LISTS_STACK_OPS_H_

#include "lib/ops/registry.h"

namespace keen {

void DefineStackOps(OpRegistry& registry);

}  // namespace keen

#endif  // KEEN_LIB_HOST_OPS_LISTS_STACK_OPS_H_
