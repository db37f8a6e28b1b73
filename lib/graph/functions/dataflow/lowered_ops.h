// The ops that take the place of TensorFlow 1's control flow. Each is made for one node, and holds
// the bodies that it runs, so no library of functions has to.
#ifndef KEEN_LIB_GRAPH_FUNCTIONS_DATAFLOW_LOWERED_OPS_H_
#define KEEN_LIB_GRAPH_FUNCTIONS_DATAFLOW_LOWERED_OPS_H_

#include <string>

#include "lib/graph/functions/body_graph.h"

namespace keen::dataflow {

// Takes a predicate, the arguments of the first branch, and those of the second.
absl::StatusOr<OpRef> MakeIf(BodyGraph then_branch, BodyGraph else_branch);
// Takes the state and then a predicate, which is also what a turn gives. Gives the last state.
absl::StatusOr<OpRef> MakeWhile(BodyGraph turn);
// Takes a bool, and fails with `message` unless that is true.
OpRef MakeLivenessCheck(std::string message);
// Gives a value that stands for a dead one, and that nothing may read.
OpRef MakeDeadValue(DType dtype);

bool IsLoweredOp(const OpDef& op);
// Whether it is a lowered op whose bodies write no variable.
bool LeavesVariablesAlone(const OpDef& op);

}  // namespace keen::dataflow

#endif  // KEEN_LIB_GRAPH_FUNCTIONS_DATAFLOW_LOWERED_OPS_H_
