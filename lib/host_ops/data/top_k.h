// Finds the greatest elements of each row, in time that is linear in the row's length.
#ifndef KEEN_LIB_HOST_OPS_DATA_TOP_K_H_
#define KEEN_LIB_HOST_OPS_DATA_TOP_K_H_

#include "lib/runtime/eager/dispatch.h"

namespace keen::host_ops {

// Fills `values` and `indices`, which are not empty, and whose last axis says how many to find. The
// greatest comes first, and the earlier of two that are equal. The zeros are equal, and NaN is
// below everything. Throws as Unwrap does.
void FindTopK(const HostCall& call, const HostTensor& input, const HostTensor& values,
              const HostTensor& indices);

}  // namespace keen::host_ops

#endif  // KEEN_LIB_HOST_OPS_DATA_TOP_K_H_
