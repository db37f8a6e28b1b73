// Dense factorizations and triangular solves. Each halves its matrix until it is small, so that
// nearly all of the work is in matmuls on blocks that fit some cache.
#ifndef KEEN_LIB_HOST_OPS_LINALG_FACTORIZATION_H_
#define KEEN_LIB_HOST_OPS_LINALG_FACTORIZATION_H_

#include <complex>
#include <cstdint>

namespace keen::host_ops {

// A block of a row-major matrix.
template <typename T>
struct MatrixView {
  T* operator[](int64_t row) const { return data + row * stride; }
  MatrixView Rows(int64_t begin, int64_t end) const {
    return {(*this)[begin], end - begin, columns, stride};
  }
  MatrixView Columns(int64_t begin, int64_t end) const {
    return {data + begin, rows, end - begin, stride};
  }
  MatrixView Square(int64_t begin, int64_t end) const {
    return Rows(begin, end).Columns(begin, end);
  }

  T* data;
  int64_t rows;
  int64_t columns;
  int64_t stride;
};

enum class Triangle : uint8_t { kLower, kLowerWithUnitDiagonal, kUpper };

// For float, double and their complex types. No matrix is empty, and no result depends on
// `threads`.
template <typename T>
struct Factorizer {
  using Matrix = MatrixView<T>;

  // Replaces `b` by the solution of a x = b. Reads only that triangle of `a`.
  void SolveTriangular(Matrix a, Triangle triangle, Matrix b) const;
  // Replaces `a` by L, without its unit diagonal, and U, choosing pivots by column. Rows of `b`,
  // which may have no columns, are swapped with those of `a`. Returns the permutation's sign.
  int FactorLu(Matrix a, Matrix b) const;
  // Replaces `a`, of which the lower triangle is read, by L. If it is not positive definite, that
  // triangle becomes NaN.
  void FactorCholesky(Matrix a) const;
  static void CopyAdjoint(Matrix from, Matrix to);

  int threads = 1;
};

}  // namespace keen::host_ops

#endif  // KEEN_LIB_HOST_OPS_LINALG_FACTORIZATION_H_
