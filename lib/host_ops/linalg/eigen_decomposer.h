// The functions of a Decomposer. One file for each set of vector instructions includes this.
#ifndef KEEN_LIB_HOST_OPS_LINALG_EIGEN_DECOMPOSER_H_
#define KEEN_LIB_HOST_OPS_LINALG_EIGEN_DECOMPOSER_H_

#include <stdexcept>

// When a NaN arises inside it, the BDCSVD of Eigen 3.4.0 indexes a vector at -1.
#define eigen_assert(condition) ((condition) ? void() : ::Eigen::keen_adapter::FailAssertion())

namespace Eigen::keen_adapter {
[[noreturn, gnu::cold, gnu::noinline]] inline void FailAssertion() {
  throw std::logic_error("an assertion of Eigen's failed");
}
}  // namespace Eigen::keen_adapter

#include "lib/host_ops/linalg/eigen_core.h"
// Its settings come before the rest of Eigen.
#include <Eigen/Eigenvalues>
#include <Eigen/QR>
#include <Eigen/SVD>

#include "lib/host_ops/linalg/decomposition.h"

namespace Eigen::keen_adapter {

template <typename T>
struct Decompositions {
  using View = MatrixView<T>;
  using Real = NumTraits<T>::Real;

  [[gnu::noinline]] static Dense<T> Load(View view) { return MapOf(view); }
  [[gnu::noinline]] static void Store(const Dense<T>& matrix, View view) { MapOf(view) = matrix; }
  static void StoreRow(const Matrix<Real, Dynamic, 1>& values, View view) {
    std::copy_n(values.data(), view.columns, view.data);
  }

  static void Qr(View a, View q, View r) {
    const HouseholderQR<Dense<T>> qr(Load(a));
    Dense<T> basis = Dense<T>::Identity(q.rows, q.columns);
    basis.applyOnTheLeft(qr.householderQ());
    Store(basis, q);
    for (Index i = 0; i < r.rows; ++i) {
      for (Index j = 0; j < r.columns; ++j) r[i][j] = j < i ? T() : qr.matrixQR().coeff(i, j);
    }
  }

  // Whether the factors do to a vector what `matrix` does, and the values have its norm.
  static bool IsSound(const BDCSVD<Dense<T>>& svd, const Dense<T>& matrix) {
    const Index count = svd.singularValues().size();
    const Real scale = std::max(svd.singularValues()[0], std::numeric_limits<Real>::min());
    const Matrix<Real, Dynamic, 1> values = svd.singularValues() / scale;
    const Real allowed = 32 * NumTraits<Real>::epsilon() *
                         std::sqrt(static_cast<Real>(matrix.rows() + matrix.cols())) *
                         values.norm();
    if (!(std::abs((matrix / scale).colwise().squaredNorm().sum() - values.squaredNorm()) <=
          allowed * values.norm())) {
      return false;
    }
    if (!svd.computeU()) return true;
    Matrix<T, Dynamic, 1> probe = Matrix<T, Dynamic, 1>::Zero(matrix.cols());
    Matrix<T, Dynamic, 1> error = Matrix<T, Dynamic, 1>::Zero(matrix.rows());
    for (Index i = 0; i < count; ++i) {
      probe += svd.matrixV().col(i);
      error += svd.matrixU().col(i) * values[i];
    }
    for (Index j = 0; j < matrix.cols(); ++j) error -= matrix.col(j) / scale * probe[j];
    return error.norm() <= allowed;
  }

  // Divide and conquer fails on a few matrices with repeated values. Jacobi's method is slower.
  static void Svd(View a, View values, View u, View v) {
    constexpr Index kLeastToDivide = 16;
    const bool is_full = u.columns == a.rows && v.columns == a.columns;
    const unsigned options = u.columns == 0 ? 0
                             : is_full      ? ComputeFullU | ComputeFullV
                                            : ComputeThinU | ComputeThinV;
    const auto store = [&](const auto& svd) {
      StoreRow(svd.singularValues(), values);
      if (options == 0) return;
      Store(svd.matrixU(), u);
      Store(svd.matrixV(), v);
    };
    const Dense<T> matrix = Load(a);
    const auto divide_and_conquer = [&] {
      try {
        const BDCSVD<Dense<T>> svd(matrix, options);
        store(svd);
        return IsSound(svd, matrix);
      } catch (const std::logic_error&) {
        return false;
      }
    };
    if (a.columns < kLeastToDivide || !divide_and_conquer())
      store(JacobiSVD<Dense<T>>(matrix, options));
  }

  static bool HermitianEigen(View a, View values, View vectors) {
    const SelfAdjointEigenSolver<Dense<T>> solver(
        Load(a), vectors.columns > 0 ? ComputeEigenvectors : EigenvaluesOnly);
    if (solver.info() != Success) return false;
    StoreRow(solver.eigenvalues(), values);
    if (vectors.columns > 0) Store(solver.eigenvectors(), vectors);
    return true;
  }

  static void LeastSquares(View a, View b, double epsilon, View x) {
    CompleteOrthogonalDecomposition<Dense<T>> decomposition;
    decomposition.setThreshold(static_cast<Real>(epsilon * std::min(a.rows, a.columns)));
    Store(decomposition.compute(Load(a)).solve(Load(b)), x);
  }

  static constexpr keen::host_ops::Decomposer<T> kDecomposer = {Qr, Svd, HermitianEigen,
                                                                LeastSquares};
};

}  // namespace Eigen::keen_adapter

#endif  // KEEN_LIB_HOST_OPS_LINALG_EIGEN_DECOMPOSER_H_
