// The functions of a Factorizer. Eigen picks its vector instructions when it is compiled, so this
// is included by one file for each set of them, which first gives `Eigen` a name of its own.
#ifndef KEEN_LIB_HOST_OPS_LINALG_EIGEN_FACTORIZER_H_
#define KEEN_LIB_HOST_OPS_LINALG_EIGEN_FACTORIZER_H_

// Block sizes decide the order of additions, so they must not depend on the machine's caches.
#define EIGEN_NO_CPUID
#define EIGEN_NO_IO
#define EIGEN_MPL2_ONLY
// A client's thread may have a small stack.
#define EIGEN_STACK_ALLOCATION_LIMIT 16384

#include <Eigen/Cholesky>
#include <Eigen/LU>

#include "lib/host_ops/linalg/factorization.h"

namespace Eigen::keen_adapter {

template <typename T>
struct Functions {
  using View = keen::host_ops::MatrixView<T>;
  using Triangle = keen::host_ops::Triangle;
  using Mapped = Map<Matrix<T, Dynamic, Dynamic, RowMajor>, Unaligned, OuterStride<>>;

  static Mapped MapOf(View view) {
    return {view.data, view.rows, view.columns, OuterStride<>(view.stride)};
  }

  static void SolveTriangular(View a, Triangle triangle, View b) {
    const Mapped matrix = MapOf(a);
    switch (triangle) {
      case Triangle::kLower:
        return matrix.template triangularView<Lower>().solveInPlace(MapOf(b));
      case Triangle::kLowerWithUnitDiagonal:
        return matrix.template triangularView<UnitLower>().solveInPlace(MapOf(b));
      case Triangle::kUpper:
        return matrix.template triangularView<Upper>().solveInPlace(MapOf(b));
    }
  }

  // PartialPivLU and LLT run these two functions, but also allocate and take a norm, which for a
  // small matrix is most of the work.
  static void FactorLu(View a, int32_t* swaps) {
    int32_t swap_count = 0;
    internal::partial_lu_impl<T, RowMajor, int32_t>::blocked_lu(a.rows, a.columns, a.data, a.stride,
                                                                swaps, swap_count);
  }

  static bool FactorCholesky(View a) {
    Mapped matrix = MapOf(a);
    return internal::llt_inplace<T, Lower>::blocked(matrix) < 0;
  }

  static constexpr keen::host_ops::Factorizer<T> kFactorizer = {SolveTriangular, FactorLu,
                                                                FactorCholesky};
};

}  // namespace Eigen::keen_adapter

#endif  // KEEN_LIB_HOST_OPS_LINALG_EIGEN_FACTORIZER_H_
