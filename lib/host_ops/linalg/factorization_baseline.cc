// Eigen for any x86-64. Its name is not that of a copy which a program may link beside Keen.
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
