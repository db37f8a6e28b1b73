// The functions of a Factorizer. One file for each set of vector instructions includes this.
#ifndef KEEN_LIB_HOST_OPS_LINALG_EIGEN_FACTORIZER_H_
#define KEEN_LIB_HOST_OPS_LINALG_EIGEN_FACTORIZER_H_

#include "lib/host_ops/linalg/eigen_core.h"
// Its settings come before the rest of Eigen.
#include <Eigen/Cholesky>
#include <Eigen/LU>

#include "lib/host_ops/linalg/factorization.h"

namespace Eigen::keen_adapter {

template <typename T>
struct Functions {
  using View = MatrixView<T>;
  using Triangle = keen::host_ops::Triangle;

  static void SolveTriangular(View a, Triangle triangle, View b) {
    const auto matrix = MapOf(a);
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
    auto matrix = MapOf(a);
    return internal::llt_inplace<T, Lower>::blocked(matrix) < 0;
  }

  static constexpr keen::host_ops::Factorizer<T> kFactorizer = {SolveTriangular, FactorLu,
                                                                FactorCholesky};
};

}  // namespace Eigen::keen_adapter

#endif  // KEEN_LIB_HOST_OPS_LINALG_EIGEN_FACTORIZER_H_
