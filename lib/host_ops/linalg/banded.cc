// Ops on matrices that are given as their diagonals. Element i of a diagonal lies in row i, so
// one end of each that is off the middle is never read.
#include <array>
#include <limits>
#include <vector>

#include "lib/host_ops/families.h"
#include "lib/host_ops/linalg/matrix_batch.h"
#include "lib/host_ops/linalg/matrix_ops.h"
#include "lib/host_ops/unbroadcast.h"

namespace keen {
namespace {

using namespace host_ops;

template <typename T>
void SubtractRow(MatrixView<T> x, int64_t row, T factor, int64_t other) {
  for (int64_t j = 0; j < x.columns; ++j) x[row][j] -= factor * x[other][j];
}

template <typename T>
void DivideRow(MatrixView<T> x, int64_t row, T divisor) {
  for (int64_t j = 0; j < x.columns; ++j) x[row][j] /= divisor;
}

// Gaussian elimination, which replaces `x` by the solution. A pivot of zero gives NaN, or is
// replaced by the rounding error of the largest element.
template <typename T>
void SolveTridiagonal(MatrixView<T> diagonals, bool pivots, bool perturbs, MatrixView<T> x) {
  using Real = decltype(std::abs(T()));
  using Row = std::array<T, 3>;  // from the column that is being eliminated
  const int64_t size = x.rows;
  const auto row_at = [&](int64_t i) -> Row {
    return {i > 0 ? diagonals[2][i] : T(), diagonals[1][i], i + 1 < size ? diagonals[0][i] : T()};
  };
  Real tiny = std::numeric_limits<Real>::min();
  for (int64_t i = 0; perturbs && i < size; ++i) {
    for (const T element : row_at(i))
      tiny = std::max(tiny, std::abs(element) * std::numeric_limits<Real>::epsilon());
  }
  std::vector<Row> upper(size);
  Row current = {row_at(0)[1], row_at(0)[2]};
  for (int64_t i = 0; i < size; ++i) {
    Row next = i + 1 < size ? row_at(i + 1) : Row();
    if (pivots && std::abs(next[0]) > std::abs(current[0])) {
      std::swap(current, next);
      std::swap_ranges(x[i], x[i + 1], x[i + 1]);
    }
    if (current[0] == T()) {
      if (!perturbs) return FillWithNan(x);
      current[0] = tiny;
    }
    upper[i] = current;
    const T factor = next[0] / current[0];
    current = {next[1] - factor * current[1], next[2] - factor * current[2]};
    if (i + 1 < size) SubtractRow(x, i + 1, factor, i);
  }
  for (int64_t i = size; i-- > 0;) {
    for (int k = 1; k <= 2 && i + k < size; ++k) SubtractRow(x, i, upper[i][k], i + k);
    DivideRow(x, i, upper[i][0]);
  }
}

void TridiagonalSolve(HostCall& call) {
  const HostTensor diagonals = Input(call, 0, 2);
  Require(RowCount(diagonals) == 3, "diagonals has shape ", diagonals.type.shape,
          "; expected 3 rows");
  const HostTensor x = Unwrap(RightHandSides(call, ColumnCount(diagonals)).Clone());
  RequireSameBatch(diagonals, x);
  const bool pivots = call.signature.attr<bool>("partial_pivoting");
  const bool perturbs = call.signature.attr<bool>("perturb_singular");
  Require(pivots || !perturbs, "perturb_singular is true; expected partial_pivoting too");
  if (x.type.element_count() > 0) {
    VisitSolverType(x.type.dtype, [&]<typename T>(T) {
      ForEachInBatch(call, BatchShape(x), 16.0 * RowCount(x) * ColumnCount(x), [&](int64_t i) {
        SolveTridiagonal(MatrixOf<T>(diagonals, i), pivots, perturbs, MatrixOf<T>(x, i));
      });
    });
  }
  call.Return(x);
}

void TridiagonalSolveGradient(BackwardCall& call) {
  const MatrixOps op(call);
  const auto diagonal = [&](int index) {
    return op("GatherV2", {call.inputs[0], op.Int(index), op.Int(kRows)});
  };
  const auto rolled = [&](int index, int shift) {
    return op("Roll", {diagonal(index), op.Int(shift), op.Int(kColumns)});
  };
  const AttrValue rows = int64_t{kRows};
  const Ref<Handle> adjoint =
      op.Conj(op("Pack", {rolled(2, -1), diagonal(1), rolled(0, 1)}, {{"axis", rows}}));
  const Ref<Handle> of_rhs = op("TridiagonalSolve", {adjoint, call.output_gradients[0]},
                                {{"partial_pivoting", op.Flag("partial_pivoting")},
                                 {"perturb_singular", op.Flag("perturb_singular")}});
  if (call.wanted[1]) call.input_gradients[1] = of_rhs;
  if (!call.wanted[0]) return;
  const Ref<Handle> x = op.Conj(call.outputs[0]);
  const Ref<Handle> zeros = op("ZerosLike", {op.Before(x, kRows, op.Int(1))});
  Handles sums = {op.Join(op.From(x, kRows, op.Int(1)), zeros, kRows), x,
                  op.Join(zeros, op.Before(x, kRows, op.Int(-1)), kRows)};
  for (Ref<Handle>& sum : sums) sum = op("Sum", {op.Mul(of_rhs, sum), op.Int(kColumns)});
  call.input_gradients[0] = op("Neg", {op("Pack", sums, {{"axis", rows}})});
}

// The rows of `bands` are diagonals, from the highest down.
template <typename T>
void SolveBanded(MatrixView<T> bands, bool is_lower, bool is_adjoint, MatrixView<T> x) {
  const int64_t main = is_lower ? 0 : bands.rows - 1;
  const auto element = [&](int64_t i, int64_t j) {
    return is_adjoint ? Conjugate(bands[main + j - i][j]) : bands[main + i - j][i];
  };
  const int64_t step = is_lower != is_adjoint ? 1 : -1;
  for (int64_t done = 0; done < x.rows; ++done) {
    const int64_t i = step > 0 ? done : x.rows - 1 - done;
    for (int64_t back = std::min(done, bands.rows - 1); back > 0; --back)
      SubtractRow(x, i, element(i, i - step * back), i - step * back);
    Require(element(i, i) != T(), "matrix has 0 in row ", i,
            " of its diagonal; expected an invertible one");
    DivideRow(x, i, element(i, i));
  }
}

void BandedTriangularSolve(HostCall& call) {
  const HostTensor bands = Input(call, 0, 2);
  const HostTensor rhs = RightHandSides(call, ColumnCount(bands));
  Require(bands.type.element_count() > 0 && rhs.type.element_count() > 0, "matrix has shape ",
          bands.type.shape, " and rhs has ", rhs.type.shape, "; expected neither to be empty");
  const Dims batch = ops::BroadcastShapes(BatchShape(bands), BatchShape(rhs));
  const HostTensor result =
      Allocate(rhs.type.dtype, ops::Join({batch, {RowCount(rhs), ColumnCount(rhs)}}));
  const bool is_lower = call.signature.attr<bool>("lower");
  const bool is_adjoint = call.signature.attr<bool>("adjoint");
  const int64_t elements = RowCount(rhs) * ColumnCount(rhs);
  VisitSolverType(rhs.type.dtype, [&]<typename T>(T) {
    ForEachInBatch(call, batch, 2.0 * elements * RowCount(bands), [&](int64_t i) {
      const MatrixView<T> x = MatrixOf<T>(result, i);
      std::copy_n(MatrixOf<T>(rhs, SourceOf(i, batch, rhs)).data, elements, x.data);
      SolveBanded(MatrixOf<T>(bands, SourceOf(i, batch, bands)), is_lower, is_adjoint, x);
    });
  });
  call.Return(result);
}

void BandedTriangularSolveGradient(BackwardCall& call) {
  const MatrixOps op(call);
  const Ref<Handle>& bands = call.inputs[0];
  const bool is_lower = op.Flag("lower");
  const Ref<Handle> of_rhs = op("BandedTriangularSolve", {bands, call.output_gradients[0]},
                                {{"lower", is_lower}, {"adjoint", !op.Flag("adjoint")}});
  if (call.wanted[1]) call.input_gradients[1] = Unbroadcast(call, of_rhs, call.inputs[1]);
  if (!call.wanted[0]) return;
  const Ref<Handle> count = op.Count(bands, kRows);
  const Ref<Handle> reach = op.Sub(count, op.Int(1));
  const Ref<Handle> range =
      is_lower ? op("Pack", {op("Neg", {reach}), op.Int(0)}) : op("Pack", {op.Int(0), reach});
  const Ref<Handle> whole = op.OfSolvedMatrix(of_rhs);
  const Ref<Handle> diagonals =
      op("MatrixDiagPartV3", {whole, range, op.Cast(op.Int(0), bands->dtype())},
         {{"align", std::string("LEFT_RIGHT")}});
  // One diagonal comes without an axis of its own.
  const Ref<Handle> shape = op("Shape", {op.Before(whole, kRows, count)});
  call.input_gradients[0] = Unbroadcast(call, op("Reshape", {diagonals, shape}), call.inputs[0]);
}

}  // namespace

void DefineBandedOps(OpRegistry& registry) {
  registry.Define("TridiagonalSolve")
      .Attr("partial_pivoting", true)
      .Attr("perturb_singular", false)
      .Type("T", kSolverTypes)
      .Input("diagonals: T [...batch, 3, n]")
      .Input("rhs: T [...batch, n, k]")
      .Output("output: T [...batch, n, k]")
      .HostGradient(CheckedGradient(TridiagonalSolveGradient))
      .RunOnHost(Checked(TridiagonalSolve));
  registry.Define("BandedTriangularSolve")
      .Attr("lower", true)
      .Attr("adjoint", false)
      .Type("T", kSolverTypes | DType::kF16)
      .Lacks("T", DType::kF16)
      .Input("matrix: T [..., ?, n]")
      .Input("rhs: T [..., n, k]")
      .Output("output: T")
      .Shapes(BroadcastSolveShapes)
      .HostGradient(CheckedGradient(BandedTriangularSolveGradient))
      .RunOnHost(Checked(BandedTriangularSolve));
}

}  // namespace keen
