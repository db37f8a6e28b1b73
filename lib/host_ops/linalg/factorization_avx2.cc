// Eigen's factorizations for AVX2.
#include "lib/host_ops/linalg/eigen_avx2.h"
#include "lib/host_ops/linalg/factorization.h"

#define Eigen KeenEigenAvx2
#pragma clang attribute push([[gnu::target(KEEN_AVX2_FEATURES)]], apply_to = function)
#include "lib/host_ops/linalg/eigen_factorizer.h"
#pragma clang attribute pop

namespace keen::host_ops {

template <typename T>
Factorizer<T> Avx2Factorizer() {
  return Eigen::keen_adapter::Functions<T>::kFactorizer;
}

template Factorizer<float> Avx2Factorizer();
template Factorizer<double> Avx2Factorizer();
template Factorizer<std::complex<float>> Avx2Factorizer();
template Factorizer<std::complex<double>> Avx2Factorizer();

}  // namespace keen::host_ops
