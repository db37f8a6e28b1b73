// The gradients of the ops in linear_algebra.cc, for CheckedGradient.
#ifndef KEEN_LIB_HOST_OPS_LINALG_LINEAR_ALGEBRA_GRADIENTS_H_
#define KEEN_LIB_HOST_OPS_LINALG_LINEAR_ALGEBRA_GRADIENTS_H_

#include "lib/runtime/eager/backward_call.h"

namespace keen::host_ops {

void CholeskyGradient(BackwardCall& call);
void InverseGradient(BackwardCall& call);
void SolveGradient(BackwardCall& call);
void TriangularSolveGradient(BackwardCall& call);
void DeterminantGradient(BackwardCall& call);
void LogDeterminantGradient(BackwardCall& call);

}  // namespace keen::host_ops

#endif  // KEEN_LIB_HOST_OPS_LINALG_LINEAR_ALGEBRA_GRADIENTS_H_
