// Control flow whose functions have captures. The captures become inputs of the op, so that tapes,
// tracers and other tasks see them.
#ifndef KEEN_LIB_GRAPH_FUNCTIONS_CONTROL_FLOW_CAPTURES_H_
#define KEEN_LIB_GRAPH_FUNCTIONS_CONTROL_FLOW_CAPTURES_H_

#include <optional>

#include "lib/runtime/eager/call.h"

namespace keen {

// Closure::CallControlFlow. All the functions of an op must take the same arguments, so each is
// replaced by an adapter that takes the captures of all. The adapters stay in the site's context.
std::optional<absl::Status> PassCapturesAsInputs(const CallSite& site, const OpCall& call,
                                                 Handles& outputs);

}  // namespace keen

#endif  // KEEN_LIB_GRAPH_FUNCTIONS_CONTROL_FLOW_CAPTURES_H_
