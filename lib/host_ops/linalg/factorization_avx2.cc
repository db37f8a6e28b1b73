// Eigen for AVX2. With -mavx2, the linker could pick this file's copy of any inline function for
// the whole library. So only Eigen's functions get those instructions, and every header that they
// share with other files comes first.
#include <immintrin.h>

#include <algorithm>
#include <array>
#include <cassert>
#include <cerrno>
#include <climits>
#include <cmath>
#include <complex>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <limits>
#include <new>
#include <sstream>
#include <string>
#include <type_traits>
#include <utility>

#include "lib/host_ops/linalg/factorization.h"

#define Eigen KeenEigenAvx2
#define EIGEN_VECTORIZE_SSE3
#define EIGEN_VECTORIZE_SSSE3
#define EIGEN_VECTORIZE_SSE4_1
#define EIGEN_VECTORIZE_SSE4_2
#define EIGEN_VECTORIZE_AVX
#define EIGEN_VECTORIZE_AVX2
#define EIGEN_VECTORIZE_FMA
#define EIGEN_MAX_ALIGN_BYTES 32
#define EIGEN_MAX_STATIC_ALIGN_BYTES 32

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
