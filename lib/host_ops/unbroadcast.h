// For the gradients of host ops that broadcast their operands.
#ifndef KEEN_LIB_HOST_OPS_UNBROADCAST_H_
#define KEEN_LIB_HOST_OPS_UNBROADCAST_H_

#include "lib/host_ops/checked_call.h"

namespace keen::host_ops {

// Sums the gradient of the broadcast of `x`.
inline Ref<Handle> Unbroadcast(const BackwardCall& call, const Ref<Handle>& gradient,
                               const Ref<Handle>& x) {
  const GradientOps op(call);
  const Ref<Handle> shape = op("Shape", {x});
  const Handles axes =
      Unwrap(CallByName(call.site, "BroadcastGradientArgs", {shape, op("Shape", {gradient})}));
  return op("Reshape", {op("Sum", {gradient, axes[0]}), shape});
}

}  // namespace keen::host_ops

#endif  // KEEN_LIB_HOST_OPS_UNBROADCAST_H_
