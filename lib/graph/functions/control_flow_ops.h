// Ops that call the functions which their attributes name. The host decides each branch, by
// evaluating only what the predicate depends on.
#ifndef KEEN_LIB_GRAPH_FUNCTIONS_CONTROL_FLOW_OPS_H_
#define KEEN_LIB_GRAPH_FUNCTIONS_CONTROL_FLOW_OPS_H_

#include "lib/ops/registry.h"

namespace keen {

void DefineControlFlowOps(OpRegistry& registry);

}  // namespace keen

#endif  // KEEN_LIB_GRAPH_FUNCTIONS_CONTROL_FLOW_OPS_H_
