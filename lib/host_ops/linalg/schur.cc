#include "lib/host_ops/linalg/schur.h"

#include <cfloat>

#define Eigen KeenEigenBaseline
#include "lib/host_ops/linalg/eigen_core.h"
// Its settings come before the rest of Eigen.
#include <Eigen/Eigenvalues>
#include <unsupported/Eigen/MatrixFunctions>

namespace keen::host_ops {
namespace {

using Eigen::MatrixXcd;
using Eigen::MatrixXd;
using Eigen::keen_adapter::Dense;
using Eigen::keen_adapter::MapOf;

template <typename T>
Dense<T> Load(MatrixView<T> view) {
  return MapOf(view);
}

template <typename Solver>
bool StoreEigenvalues(const Solver& solver, ComplexView values, ComplexView vectors) {
  if (solver.info() != Eigen::Success) return false;
  std::copy_n(solver.eigenvalues().data(), values.columns, values.data);
  if (vectors.columns > 0) MapOf(vectors) = solver.eigenvectors();
  return true;
}

// f(a) is U f(T) U*, where a is U T U*.
template <typename Schur, typename T>
bool ApplyToSchurForm(MatrixView<T> a, MatrixView<T> result,
                      Dense<T> (*function)(const Dense<T>&)) {
  const Schur schur(Load(a));
  if (schur.info() != Eigen::Success) return false;
  const Dense<T> left = schur.matrixU() * function(schur.matrixT());
  const Dense<T> right = schur.matrixU().adjoint();
  const Dense<T> product = left * right;
  MapOf(result) = product;
  return true;
}

MatrixXd QuasiTriangularRoot(const MatrixXd& t) {
  MatrixXd root = MatrixXd::Zero(t.rows(), t.cols());
  Eigen::matrix_sqrt_quasi_triangular(t, root);
  return root;
}

MatrixXcd TriangularRoot(const MatrixXcd& t) {
  MatrixXcd root = MatrixXcd::Zero(t.rows(), t.cols());
  Eigen::matrix_sqrt_triangular(t, root);
  return root;
}

// Takes roots until a Pade approximant is exact. Eigen's own loop never ends if the matrix is
// singular or a root overflows.
MatrixXcd TriangularLogarithm(const MatrixXcd& t) {
  constexpr int kDegree = 7;
  constexpr double kReach = 0.25;
  const Eigen::Index size = t.rows();
  MatrixXcd root = t;
  const bool is_singular = (t.diagonal().array() == 0.0).any();
  for (int roots = 0; !is_singular && roots < DBL_MAX_EXP && root.allFinite(); ++roots) {
    if ((root - MatrixXcd::Identity(size, size)).cwiseAbs().colwise().sum().maxCoeff() < kReach) {
      MatrixXcd logarithm;
      Eigen::internal::matrix_log_compute_pade(logarithm, root, kDegree);
      logarithm *= std::ldexp(1.0, roots);
      for (Eigen::Index i = 0; i < size; ++i) logarithm(i, i) = std::log(t(i, i));
      return logarithm;
    }
    root = TriangularRoot(root);
  }
  return MatrixXcd::Constant(size, size, {NAN, NAN});
}

}  // namespace

bool FindEigenvalues(RealView a, ComplexView values, ComplexView vectors) {
  return StoreEigenvalues(Eigen::EigenSolver<MatrixXd>(Load(a), vectors.columns > 0), values,
                          vectors);
}

bool FindEigenvalues(ComplexView a, ComplexView values, ComplexView vectors) {
  return StoreEigenvalues(Eigen::ComplexEigenSolver<MatrixXcd>(Load(a), vectors.columns > 0),
                          values, vectors);
}

bool FindSquareRoot(RealView a, RealView root) {
  return ApplyToSchurForm<Eigen::RealSchur<MatrixXd>>(a, root, QuasiTriangularRoot);
}

bool FindSquareRoot(ComplexView a, ComplexView root) {
  return ApplyToSchurForm<Eigen::ComplexSchur<MatrixXcd>>(a, root, TriangularRoot);
}

bool FindLogarithm(ComplexView a, ComplexView logarithm) {
  return ApplyToSchurForm<Eigen::ComplexSchur<MatrixXcd>>(a, logarithm, TriangularLogarithm);
}

}  // namespace keen::host_ops
