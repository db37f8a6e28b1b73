// Ops that call the functions which their attributes name. The host decides each branch, by
// evaluating only what the predicate depends on.
#ifndef KEEN_LIB_GRAPH_FUNCTIONS_CONTROL_FLOW_OPS_H_
#define KEEN_LIB_GRAPH_FUNCTIONS_CONTROL_FLOW_OPS_H_

#include <memory>

#include "absl/functional/function_ref.h"
#include "lib/ops/registry.h"
#include "lib/runtime/eager/call.h"

namespace keen {

class RepeatedBody;

void DefineControlFlowOps(OpRegistry& registry);

// Runs turns while the last of `state` is true, and leaves the others. A turn takes those, and
// gives all of the next state. `find_turn` is called at most once.
absl::Status RunTurns(const CallSite& site, Handles& state,
                      absl::FunctionRef<absl::StatusOr<bool>(const Handle&)> is_true,
                      absl::FunctionRef<absl::StatusOr<std::shared_ptr<RepeatedBody>>()> find_turn);

}  // namespace keen

#endif  // KEEN_LIB_GRAPH_FUNCTIONS_CONTROL_FLOW_OPS_H_
