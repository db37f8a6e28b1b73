// What a gradient function that works on handles is given: OpDef::host_gradient, or a client's.
#ifndef KEEN_LIB_RUNTIME_EAGER_BACKWARD_CALL_H_
#define KEEN_LIB_RUNTIME_EAGER_BACKWARD_CALL_H_

#include "lib/runtime/eager/call.h"

namespace keen {

// The function computes by making calls at `site`. Those may be traced into a graph, so it should
// ask for shapes with ops and not from the handles.
class BackwardCall {
 public:
  const CallSite& site;
  // The forward call. Attributes that it left to their defaults are unset: see BindCall.
  const OpRef& op;
  const AttrValues& attrs;
  HandleSpan inputs;
  HandleSpan outputs;

  HandleSpan output_gradients;    // null for an output that nothing used; never all null
  absl::Span<const bool> wanted;  // for each input
  Handles& input_gradients;       // for each input; starts null, which means unconnected
};

// The gradient function of an op whose result is its first input's value.
inline absl::Status PassGradientThrough(BackwardCall& call) {
  call.input_gradients[0] = call.output_gradients[0];
  return absl::OkStatus();
}

}  // namespace keen

#endif  // KEEN_LIB_RUNTIME_EAGER_BACKWARD_CALL_H_
