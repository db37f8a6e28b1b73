// Factorizations, solves and determinants of batches of square matrices.
#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>
#include <numbers>

#include "lib/host_ops/checked_call.h"
#include "lib/host_ops/families.h"
#include "lib/host_ops/linalg/factorization.h"
#include "lib/host_ops/linalg/linear_algebra_gradients.h"
#include "lib/support/thread_pool.h"

namespace keen {
namespace {

using namespace host_ops;

constexpr DTypeSet kSolverTypes = kComplexTypes | DType::kF32 | DType::kF64;

DimSpan BatchShape(const HostTensor& matrices) {
  return DimSpan(matrices.type.shape).first(matrices.type.rank() - 2);
}

HostTensor SquareMatrices(const HostCall& call) {
  HostTensor matrices = Input(call, 0, 2);
  const Dims& shape = matrices.type.shape;
  Require(shape.back() == shape[shape.size() - 2], call.signature.op->inputs[0].name, " has shape ",
          shape, "; expected square matrices");
  return matrices;
}

HostTensor RightHandSides(const HostCall& call, const HostTensor& matrices) {
  HostTensor rhs = Input(call, 1, 2);
  Require(rhs.type.shape[rhs.type.rank() - 2] == matrices.type.shape.back(), "matrix ",
          matrices.type.shape, " and rhs ", rhs.type.shape, " differ in their number of rows");
  return rhs;
}

// Which matrix of `operand` is broadcast to the one at `index` of a batch.
int64_t SourceOf(int64_t index, DimSpan batch, const HostTensor& operand) {
  const DimSpan own = BatchShape(operand);
  int64_t source = 0;
  int64_t stride = 1;
  for (size_t i = 1; i <= own.size(); ++i) {
    const int64_t size = own[own.size() - i];
    if (size > 1) source += index % size * stride;
    index /= batch[batch.size() - i];
    stride *= size;
  }
  return source;
}

template <typename T>
void CopyAdjoint(MatrixView<T> from, MatrixView<T> to) {
  constexpr int64_t kRowsAtOnce = 8;
  for (int64_t top = 0; top < from.rows; top += kRowsAtOnce) {
    for (int64_t j = 0; j < from.columns; ++j) {
      for (int64_t i = top; i < std::min(top + kRowsAtOnce, from.rows); ++i) {
        to[j][i] = from[i][j];
        if constexpr (!std::is_floating_point_v<T>) to[j][i] = std::conj(from[i][j]);
      }
    }
  }
}

// What one thread has, to work on one matrix of a batch.
template <typename T>
struct Job {
  static MatrixView<T> MatrixOf(const HostTensor& tensor, int64_t index) {
    const int64_t columns = tensor.type.shape.back();
    const int64_t rows = tensor.type.shape[tensor.type.rank() - 2];
    return {tensor.data<T>() + index * rows * columns, rows, columns, columns};
  }

  // This job's matrix of `result`, set to the one of `operand` that is broadcast to it.
  MatrixView<T> Start(const HostTensor& result, const HostTensor& operand) const {
    const MatrixView<T> to = MatrixOf(result, index);
    std::copy_n(Source(operand).data, to.rows * to.columns, to.data);
    return to;
  }
  MatrixView<T> Source(const HostTensor& operand) const {
    return MatrixOf(operand, SourceOf(index, batch, operand));
  }
  // A copy in scratch memory.
  MatrixView<T> Load(const HostTensor& operand, bool is_adjoint) const {
    if (is_adjoint) {
      CopyAdjoint(Source(operand), scratch);
    } else {
      std::copy_n(Source(operand).data, scratch.rows * scratch.columns, scratch.data);
    }
    return scratch;
  }

  // Calls `solve` on panels of `b`, whose width does not depend on the number of threads.
  template <typename Solve>
  void ForEachPanel(MatrixView<T> b, Solve solve) const {
    constexpr int64_t kLeastColumns = 96;  // a multiple of the width of each of Eigen's tiles
    constexpr int64_t kLeastElements = 8192;
    if (b.columns <= kLeastColumns) return solve(b);
    const int64_t width = RoundUp(CeilDiv(kLeastElements, b.rows), kLeastColumns);
    ParallelFor(CeilDiv(b.columns, width), 1, threads, [&](int64_t begin, int64_t end, int) {
      for (int64_t left = begin * width; left < end * width; left += width)
        solve(b.Columns(left, std::min(left + width, b.columns)));
    });
  }

