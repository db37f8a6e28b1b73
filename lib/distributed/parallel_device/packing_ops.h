// TPUReplicatedInput and TPUReplicatedOutput, which move values on and off a parallel device. The
// device runs them itself; here are their signatures and gradients.
#ifndef KEEN_LIB_DISTRIBUTED_PARALLEL_DEVICE_PACKING_OPS_H_
#define KEEN_LIB_DISTRIBUTED_PARALLEL_DEVICE_PACKING_OPS_H_

#include "lib/distributed/parallel_device/parallel_value.h"
#include "lib/ops/registry.h"

namespace keen {

inline constexpr absl::string_view kPackOp = "TPUReplicatedInput";
inline constexpr absl::string_view kUnpackOp = "TPUReplicatedOutput";

void DefinePackingOps(OpRegistry& registry);

// Calls of the two ops.
absl::StatusOr<Ref<Handle>> PackOn(const CallSite& site, const Device& device,
                                   HandleSpan components);
absl::StatusOr<Handles> UnpackValue(const CallSite& site, const Ref<Handle>& value);

}  // namespace keen

#endif  // KEEN_LIB_DISTRIBUTED_PARALLEL_DEVICE_PACKING_OPS_H_
