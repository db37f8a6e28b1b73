// The gradient of every op that only copies values to places that its other inputs decide.
#ifndef KEEN_LIB_HOST_OPS_SPARSE_MOVED_VALUES_H_
#define KEEN_LIB_HOST_OPS_SPARSE_MOVED_VALUES_H_

#include <functional>

#include "lib/runtime/eager/backward_call.h"

namespace keen::host_ops {

// For HostGradient. The values are the op's inputs and outputs of floats or complex numbers, whose
// dtype is the attribute `type_attr`. It runs the op again on their serial numbers, to see where
// each went.
std::function<absl::Status(BackwardCall&)> MovedValuesGradient(const char* type_attr = "T");

}  // namespace keen::host_ops

#endif  // KEEN_LIB_HOST_OPS_SPARSE_MOVED_VALUES_H_
