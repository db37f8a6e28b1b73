// Factorizations, solves and determinants of batches of square matrices.
#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>

#include "lib/host_ops/families.h"
#include "lib/host_ops/linalg/factorization.h"
#include "lib/host_ops/linalg/linear_algebra_gradients.h"
#include "lib/host_ops/linalg/matrix_batch.h"

namespace keen {
namespace {

using namespace host_ops;

// What one thread has, to work on one matrix of a batch.
template <typename T>
struct Job {
  // This job's matrix of `result`, set to the one of `operand` that is broadcast to it.
  MatrixView<T> Start(const HostTensor& result, const HostTensor& operand) const {
    const MatrixView<T> to = MatrixOf<T>(result, index);
    std::copy_n(Source(operand).data, to.rows * to.columns, to.data);
    return to;
  }
  MatrixView<T> Source(const HostTensor& operand) const {
    return MatrixOf<T>(operand, SourceOf(index, batch, operand));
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

  // Returns whether `a` is invertible.
  bool FactorLu(MatrixView<T> a) const {
    factorizer.factor_lu(a, swaps);
    auto least_pivot = std::abs(a[0][0]);
    for (int64_t i = 1; i < a.rows; ++i) least_pivot = std::min(least_pivot, std::abs(a[i][i]));
    return least_pivot > 0;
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
  VisitSolverType(matrices.type.dtype, [&]<typename T>(T) {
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
  });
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
                [&]<typename T>(const Job<T>& job) {
                  const auto a = job.Load(matrices, is_adjoint);
                  const auto b = MatrixOf<T>(result, job.index);
                  for (int64_t i = 0; rhs == nullptr && i < b.rows; ++i) b[i][i] = 1;
                  if (!job.FactorLu(a)) is_singular = true;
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
  const HostTensor inverse = SolveByLu(call, Converted(call, input, DType::kF32), nullptr);
  call.Return(Converted(call, inverse, input.type.dtype));
}

void Solve(HostCall& call) {
  const HostTensor matrices = SquareMatrices(call);
  const HostTensor rhs = RightHandSides(call, RowCount(matrices));
  RequireSameBatch(matrices, rhs);
  call.Return(SolveByLu(call, matrices, &rhs));
}

// Row i of L U is row `rows[i]` of the input.
void Lu(HostCall& call) {
  const HostTensor input = SquareMatrices(call);
  const HostTensor factors = Allocate(input.type.dtype, input.type.shape);
  const int64_t size = input.type.shape.back();
  const HostTensor rows = Allocate(DType::kI32, ops::Join({BatchShape(input), {size}}));
  std::atomic<bool> is_singular = false;
  if (factors.type.element_count() > 0) {
    ForEachMatrix(call, input, BatchShape(input), size, [&](const auto& job) {
      if (!job.FactorLu(job.Start(factors, input))) is_singular = true;
      int32_t* order = rows.data<int32_t>() + job.index * size;
      std::iota(order, order + size, 0);
      for (int64_t i = 0; i < size; ++i) std::swap(order[i], order[job.swaps[i]]);
    });
  }
  Require(!is_singular, "input ", input.type, " is not invertible");
  call.Return(factors);
  call.Return(Converted(call, rows, call.signature.output_dtypes[1]));
}

// A zero on the diagonal is no error, as in TensorFlow, and gives infinities and NaN.
void TriangularSolve(HostCall& call) {
  const HostTensor matrices = SquareMatrices(call);
  const HostTensor rhs = RightHandSides(call, RowCount(matrices));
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
      .Input("input: T [...batch, n, n]")
      .Output("output: T [...batch, n, n]")
      .HostGradient(CheckedGradient(CholeskyGradient))
      .RunOnHost(Checked(Cholesky));
  typed(registry.Define("MatrixInverse").Attr("adjoint", false), {})
      .Input("input: T [...batch, n, n]")
      .Output("output: T [...batch, n, n]")
      .HostGradient(CheckedGradient(InverseGradient))
      .RunOnHost(Checked(Inverse));
  typed(registry.Define("MatrixSolve").Attr("adjoint", false))
      .Input("matrix: T [...batch, n, n]")
      .Input("rhs: T [...batch, n, k]")
      .Output("output: T [...batch, n, k]")
      .HostGradient(CheckedGradient(SolveGradient))
      .RunOnHost(Checked(Solve));
  typed(registry.Define("MatrixTriangularSolve").Attr("lower", true).Attr("adjoint", false),
        kHalfTypes)
      .Input("matrix: T [..., n, n]")
      .Input("rhs: T [..., n, k]")
      .Output("output: T")
      .Shapes(BroadcastSolveShapes)
      .HostGradient(CheckedGradient(TriangularSolveGradient))
      .RunOnHost(Checked(TriangularSolve));
  typed(registry.Define("Lu"))
      .Type("output_idx_type", kIndexTypes, DType::kI32)
      .Input("input: T [...batch, n, n]")
      .Output("lu: T [...batch, n, n]")
      .Output("p: output_idx_type [...batch, n]")
      .RunOnHost(Checked(Lu));
  typed(registry.Define("MatrixDeterminant"))
      .Input("input: T [...batch, n, n]")
      .Output("output: T [...batch]")
      .HostGradient(CheckedGradient(DeterminantGradient))
      .RunOnHost(Checked([](HostCall& call) { Determinant(call, /*is_logarithm=*/false); }));
  typed(registry.Define("LogMatrixDeterminant"))
      .Input("input: T [...batch, n, n]")
      .Output("sign: T [...batch]")
      .Output("log_abs_determinant: T [...batch]")
      .HostGradient(CheckedGradient(LogDeterminantGradient))
      .RunOnHost(Checked([](HostCall& call) { Determinant(call, /*is_logarithm=*/true); }));
}

}  // namespace keen
