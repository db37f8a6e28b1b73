// Tensors as batches of matrices, for the ops of linear algebra.
#ifndef KEEN_LIB_HOST_OPS_LINALG_MATRIX_BATCH_H_
#define KEEN_LIB_HOST_OPS_LINALG_MATRIX_BATCH_H_

#include <algorithm>
#include <complex>

#include "lib/host_ops/checked_call.h"
#include "lib/host_ops/linalg/matrix_view.h"
#include "lib/ops/shapes/shape_context.h"
#include "lib/support/thread_pool.h"

namespace keen::host_ops {

inline constexpr DTypeSet kSolverTypes = kComplexTypes | DType::kF32 | DType::kF64;

// Calls `visitor` with a number of `dtype`, which is one of those.
template <typename Visitor>
void VisitSolverType(DType dtype, Visitor visitor) {
  switch (dtype) {
    case DType::kF32:
      return visitor(0.0F);
    case DType::kF64:
      return visitor(0.0);
    case DType::kC64:
      return visitor(std::complex(0.0F));
    default:
      return visitor(std::complex(0.0));
  }
}

inline DimSpan BatchShape(const HostTensor& matrices) {
  return DimSpan(matrices.type.shape).first(matrices.type.rank() - 2);
}
inline int64_t RowCount(const HostTensor& matrices) {
  return matrices.type.shape[matrices.type.rank() - 2];
}
inline int64_t ColumnCount(const HostTensor& matrices) { return matrices.type.shape.back(); }

template <typename T>
MatrixView<T> MatrixOf(const HostTensor& matrices, int64_t index) {
  const int64_t rows = RowCount(matrices);
  const int64_t columns = ColumnCount(matrices);
  return {matrices.data<T>() + index * rows * columns, rows, columns, columns};
}

// The first input and the second.
HostTensor SquareMatrices(const HostCall& call);
HostTensor RightHandSides(const HostCall& call, int64_t rows);
void RequireSameBatch(const HostTensor& matrices, const HostTensor& rhs);

// Which matrix of `operand` is broadcast to the one at `index` of a batch.
int64_t SourceOf(int64_t index, DimSpan batch, const HostTensor& operand);

HostTensor Converted(const HostCall& call, const HostTensor& tensor, DType dtype);

// Shares the batch among threads. Each of its members takes about `cost` operations.
void ForEachInBatch(const HostCall& call, DimSpan batch, double cost,
                    absl::FunctionRef<void(int64_t index)> work);

// The shape rule of a solve whose matrices and right-hand sides broadcast.
void BroadcastSolveShapes(ShapeContext& op);

template <typename T>
T Conjugate(T x) {
  if constexpr (std::is_floating_point_v<T>) {
    return x;
  } else {
    return std::conj(x);
  }
}

// These two take whole matrices, and not some of their columns.
template <typename T>
bool IsFinite(MatrixView<T> a) {
  return std::all_of(a.data, a[a.rows], [](T x) {
    return std::isfinite(std::real(x)) && std::isfinite(std::imag(x));
  });
}
template <typename T>
void FillWithNan(MatrixView<T> a) {
  std::fill(a.data, a[a.rows], T(NAN));
}

template <typename T>
void CopyAdjoint(MatrixView<T> from, MatrixView<T> to) {
  constexpr int64_t kRowsAtOnce = 8;
  for (int64_t top = 0; top < from.rows; top += kRowsAtOnce) {
    for (int64_t j = 0; j < from.columns; ++j) {
      for (int64_t i = top; i < std::min(top + kRowsAtOnce, from.rows); ++i) {
        to[j][i] = Conjugate(from[i][j]);
      }
    }
  }
}

}  // namespace keen::host_ops

#endif  // KEEN_LIB_HOST_OPS_LINALG_MATRIX_BATCH_H_
