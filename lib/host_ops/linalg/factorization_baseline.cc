// Eigen's factorizations for any x86-64.
#define Eigen KeenEigenBaseline
#include "lib/host_ops/linalg/eigen_factorizer.h"

namespace keen::host_ops {

template <typename T>
Factorizer<T> BaselineFactorizer() {
  return Eigen::keen_adapter::Functions<T>::kFactorizer;
}

template Factorizer<float> BaselineFactorizer();
template Factorizer<double> BaselineFactorizer();
template Factorizer<std::complex<float>> BaselineFactorizer();
template Factorizer<std::complex<double>> BaselineFactorizer();

}  // namespace keen::host_ops