  Factorizer<T> factorizer;
  int threads;
  DimSpan batch;
  int64_t index;
  MatrixView<T> scratch;
  int32_t* swaps;  // one for each row
};

// Calls `work` with a Job for each matrix of a batch that has some. Threads share the batch, or
// the right-hand sides of a matrix that is alone.
template <typename Work>
void ForEachMatrix(const HostCall& call, const HostTensor& matrices, DimSpan batch, int64_t columns,
                   Work work) {
  const int64_t count = ElementCount(batch);
  const int64_t size = matrices.type.shape.back();
  const double cost = 1.0 * (size + 4) * (size + 4) * (columns + 4);
  const int threads = ThreadsFor(call, cost * count, count);
  const int inner_threads = threads == 1 ? ThreadsFor(call, cost, size + columns) : 1;
  // Each thread's part is aligned alike, since that decides which elements Eigen takes in vectors.
  const int64_t part = RoundUp(size * size, Buffer::kAlignment);
  const HostTensor scratch = Allocate(matrices.type.dtype, {threads, part});
  const int64_t swaps_part = RoundUp(size, Buffer::kAlignment);
  const HostTensor swaps = Allocate(DType::kI32, {threads, swaps_part});
  const auto run = [&]<typename T>(T) {
    const Factorizer<T> factorizer = FactorizerInUse<T>();
    ParallelFor(count, GrainFor(cost), threads, [&](int64_t begin, int64_t end, int thread) {
      Job<T> job{.factorizer = factorizer,
                 .threads = inner_threads,
                 .batch = batch,
                 .index = begin,
                 .scratch = {scratch.data<T>() + thread * part, size, size, size},
                 .swaps = swaps.data<int32_t>() + thread * swaps_part};
      for (; job.index < end; ++job.index) work(job);
    });
  };
  switch (matrices.type.dtype) {
    case DType::kF32:
      return run(0.0F);
    case DType::kF64:
      return run(0.0);
    case DType::kC64:
      return run(std::complex(0.0F));
    default:
      return run(std::complex(0.0));
  }
}

// The lower triangle is NaN if the matrix is not positive definite.
void Cholesky(HostCall& call) {
  const HostTensor input = SquareMatrices(call);
  const HostTensor result = Allocate(input.type.dtype, input.type.shape);
  if (result.type.element_count() > 0) {
    ForEachMatrix(call, input, BatchShape(input), input.type.shape.back(),
                  [&]<typename T>(const Job<T>& job) {
                    const MatrixView<T> a = job.Start(result, input);
                    const bool is_definite = job.factorizer.factor_cholesky(a);
                    for (int64_t i = 0; i < a.rows; ++i) {
                      if (!is_definite)
                        std::fill_n(a[i], i + 1, T(std::numeric_limits<float>::quiet_NaN()));
                      std::fill(a[i] + i + 1, a[i] + a.columns, T{});
                    }
                  });
  }
  call.Return(result);
}

// Solves for the identity if there is no `rhs`.
HostTensor SolveByLu(const HostCall& call, const HostTensor& matrices, const HostTensor* rhs) {
  const bool is_adjoint = call.signature.attr<bool>("adjoint");
  HostTensor result =
      rhs != nullptr ? Unwrap(rhs->Clone()) : Zeros(matrices.type.dtype, matrices.type.shape);
  if (result.type.element_count() == 0) return result;
  std::atomic<bool> is_singular = false;
  ForEachMatrix(call, matrices, BatchShape(matrices), result.type.shape.back(),
                [&](const auto& job) {
                  const auto a = job.Load(matrices, is_adjoint);
                  const auto b = job.MatrixOf(result, job.index);
                  for (int64_t i = 0; rhs == nullptr && i < b.rows; ++i) b[i][i] = 1;
                  job.factorizer.factor_lu(a, job.swaps);
                  auto least_pivot = std::abs(a[0][0]);
                  for (int64_t i = 1; i < a.rows; ++i)
                    least_pivot = std::min(least_pivot, std::abs(a[i][i]));
                  if (!(least_pivot > 0)) is_singular = true;
                  job.ForEachPanel(b, [&](auto panel) {
                    for (int64_t i = 0; i < a.rows; ++i) {
                      if (job.swaps[i] != i)
                        std::swap_ranges(panel[i], panel[i] + panel.columns, panel[job.swaps[i]]);
                    }
                    job.factorizer.solve_triangular(a, Triangle::kLowerWithUnitDiagonal, panel);
                    job.factorizer.solve_triangular(a, Triangle::kUpper, panel);
                  });
                });
  Require(!is_singular, call.signature.op->inputs[0].name, " ", matrices.type,
          " is not invertible");
  return result;
}

void Inverse(HostCall& call) {
  const HostTensor input = SquareMatrices(call);
  if (!IsHalf(input.type.dtype)) return call.Return(SolveByLu(call, input, nullptr));
  const Tensor wide = Unwrap(call.Apply("Cast", call.inputs, {{"DstT", DType::kF32}}));
  const Tensor inverse =
      Tensor::FromHost(SolveByLu(call, Unwrap(wide.Evaluate()), nullptr), call.device);
  RequireOk(call.Return(call.Apply("Cast", {&inverse}, {{"DstT", input.type.dtype}})));
}

void Solve(HostCall& call) {
  const HostTensor matrices = SquareMatrices(call);
  const HostTensor rhs = RightHandSides(call, matrices);
  Require(BatchShape(matrices) == BatchShape(rhs), "matrix ", matrices.type.shape, " and rhs ",
          rhs.type.shape, " differ in their batch dimensions");
  call.Return(SolveByLu(call, matrices, &rhs));
}

// A zero on the diagonal is no error, as in TensorFlow, and gives infinities and NaN.
void TriangularSolve(HostCall& call) {
  const HostTensor matrices = SquareMatrices(call);
  const HostTensor rhs = RightHandSides(call, matrices);
  const Dims batch = ops::BroadcastShapes(BatchShape(matrices), BatchShape(rhs));
  const HostTensor result =
      Allocate(rhs.type.dtype, ops::Join({batch, DimSpan(rhs.type.shape).last(2)}));
  const bool is_adjoint = call.signature.attr<bool>("adjoint");
  const Triangle triangle =
      call.signature.attr<bool>("lower") != is_adjoint ? Triangle::kLower : Triangle::kUpper;
  if (result.type.element_count() > 0) {
    ForEachMatrix(call, matrices, batch, rhs.type.shape.back(), [&](const auto& job) {
      const auto a = is_adjoint ? job.Load(matrices, true) : job.Source(matrices);
      job.ForEachPanel(job.Start(result, rhs),
                       [&](auto panel) { job.factorizer.solve_triangular(a, triangle, panel); });
    });
  }
  call.Return(result);
}

// The product of the pivots is kept as a sign, a fraction and a power of two, so that only the
// result can overflow.
void Determinant(HostCall& call, bool is_logarithm) {
  const HostTensor input = SquareMatrices(call);
  const DimSpan batch = BatchShape(input);
  const HostTensor first = Allocate(input.type.dtype, batch);
  const HostTensor logarithms = is_logarithm ? Allocate(input.type.dtype, batch) : first;
  if (first.type.element_count() > 0) {
    ForEachMatrix(call, input, batch, input.type.shape.back(), [&]<typename T>(const Job<T>& job) {
      const MatrixView<T> a = job.Load(input, false);
      if (a.rows > 0) job.factorizer.factor_lu(a, job.swaps);
      T sign = 1;
      double fraction = 1;
      int power = 0;
      for (int64_t i = 0; i < a.rows; ++i) {
        if (job.swaps[i] != i) sign = -sign;
        const auto size = std::abs(a[i][i]);
        sign *= size == 0          ? T{}
                : std::isinf(size) ? T(std::copysign(1, std::real(a[i][i])))
                                   : a[i][i] / size;
        int shift = 0;
        fraction = std::frexp(fraction * size, &shift);
        power += shift;
      }
      using Real = decltype(std::abs(sign));
      if (is_logarithm)
        logarithms.data<T>()[job.index] =
            static_cast<Real>(std::log(2 * fraction) + (power - 1) * std::numbers::ln2);
      first.data<T>()[job.index] =
          is_logarithm ? sign : sign * static_cast<Real>(std::ldexp(fraction, power));
    });
  }
  call.Return(first);
  if (is_logarithm) call.Return(logarithms);
}

}  // namespace

void DefineLinearAlgebraOps(OpRegistry& registry) {
  const auto typed = [](OpDefBuilder op, DTypeSet lacking = DType::kF16) {
    return op.Type("T", kSolverTypes | DType::kF16 | lacking).Lacks("T", lacking);
  };
  typed(registry.Define("Cholesky"))
      .Input("input: T")
      .Output("output: T")
      .HostGradient(CheckedGradient(CholeskyGradient))
      .RunOnHost(Checked(Cholesky));
  typed(registry.Define("MatrixInverse").Attr("adjoint", false), {})
      .Input("input: T")
      .Output("output: T")
      .HostGradient(CheckedGradient(InverseGradient))
      .RunOnHost(Checked(Inverse));
  typed(registry.Define("MatrixSolve").Attr("adjoint", false))
      .Input("matrix: T")
      .Input("rhs: T")
      .Output("output: T")
      .HostGradient(CheckedGradient(SolveGradient))
      .RunOnHost(Checked(Solve));
  typed(registry.Define("MatrixTriangularSolve").Attr("lower", true).Attr("adjoint", false),
        kHalfTypes)
      .Input("matrix: T")
      .Input("rhs: T")
      .Output("output: T")
      .HostGradient(CheckedGradient(TriangularSolveGradient))
      .RunOnHost(Checked(TriangularSolve));
  typed(registry.Define("MatrixDeterminant"))
      .Input("input: T")
      .Output("output: T")
      .HostGradient(CheckedGradient(DeterminantGradient))
      .RunOnHost(Checked([](HostCall& call) { Determinant(call, /*is_logarithm=*/false); }));
  typed(registry.Define("LogMatrixDeterminant"))
      .Input("input: T")
      .Output("sign: T")
      .Output("log_abs_determinant: T")
      .HostGradient(CheckedGradient(LogDeterminantGradient))
      .RunOnHost(Checked([](HostCall& call) { Determinant(call, /*is_logarithm=*/true); }));
}

}  // namespace keen
