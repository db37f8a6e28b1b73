// Decompositions into orthogonal matrices, which Eigen does.
#ifndef KEEN_LIB_HOST_OPS_LINALG_DECOMPOSITION_H_
#define KEEN_LIB_HOST_OPS_LINALG_DECOMPOSITION_H_

#include <complex>

#include "lib/host_ops/linalg/matrix_view.h"

namespace keen::host_ops {

// `a` is not empty. The sizes of the results say how many vectors to compute, which may be none.
template <typename T>
struct Decomposer {
  void (*qr)(MatrixView<T> a, MatrixView<T> q, MatrixView<T> r);
  // `a` is finite. The values are a row, from the greatest down.
  void (*svd)(MatrixView<T> a, MatrixView<T> values, MatrixView<T> u, MatrixView<T> v);
  // Reads only the lower triangle. The values are a row, from the least up. Returns false if the
  // iteration does not converge.
  bool (*hermitian_eigen)(MatrixView<T> a, MatrixView<T> values, MatrixView<T> vectors);
  // The least `x` of those that minimise |a x - b|. `epsilon`, the precision of the elements of
  // `a`, decides its rank.
  void (*least_squares)(MatrixView<T> a, MatrixView<T> b, double epsilon, MatrixView<T> x);
};

// Each type takes long to compile, so these are only for double and its complex type...
template <typename T>
Decomposer<T> BaselineDecomposer();
// ...and for float and double.
template <typename T>
Decomposer<T> Avx2Decomposer();

}  // namespace keen::host_ops

#endif  // KEEN_LIB_HOST_OPS_LINALG_DECOMPOSITION_H_
