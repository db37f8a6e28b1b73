// The gradients of the ops in decomposition_ops.cc, for CheckedGradient.
#ifndef KEEN_LIB_HOST_OPS_LINALG_DECOMPOSITION_GRADIENTS_H_
#define KEEN_LIB_HOST_OPS_LINALG_DECOMPOSITION_GRADIENTS_H_

#include "lib/runtime/eager/backward_call.h"

namespace keen::host_ops {

void QrGradient(BackwardCall& call);
void SvdGradient(BackwardCall& call);
void HermitianEigGradient(BackwardCall& call);
void EigGradient(BackwardCall& call);
void MatrixFunctionGradient(BackwardCall& call);
void LeastSquaresGradient(BackwardCall& call);

}  // namespace keen::host_ops

#endif  // KEEN_LIB_HOST_OPS_LINALG_DECOMPOSITION_GRADIENTS_H_
