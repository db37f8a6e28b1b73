// Dense factorizations and triangular solves, which Eigen does.
#ifndef KEEN_LIB_HOST_OPS_LINALG_FACTORIZATION_H_
#define KEEN_LIB_HOST_OPS_LINALG_FACTORIZATION_H_

#include <complex>
#include <cstdint>

#include "lib/host_ops/linalg/matrix_view.h"
#include "lib/support/widest_vectors.h"

namespace keen::host_ops {

enum class Triangle : uint8_t { kLower, kLowerWithUnitDiagonal, kUpper };

// For float, double and their complex types. No matrix is empty.
template <typename T>
struct Factorizer {
  // Replaces `b` by the solution of a x = b. Reads only that triangle of `a`.
  void (*solve_triangular)(MatrixView<T> a, Triangle triangle, MatrixView<T> b);
  // Replaces `a` by L, without its unit diagonal, and U, choosing pivots by column. At step i, row
  // i is swapped with row `swaps[i]`.
  void (*factor_lu)(MatrixView<T> a, int32_t* swaps);
  // Replaces the lower triangle of `a` by L, and does not read the upper one. Returns false if `a`
  // is not positive definite.
  bool (*factor_cholesky)(MatrixView<T> a);
};

template <typename T>
Factorizer<T> BaselineFactorizer();
template <typename T>
Factorizer<T> Avx2Factorizer();

inline bool UsesAvx2() {
  const CpuLevel level = CpuLevelInUse();
  return level == CpuLevel::kAvx2 || level == CpuLevel::kAvx512;
}

template <typename T>
Factorizer<T> FactorizerInUse() {
  return UsesAvx2() ? Avx2Factorizer<T>() : BaselineFactorizer<T>();
}

}  // namespace keen::host_ops

#endif  // KEEN_LIB_HOST_OPS_LINALG_FACTORIZATION_H_
