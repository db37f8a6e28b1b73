// Fourier transforms of every line along one axis of a tensor.
#ifndef KEEN_LIB_HOST_OPS_LINALG_FFT_AXIS_H_
#define KEEN_LIB_HOST_OPS_LINALG_FFT_AXIS_H_

#include "lib/runtime/eager/dispatch.h"

namespace keen::host_ops {

// Neither tensor is empty, and they may be the same. If one is real, its size along `axis` is the
// transform's, n, and the other has the first n / 2 + 1 frequencies. The inverse divides by n.
// Throws as Unwrap does.
void TransformAxis(const HostCall& call, const HostTensor& from, const HostTensor& to, int axis,
                   bool is_inverse);

}  // namespace keen::host_ops

#endif  // KEEN_LIB_HOST_OPS_LINALG_FFT_AXIS_H_
