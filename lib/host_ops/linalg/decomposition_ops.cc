// QR, singular values, eigenvalues, least squares, and functions of matrices.
#include <cfloat>
#include <limits>
#include <vector>

#include "lib/host_ops/families.h"
#include "lib/host_ops/linalg/decomposition.h"
#include "lib/host_ops/linalg/decomposition_gradients.h"
#include "lib/host_ops/linalg/factorization.h"
#include "lib/host_ops/linalg/matrix_batch.h"
#include "lib/host_ops/linalg/schur.h"
#include "lib/support/float_mode.h"

namespace keen {
namespace {

using namespace host_ops;

// The dtypes that have a Decomposer, and those that have a Schur form.
DType SchurType(DType dtype) { return IsComplex(dtype) ? DType::kC128 : DType::kF64; }
DType DecomposerType(DType dtype) {
  return UsesAvx2() && !IsComplex(dtype) && dtype != DType::kF64 ? DType::kF32 : SchurType(dtype);
}

// One call, on matrices in the dtype that it computes in.
class Batch {
 public:
  Batch(HostCall& call, const HostTensor& input, DType (*working_type)(DType))
      : call_(call), matrices_(Converted(call, input, working_type(input.type.dtype))) {}

  int64_t rows() const { return RowCount(matrices_); }
  int64_t columns() const { return ColumnCount(matrices_); }
  DType dtype() const { return matrices_.type.dtype; }
  bool Flag(absl::string_view name) const { return call_.signature.attr<bool>(name); }

  HostTensor Result(int64_t height, int64_t width, std::optional<DType> other = {}) const {
    return Allocate(other.value_or(dtype()), ops::Join({BatchShape(matrices_), {height, width}}));
  }
  // Room for orthonormal vectors of `size` elements. An empty matrix gets the standard ones.
  HostTensor Basis(int64_t size) const {
    const int64_t count = Flag("full_matrices") ? size : std::min(rows(), columns());
    if (matrices_.type.element_count() > 0) return Result(size, count);
    const HostTensor identity =
        Zeros(DType::kF64, ops::Join({BatchShape(matrices_), {size, count}}));
    for (int64_t row = 0; row * count < identity.type.element_count() && count > 0; ++row)
      identity.data<double>()[row * count + row % count] = 1;
    return identity;
  }

  // Calls `work` with each matrix that is not empty, and its index.
  template <typename T>
  void ForEach(absl::FunctionRef<void(MatrixView<T>, int64_t)> work) const {
    if (matrices_.type.element_count() == 0) return;
    const double cost = 8.0 * (rows() + 4) * (columns() + 4) * (std::min(rows(), columns()) + 4);
    ForEachInBatch(call_, BatchShape(matrices_), cost, [&](int64_t index) {
      // Eigen's tests of convergence count on denormals.
      const ScopedFloatMode mode(FloatMode::kStandard);
      work(MatrixOf<T>(matrices_, index), index);
    });
  }
  // The same for a generic `work`, of matrices that have a SchurType...
  template <typename Work>
  void ForEachWide(Work work) const {
    if (dtype() == DType::kF64) return ForEach<double>(work);
    ForEach<std::complex<double>>(work);
  }
  // ...and of those that have a DecomposerType. It is given the decomposer first.
  template <typename Work>
  void Decompose(Work work) const {
    const auto run = [&]<typename T>(const Decomposer<T>& decomposer) {
      ForEach<T>([&](MatrixView<T> a, int64_t index) { work(decomposer, a, index); });
    };
    if (dtype() == DType::kC128) return run(BaselineDecomposer<std::complex<double>>());
    if (dtype() == DType::kF32) return run(Avx2Decomposer<float>());
    run(UsesAvx2() ? Avx2Decomposer<double>() : BaselineDecomposer<double>());
  }

  void Return(const HostTensor& result) const {
    call_.Return(Converted(call_, result, call_.signature.output_dtypes[call_.outputs.size()]));
  }
  // For results of one row each.
  void ReturnVectors(HostTensor result) const {
    result.type.shape.erase(result.type.shape.end() - 2);
    Return(result);
  }
  // What was not asked for has the shape [0].
  void ReturnIf(bool is_wanted, const HostTensor& result) const {
    Return(is_wanted ? result : Allocate(dtype(), {0}));
  }

