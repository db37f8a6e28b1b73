// Eigen's decompositions for AVX2.
#include "lib/host_ops/linalg/decomposition.h"
#include "lib/host_ops/linalg/eigen_avx2.h"

#define Eigen KeenEigenCheckedAvx2
#pragma clang attribute push([[gnu::target("avx2,fma")]], apply_to = function)
#include "lib/host_ops/linalg/eigen_decomposer.h"
#pragma clang attribute pop

namespace keen::host_ops {

template <typename T>
Decomposer<T> Avx2Decomposer() {
  return Eigen::keen_adapter::Decompositions<T>::kDecomposer;
}

template Decomposer<float> Avx2Decomposer();
template Decomposer<double> Avx2Decomposer();

}  // namespace keen::host_ops
