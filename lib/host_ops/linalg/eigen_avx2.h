// Comes before Eigen in a file that compiles it for AVX2. With -mavx2, the linker could pick that
// file's copy of any inline function for the whole library. So only Eigen's functions get those
// instructions, by a pragma, and every header that they share with other files comes first.
#ifndef KEEN_LIB_HOST_OPS_LINALG_EIGEN_AVX2_H_
#define KEEN_LIB_HOST_OPS_LINALG_EIGEN_AVX2_H_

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

#define EIGEN_VECTORIZE_SSE3
#define EIGEN_VECTORIZE_SSSE3
#define EIGEN_VECTORIZE_SSE4_1
#define EIGEN_VECTORIZE_SSE4_2
#define EIGEN_VECTORIZE_AVX
#define EIGEN_VECTORIZE_AVX2
#define EIGEN_VECTORIZE_FMA
#define EIGEN_MAX_ALIGN_BYTES 32
#define EIGEN_MAX_STATIC_ALIGN_BYTES 32

#endif  // KEEN_LIB_HOST_OPS_LINALG_EIGEN_AVX2_H_
