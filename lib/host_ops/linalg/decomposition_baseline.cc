// Eigen's decompositions for any x86-64.
#define Eigen KeenEigenCheckedBaseline
#include "lib/host_ops/linalg/eigen_decomposer.h"

namespace keen::host_ops {

template <typename T>
Decomposer<T> BaselineDecomposer() {
  return Eigen::keen_adapter::Decompositions<T>::kDecomposer;
}

template Decomposer<double> BaselineDecomposer();
template Decomposer<std::complex<double>> BaselineDecomposer();

}  // namespace keen::host_ops
