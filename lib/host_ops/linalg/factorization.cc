#include "lib/host_ops/linalg/factorization.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "lib/support/tensor_type.h"
#include "lib/support/thread_pool.h"

namespace keen::host_ops {
namespace {

constexpr int64_t kSmallSize = 8;  // not worth halving
constexpr int64_t kTileRows = 4;
constexpr int64_t kTileBytes = 64;
constexpr int64_t kPanelDepth = 256;
constexpr double kMinParallelFmas = 1 << 19;

template <typename T>
T Conj(T x) {
  return x;
}
template <typename T>
std::complex<T> Conj(std::complex<T> z) {
  return std::conj(z);
}

// Without the call that std::complex makes to recover infinities.
template <typename T>
T Times(T a, T b) {
  return a * b;
}
template <typename T>
std::complex<T> Times(std::complex<T> a, std::complex<T> b) {
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

template <typename T>
void SubtractMultiple(T* __restrict row, T factor, const T* __restrict other, int64_t count) {
  for (int64_t j = 0; j < count; ++j) row[j] -= Times(factor, other[j]);
}

// Halves at a multiple of the tiles' sizes, where that is near the middle.
int64_t Middle(int64_t size) { return size >= 32 ? size / 32 * 16 : size / 2; }

// c -= a b, for a `b` of at most one tile's width, which is first copied to where it stays in L1.
template <typename T>
[[gnu::always_inline]] inline void SubtractPanelMatmul(MatrixView<T> c, MatrixView<T> a,
                                                       MatrixView<T> b) {
  constexpr int64_t kWidth = kTileBytes / sizeof(T);
  using Row = std::array<T, kWidth>;
  std::array<Row, kPanelDepth> panel;
  for (int64_t k = 0; k < b.rows; ++k) {
    panel[k] = {};
    std::copy_n(b[k], b.columns, panel[k].begin());
  }
  for (int64_t top = 0; top < c.rows; top += kTileRows) {
    std::array<const T*, kTileRows> factors;
    for (int64_t i = 0; i < kTileRows; ++i) factors[i] = a[std::min(top + i, c.rows - 1)];
    std::array<Row, kTileRows> sums{};
    for (int64_t k = 0; k < b.rows; ++k) {
#pragma GCC unroll 4
      for (int64_t i = 0; i < kTileRows; ++i) {
#pragma GCC unroll 16
        for (int64_t j = 0; j < kWidth; ++j) sums[i][j] += Times(factors[i][k], panel[k][j]);
      }
    }
    const std::array<Row, kTileRows> tile = sums;  // Indexed by variables, so not in registers.
    for (int64_t i = 0; i < std::min(kTileRows, c.rows - top); ++i) {
      for (int64_t j = 0; j < c.columns; ++j) c[top + i][j] -= tile[i][j];
    }
  }
}

template <typename T>
[[gnu::target("avx2")]] void SubtractPanelMatmulAvx2(MatrixView<T> c, MatrixView<T> a,
                                                     MatrixView<T> b) {
  SubtractPanelMatmul(c, a, b);
}

// c -= a b
template <typename T>
void SubtractMatmul(MatrixView<T> c, MatrixView<T> a, MatrixView<T> b, int threads) {
  if (b.rows < kSmallSize / 2) {
    for (int64_t i = 0; i < c.rows; ++i) {
      for (int64_t k = 0; k < b.rows; ++k) SubtractMultiple(c[i], a[i][k], b[k], c.columns);
    }
    return;
  }
  constexpr int64_t kWidth = kTileBytes / sizeof(T);
  const auto subtract =
      __builtin_cpu_supports("avx2") ? SubtractPanelMatmulAvx2<T> : SubtractPanelMatmul<T>;
  for (int64_t near = 0; near < b.rows; near += kPanelDepth) {
    const int64_t far = std::min(near + kPanelDepth, b.rows);
    const bool is_large = 1.0 * c.rows * c.columns * (far - near) >= kMinParallelFmas;
    ParallelFor(CeilDiv(c.columns, kWidth), 1, is_large ? threads : 1,
                [&](int64_t begin, int64_t end, int) {
                  for (int64_t left = begin * kWidth; left < end * kWidth; left += kWidth) {
                    const int64_t right = std::min(left + kWidth, c.columns);
                    subtract(c.Columns(left, right), a.Columns(near, far),
                             b.Rows(near, far).Columns(left, right));
                  }
                });
  }
}

// Eliminates below the diagonal in columns [begin, end), and leaves the later ones as they are but
// for the order of their rows.
template <typename T>
int EliminateFewColumns(MatrixView<T> a, MatrixView<T> b, int64_t begin, int64_t end) {
  int sign = 1;
  for (int64_t k = begin; k < end; ++k) {
    int64_t pivot = k;
    auto largest = std::abs(a[k][k]);
    for (int64_t i = k + 1; i < a.rows; ++i) {
      if (const auto size = std::abs(a[i][k]); size > largest)
        std::tie(largest, pivot) = std::pair(size, i);
    }
    if (largest == 0) continue;
    if (pivot != k) {
      for (const MatrixView<T>& m : {a, b}) std::swap_ranges(m[k], m[k] + m.columns, m[pivot]);
      sign = -sign;
    }
    for (int64_t i = k + 1; i < a.rows; ++i) {
      a[i][k] /= a[k][k];
      SubtractMultiple(a[i] + k + 1, a[i][k], a[k] + k + 1, end - k - 1);
    }
  }
  return sign;
}

template <typename T>
int EliminateColumns(const Factorizer<T>& factorizer, MatrixView<T> a, MatrixView<T> b,
                     int64_t begin, int64_t end) {
  if (end - begin <= kSmallSize) return EliminateFewColumns(a, b, begin, end);
  const int64_t middle = begin + Middle(end - begin);
  const int sign = EliminateColumns(factorizer, a, b, begin, middle);
  const MatrixView<T> upper = a.Rows(begin, middle).Columns(middle, end);
  const MatrixView<T> below = a.Rows(middle, a.rows);
  factorizer.SolveTriangular(a.Square(begin, middle), Triangle::kLowerWithUnitDiagonal, upper);
  SubtractMatmul(below.Columns(middle, end), below.Columns(begin, middle), upper,
                 factorizer.threads);
  return sign * EliminateColumns(factorizer, a, b, middle, end);
}

// Reads and writes the lower triangle, and uses the upper one for the adjoints of its blocks.
template <typename T>
bool TryCholesky(const Factorizer<T>& factorizer, MatrixView<T> a) {
  if (a.rows == 1) {
    const auto square = std::real(a[0][0]);
    a[0][0] = std::sqrt(square);
    return !(square <= 0);
  }
  const int64_t middle = Middle(a.rows);
  const MatrixView<T> lower = a.Rows(middle, a.rows).Columns(0, middle);
  const MatrixView<T> upper = a.Rows(0, middle).Columns(middle, a.rows);
  if (!TryCholesky(factorizer, a.Square(0, middle))) return false;
  factorizer.CopyAdjoint(lower, upper);
  factorizer.SolveTriangular(a.Square(0, middle), Triangle::kLower, upper);
  factorizer.CopyAdjoint(upper, lower);
  SubtractMatmul(a.Square(middle, a.rows), lower, upper, factorizer.threads);
  return TryCholesky(factorizer, a.Square(middle, a.rows));
}

}  // namespace

template <typename T>
void Factorizer<T>::SolveTriangular(Matrix a, Triangle triangle, Matrix b) const {
  const int64_t size = a.rows;
  const bool is_upper = triangle == Triangle::kUpper;
  if (size <= kSmallSize) {
    for (int64_t step = 0; step < size; ++step) {
      const int64_t i = is_upper ? size - 1 - step : step;
      for (int64_t k = is_upper ? i + 1 : 0; k < (is_upper ? size : i); ++k)
        SubtractMultiple(b[i], a[i][k], b[k], b.columns);
      if (triangle == Triangle::kLowerWithUnitDiagonal) continue;
      const T diagonal = a[i][i];
      for (T* x = b[i]; x != b[i] + b.columns; ++x) *x /= diagonal;
    }
    return;
  }
  std::pair<int64_t, int64_t> first(0, Middle(size));
  std::pair<int64_t, int64_t> second(Middle(size), size);
  if (is_upper) std::swap(first, second);
  const Matrix solved = b.Rows(first.first, first.second);
  const Matrix rest = b.Rows(second.first, second.second);
  SolveTriangular(a.Square(first.first, first.second), triangle, solved);
  SubtractMatmul(rest, a.Rows(second.first, second.second).Columns(first.first, first.second),
                 solved, threads);
  SolveTriangular(a.Square(second.first, second.second), triangle, rest);
}

template <typename T>
int Factorizer<T>::FactorLu(Matrix a, Matrix b) const {
  return EliminateColumns(*this, a, b, 0, a.rows);
}

template <typename T>
void Factorizer<T>::FactorCholesky(Matrix a) const {
  const bool is_definite = TryCholesky(*this, a);
  for (int64_t i = 0; i < a.rows; ++i) {
    if (!is_definite) std::fill_n(a[i], i + 1, T(std::numeric_limits<float>::quiet_NaN()));
    std::fill(a[i] + i + 1, a[i] + a.columns, T{});
  }
}

template <typename T>
void Factorizer<T>::CopyAdjoint(Matrix from, Matrix to) {
  for (int64_t top = 0; top < from.rows; top += kSmallSize) {
    for (int64_t j = 0; j < from.columns; ++j) {
      for (int64_t i = top; i < std::min(top + kSmallSize, from.rows); ++i)
        to[j][i] = Conj(from[i][j]);
    }
  }
}

template struct Factorizer<float>;
template struct Factorizer<double>;
template struct Factorizer<std::complex<float>>;
template struct Factorizer<std::complex<double>>;

}  // namespace keen::host_ops
