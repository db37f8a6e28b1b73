// The ops of TensorFlow 1's control flow. They never run: a body has If and While in their place.
#ifndef KEEN_LIB_GRAPH_FUNCTIONS_DATAFLOW_DATAFLOW_OPS_H_
#define KEEN_LIB_GRAPH_FUNCTIONS_DATAFLOW_DATAFLOW_OPS_H_

#include "lib/ops/registry.h"

namespace keen {

// An op has the same role as its form for references.
enum class FlowRole : uint8_t {
  kNone,
  kSwitch,
  kMerge,
  kEnter,
  kExit,
  kNextIteration,
  kLoopCond,
  kControlTrigger,
};

void DefineDataflowOps(OpRegistry& registry);

FlowRole FlowRoleOf(const OpDef& op);

}  // namespace keen

#endif  // KEEN_LIB_GRAPH_FUNCTIONS_DATAFLOW_DATAFLOW_OPS_H_
