// What follows from the Schur form of a square matrix, which Eigen finds. Each function takes a
// finite matrix that is not empty, and returns false if it finds no result.
#ifndef KEEN_LIB_HOST_OPS_LINALG_SCHUR_H_
#define KEEN_LIB_HOST_OPS_LINALG_SCHUR_H_

#include <complex>

#include "lib/host_ops/linalg/matrix_view.h"

namespace keen::host_ops {

using RealView = MatrixView<double>;
using ComplexView = MatrixView<std::complex<double>>;

// The values are a row. `vectors` may have no columns.
bool FindEigenvalues(RealView a, ComplexView values, ComplexView vectors);
bool FindEigenvalues(ComplexView a, ComplexView values, ComplexView vectors);

// The principal ones.
bool FindSquareRoot(RealView a, RealView root);
bool FindSquareRoot(ComplexView a, ComplexView root);
bool FindLogarithm(ComplexView a, ComplexView logarithm);

}  // namespace keen::host_ops

#endif  // KEEN_LIB_HOST_OPS_LINALG_SCHUR_H_