 private:
  HostCall& call_;
  HostTensor matrices_;
};

void Qr(HostCall& call) {
  const Batch batch(call, Input(call, 0, 2), DecomposerType);
  const HostTensor q = batch.Basis(batch.rows());
  const HostTensor r = batch.Result(ColumnCount(q), batch.columns());
  batch.Decompose([&]<typename T>(const Decomposer<T>& decomposer, MatrixView<T> a, int64_t i) {
    decomposer.qr(a, MatrixOf<T>(q, i), MatrixOf<T>(r, i));
  });
  batch.Return(q);
  batch.Return(r);
}

// Whether the coordinates of one mixture of the columns are its weights.
template <typename T>
bool IsOrthonormal(MatrixView<T> vectors) {
  using Real = decltype(std::abs(T()));
  const auto weight = [&](int64_t j) { return 1 + static_cast<Real>(j) / vectors.columns; };
  std::vector<T> coordinates(vectors.columns);
  for (int64_t i = 0; i < vectors.rows; ++i) {
    T mixture = 0;
    for (int64_t j = 0; j < vectors.columns; ++j) mixture += vectors[i][j] * weight(j);
    for (int64_t j = 0; j < vectors.columns; ++j)
      coordinates[j] += Conjugate(vectors[i][j]) * mixture;
  }
  const double allowed = 64 * std::numeric_limits<Real>::epsilon() * std::sqrt(vectors.rows);
  for (int64_t j = 0; j < vectors.columns; ++j) {
    if (!(std::abs(coordinates[j] - weight(j)) <= allowed)) return false;
  }
  return true;
}

// Divide and conquer may leave the vectors of negligible singular values skew. They come last, so
// QR mends them and keeps the others, but for their signs.
template <typename T>
void Orthonormalize(const Decomposer<T>& decomposer, MatrixView<T> vectors) {
  if (IsOrthonormal(vectors)) return;
  const int64_t count = vectors.columns;
  std::vector<T> elements(count * count);
  const MatrixView<T> r{elements.data(), count, count, count};
  decomposer.qr(vectors, vectors, r);
  for (int64_t j = 0; j < count; ++j) {
    for (int64_t i = 0; std::real(r[j][j]) < 0 && i < vectors.rows; ++i)
      vectors[i][j] = -vectors[i][j];
  }
}

void Svd(HostCall& call) {
  const Batch batch(call, Input(call, 0, 2), DecomposerType);
  const bool has_vectors = batch.Flag("compute_uv");
  const HostTensor s = batch.Result(1, std::min(batch.rows(), batch.columns()));
  const HostTensor u = has_vectors ? batch.Basis(batch.rows()) : batch.Result(0, 0);
  const HostTensor v = has_vectors ? batch.Basis(batch.columns()) : u;
  batch.Decompose([&]<typename T>(const Decomposer<T>& decomposer, MatrixView<T> a, int64_t i) {
    if (!IsFinite(a)) {
      for (const HostTensor* result : {&s, &u, &v}) FillWithNan(MatrixOf<T>(*result, i));
      return;
    }
    decomposer.svd(a, MatrixOf<T>(s, i), MatrixOf<T>(u, i), MatrixOf<T>(v, i));
    for (const HostTensor* vectors : {&u, &v}) Orthonormalize(decomposer, MatrixOf<T>(*vectors, i));
  });
  batch.ReturnVectors(s);
  batch.ReturnIf(has_vectors, u);
  batch.ReturnIf(has_vectors, v);
}

void RequireConvergence(bool has_converged, int64_t index) {
  Require(has_converged, "the eigenvalues of matrix ", index,
          " do not converge; expected finite numbers");
}

void Eigenvalues(HostCall& call, bool is_hermitian) {
  const Batch batch(call, SquareMatrices(call), is_hermitian ? DecomposerType : SchurType);
  const bool has_vectors = batch.Flag("compute_v");
  const DType dtype = is_hermitian ? batch.dtype() : DType::kC128;
  const HostTensor values = batch.Result(1, batch.rows(), dtype);
  const HostTensor vectors = batch.Result(batch.rows(), has_vectors ? batch.rows() : 0, dtype);
  if (is_hermitian) {
    batch.Decompose([&]<typename T>(const Decomposer<T>& decomposer, MatrixView<T> a, int64_t i) {
      RequireConvergence(
          decomposer.hermitian_eigen(a, MatrixOf<T>(values, i), MatrixOf<T>(vectors, i)), i);
    });
  } else {
    batch.ForEachWide([&](auto a, int64_t i) {
      using Complex = std::complex<double>;
      RequireConvergence(IsFinite(a) && FindEigenvalues(a, MatrixOf<Complex>(values, i),
                                                        MatrixOf<Complex>(vectors, i)),
                         i);
    });
  }
  batch.ReturnVectors(values);
  batch.ReturnIf(has_vectors, vectors);
}

// A matrix that has no such function gives NaN.
void MatrixFunction(HostCall& call, bool is_logarithm) {
  const Batch batch(call, SquareMatrices(call), SchurType);
  const HostTensor results = batch.Result(batch.rows(), batch.rows());
  batch.ForEachWide([&]<typename T>(MatrixView<T> a, int64_t i) {
    const MatrixView<T> result = MatrixOf<T>(results, i);
    bool (*find)(MatrixView<T>, MatrixView<T>) = FindSquareRoot;
    if constexpr (!std::is_floating_point_v<T>) {
      if (is_logarithm) find = FindLogarithm;
    }
    if (!IsFinite(a) || !find(a, result)) FillWithNan(result);
  });
  batch.Return(results);
}

// Replaces `rhs` by the solution of (gram + ridge I) x = rhs. Overwrites `gram`.
template <typename T>
void SolvePositiveDefinite(MatrixView<T> gram, double ridge, MatrixView<T> rhs) {
  const Factorizer<T> factorizer = FactorizerInUse<T>();
  for (int64_t i = 0; i < gram.rows; ++i) gram[i][i] += static_cast<decltype(std::abs(T()))>(ridge);
  Require(factorizer.factor_cholesky(gram),
          "matrix lacks full rank or is ill-conditioned; expected fast to be false, or a larger "
          "l2_regularizer");
  for (int64_t i = 0; i < gram.rows; ++i) {
    for (int64_t j = 0; j < i; ++j) gram[j][i] = Conjugate(gram[i][j]);
  }
  factorizer.solve_triangular(gram, Triangle::kLower, rhs);
  factorizer.solve_triangular(gram, Triangle::kUpper, rhs);
}

void SolveNormalEquations(HostCall& call, bool is_tall, double ridge) {
  const Tensor& a = *call.inputs[0];
  const auto product = [&](const Tensor& x, const Tensor& y, absl::string_view adjoint) {
    return Unwrap(call.Apply("BatchMatMulV2", {&x, &y}, {{adjoint, true}}));
  };
  const auto copy = [](const Tensor& x) { return Unwrap(Unwrap(x.Evaluate()).Clone()); };
  const HostTensor gram = copy(product(a, a, is_tall ? "adj_x" : "adj_y"));
  const HostTensor x = copy(is_tall ? product(a, *call.inputs[1], "adj_x") : *call.inputs[1]);
  const double size = RowCount(gram) + 4.0;
  VisitSolverType(x.type.dtype, [&]<typename T>(T) {
    ForEachInBatch(call, BatchShape(x), size * size * (size + ColumnCount(x)), [&](int64_t i) {
      SolvePositiveDefinite(MatrixOf<T>(gram, i), ridge, MatrixOf<T>(x, i));
    });
  });
  if (is_tall) return call.Return(x);
  call.outputs.push_back(product(a, Tensor::FromHost(x, call.device), "adj_x"));
}

void LeastSquares(HostCall& call) {
  const HostTensor matrices = Input(call, 0, 2);
  const HostTensor rhs = RightHandSides(call, RowCount(matrices));
  RequireSameBatch(matrices, rhs);
  const auto ridge = Input(call, 2, 0, 0).At<double>(0);
  Require(ridge >= 0, "l2_regularizer is ", ridge, "; expected at least 0");
  const DType dtype = rhs.type.dtype;
  if (matrices.type.element_count() == 0 || rhs.type.element_count() == 0) {
    return call.Return(
        Zeros(dtype, ops::Join({BatchShape(rhs), {ColumnCount(matrices), ColumnCount(rhs)}})));
  }
  if (call.signature.attr<bool>("fast"))
    return SolveNormalEquations(call, RowCount(matrices) >= ColumnCount(matrices), ridge);

  const Batch batch(call, matrices, DecomposerType);
  const HostTensor b = Converted(call, rhs, batch.dtype());
  const HostTensor x = batch.Result(batch.columns(), ColumnCount(rhs));
  const double epsilon = dtype == DType::kF32 || dtype == DType::kC64 ? FLT_EPSILON : DBL_EPSILON;
  batch.Decompose([&]<typename T>(const Decomposer<T>& decomposer, MatrixView<T> a, int64_t i) {
    if (!IsFinite(a)) return FillWithNan(MatrixOf<T>(x, i));
    decomposer.least_squares(a, MatrixOf<T>(b, i), epsilon, MatrixOf<T>(x, i));
  });
  batch.Return(x);
}

// Of an output that has `sizes` for each matrix of the input.
PartialShape Batched(const ShapeContext& op, absl::Span<const Size> sizes) {
  return Concatenated({Subshape(op.shape(0), 0, -2), OfSizes(sizes)});
}
Size ShorterSide(const ShapeContext& op) { return Least(op.size(0, -2), op.size(0, -1)); }
Size VectorCount(const ShapeContext& op, int axis) {
  return op.attr<bool>("full_matrices") ? op.size(0, axis) : ShorterSide(op);
}

void QrShapes(ShapeContext& op) {
  op.Return(Batched(op, {op.size(0, -2), VectorCount(op, -2)}));
  op.Return(Batched(op, {VectorCount(op, -2), op.size(0, -1)}));
}

void SvdShapes(ShapeContext& op) {
  op.Return(Batched(op, {ShorterSide(op)}));
  if (!op.attr<bool>("compute_uv")) return op.ReturnAll(OfSizes({0}));
  for (const int axis : {-2, -1}) op.Return(Batched(op, {op.size(0, axis), VectorCount(op, axis)}));
}

void EigenvalueShapes(ShapeContext& op) {
  const Size size = op.size(0, -1).is_known() ? op.size(0, -1) : op.size(0, -2);
  op.Return(Batched(op, {size}));
  op.Return(op.attr<bool>("compute_v") ? Batched(op, {size, size}) : OfSizes({0}));
}

}  // namespace

void DefineDecompositionOps(OpRegistry& registry) {
  const auto typed = [](OpDefBuilder op) {
    return op.Type("T", kSolverTypes | DType::kF16).Lacks("T", DType::kF16);
  };
  registry.Define("Qr")
      .Attr("full_matrices", false)
      .Type("T", kSolverTypes | DType::kF16)
      .Input("input: T [..., m, n]")
      .Output("q: T")
      .Output("r: T")
      .Shapes(QrShapes)
      .HostGradient(CheckedGradient(QrGradient))
      .RunOnHost(Checked(Qr));
  typed(registry.Define("Svd").Attr("compute_uv", true).Attr("full_matrices", false))
      .Input("input: T [..., m, n]")
      .Output("s: T")
      .Output("u: T")
      .Output("v: T")
      .Shapes(SvdShapes)
      .HostGradient(CheckedGradient(SvdGradient))
      .RunOnHost(Checked(Svd));
  typed(registry.Define("SelfAdjointEigV2").Attr("compute_v", true))
      .Input("input: T [..., n, n]")
      .Output("e: T")
      .Output("v: T")
      .Shapes(EigenvalueShapes)
      .HostGradient(CheckedGradient(HermitianEigGradient))
      .RunOnHost(Checked([](HostCall& call) { Eigenvalues(call, /*is_hermitian=*/true); }));
  registry.Define("Eig")
      .Attr("compute_v", true)
      .Type("T", kSolverTypes)
      .Type("Tout", kComplexTypes)
      .Input("input: T [..., n, n]")
      .Output("e: Tout")
      .Output("v: Tout")
      .Shapes(EigenvalueShapes)
      .HostGradient(CheckedGradient(EigGradient))
      .RunOnHost(Checked([](HostCall& call) { Eigenvalues(call, /*is_hermitian=*/false); }));
  const auto function = [](OpDefBuilder op, bool is_logarithm) {
    op.Input("input: T [...batch, n, n]")
        .Output("output: T [...batch, n, n]")
        .HostGradient(CheckedGradient(MatrixFunctionGradient))
        .RunOnHost(Checked([=](HostCall& call) { MatrixFunction(call, is_logarithm); }));
  };
  function(typed(registry.Define("MatrixSquareRoot")), /*is_logarithm=*/false);
  function(registry.Define("MatrixLogarithm").Type("T", kComplexTypes), /*is_logarithm=*/true);
  typed(registry.Define("MatrixSolveLs"))
      .Attr("fast", true)
      .Input("matrix: T [...batch, m, n]")
      .Input("rhs: T [...batch, m, k]")
      .Input("l2_regularizer: f64 []")
      .Output("output: T [...batch, n, k]")
      .HostGradient(CheckedGradient(LeastSquaresGradient))
      .RunOnHost(Checked(LeastSquares));
}

}  // namespace keen
