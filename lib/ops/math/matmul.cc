// Matrix and vector products.
#include <array>
#include <utility>

#include "lib/ops/families.h"

namespace keen::ops {
namespace {

Value MatrixOperand(const OpContext& op, int argument, absl::string_view transpose_attr) {
  const Value x = op.input(argument);
  RequireRank(op.input_name(argument), x.shape(), 2, 2);
  return op.attr<bool>(transpose_attr) ? TransposeMatrices(x) : x;
}

Value BatchOperand(const OpContext& op, int argument, absl::string_view adjoint_attr) {
  const Value x = Convert(op.input(argument), op.output_dtype());
  RequireRank(op.input_name(argument), x.shape(), 2, kMaxRank);
  return op.attr<bool>(adjoint_attr) ? Conj(TransposeMatrices(x)) : x;
}

void BatchMatMul(OpContext& op) {
  const Value x = BatchOperand(op, 0, "adj_x");
  op.Return(MatMul(x, BatchOperand(op, 1, "adj_y")));
}

void BatchMatMulWithoutBroadcast(OpContext& op) {
  BatchMatMul(op);
  const DimSpan x = op.input(0).shape();
  const DimSpan y = op.input(1).shape();
  Require(x.first(x.size() - 2) == y.first(y.size() - 2), "batch dimensions differ: ", x, " x ", y);
}

// Either factor of a product in bf16, or both of one in i32, may be bytes.
void MixedBatchMatMul(OpContext& op) {
  constexpr DTypeSet kBytes = {DType::kI8, DType::kU8};
  const DType a = op.input(0).dtype();
  const DType b = op.input(1).dtype();
  const DType result = op.output_dtype();
  const auto suits = [&](DType factor) {
    return factor == result || (result == DType::kBF16 && kBytes.Contains(factor));
  };
  const bool has_kernel =
      kBytes.Contains(a) && kBytes.Contains(b) ? result == DType::kI32 : suits(a) && suits(b);
  if (!has_kernel)
    Fail(absl::StatusCode::kNotFound, "no kernel for ", a, " x ", b, " = ", result,
         "; expected one dtype, bytes x bytes = i32, or bytes with bf16");
  BatchMatMul(op);
}

void ProductShape(ShapeContext& op, bool transposes_a, bool transposes_b) {
  const PartialShape& a = op.shape(0);
  const PartialShape& b = op.shape(1);
  const Size depth = SizeAt(a, transposes_a ? -2 : -1);
  const Size other = SizeAt(b, transposes_b ? -1 : -2);
  Require((depth - other).value_or(0) == 0, "cannot multiply ", ToString(a), " by ", ToString(b),
          ": ", *depth, " and ", *other, " differ");
  const PartialShape matrix =
      OfSizes({SizeAt(a, transposes_a ? -1 : -2), SizeAt(b, transposes_b ? -2 : -1)});
  if (op.has_attr("transpose_a")) return op.ReturnAll(matrix);
  const auto combine = op.signature().op->name == "BatchMatMul" ? Merge : Broadcasted;
  op.Return(Concatenated({Unwrap(combine(Subshape(a, 0, -2), Subshape(b, 0, -2))), matrix}));
}

void FinishBatchMatMul(OpDefBuilder definition, std::array<absl::string_view, 3> types,
                       Expander expander) {
  definition.Attr("adj_x", false)
      .Attr("adj_y", false)
      .Attr("grad_x", false)
      .Attr("grad_y", false)
      .Input(absl::StrCat("x: ", types[0], " [..., ?, ?]"))
      .Input(absl::StrCat("y: ", types[1], " [..., ?, ?]"))
      .Output(absl::StrCat("output: ", types[2]))
      .Shapes([](ShapeContext& op) {
        ProductShape(op, op.attr<bool>("adj_x"), op.attr<bool>("adj_y"));
      })
      .Expand(std::move(expander));
}

void Cross(OpContext& op) {
  RequireSameShape(op, 0, 1);
  const Value a = Widen(op.input(0));
  const Value b = Widen(op.input(1));
  RequireRank("a", a.shape(), 1, kMaxRank);
  if (a.size(-1) != 3)
    Fail(absl::StatusCode::kFailedPrecondition, "a has shape ", a.shape(),
         "; expected a last axis of 3");
  const auto component = [&](int i, int j) {
    return SliceAxis(a, -1, i, 1) * SliceAxis(b, -1, j, 1) -
           SliceAxis(a, -1, j, 1) * SliceAxis(b, -1, i, 1);
  };
  op.Return(Concatenate({component(1, 2), component(2, 0), component(0, 1)}, -1));
}

// Element i of each diagonal lies in row i of the matrix.
void TridiagonalMatMul(OpContext& op) {
  const Value x = op.input(3);
  RequireRank("rhs", x.shape(), 2, kMaxRank);
  const DimSpan batch = x.shape().first(x.rank() - 2);
  const int64_t size = x.size(-2);
  const auto diagonal = [&](int argument) {
    RequireShape(op.input_name(argument), op.input(argument).shape(), Join({batch, {1, size}}));
    return Reshape(op.input(argument), Join({batch, {size, 1}}));
  };
  // What a diagonal adds to the rows from `first` on.
  const auto term = [&](int argument, int64_t first) {
    const Value factors = diagonal(argument);
    if (size == 0) return x;
    Dims before(x.rank(), 0);
    Dims after(x.rank(), 0);
    (first == 0 ? after : before)[x.rank() - 2] = 1;
    return Pad(SliceAxis(factors, -2, first, size - 1) * SliceAxis(x, -2, 1 - first, size - 1),
               ZeroOf(x), before, after);
  };
  const Value above = term(0, 0);
  const Value middle = diagonal(1) * x;
  op.Return(above + middle + term(2, 1));
}

}  // namespace

void DefineMatMulOps(OpRegistry& registry) {
  registry.Define("MatMul")
      .Attr("transpose_a", false)
      .Attr("transpose_b", false)
      .Type("T", kInexactTypes | kIndexTypes | kUnsignedTypes)
      .Lacks("T", kUnsignedTypes)
      .Attr("grad_a", false)
      .Attr("grad_b", false)
      .Input("a: T [?, ?]")
      .Input("b: T [?, ?]")
      .Output("product: T")
      .Shapes([](ShapeContext& op) {
        ProductShape(op, op.attr<bool>("transpose_a"), op.attr<bool>("transpose_b"));
      })
      .Expand([](OpContext& op) {
        const Value a = MatrixOperand(op, 0, "transpose_a");
        op.Return(MatMul(a, MatrixOperand(op, 1, "transpose_b")));
      });
  FinishBatchMatMul(registry.Define("BatchMatMul").Type("T", kInexactTypes | kIndexTypes),
                    {"T", "T", "T"}, BatchMatMulWithoutBroadcast);
  FinishBatchMatMul(registry.Define("BatchMatMulV2")
                        .Type("T", kNumberTypes - DType::kI8)
                        .Lacks("T", kUnsignedTypes),
                    {"T", "T", "T"}, BatchMatMul);
  constexpr DTypeSet kFactorTypes = kInexactTypes | kSignedTypes | DType::kU8;
  FinishBatchMatMul(registry.Define("BatchMatMulV3")
                        .Type("Ta", kFactorTypes)
                        .Type("Tb", kFactorTypes)
                        .Type("Tout", kFactorTypes - DType::kI8 - DType::kU8),
                    {"Ta", "Tb", "Tout"}, MixedBatchMatMul);
  registry.Define("TridiagonalMatMul")
      .Type("T", kInexactTypes - kHalfTypes)
      .Input("superdiag: T [...batch, 1, n]")
      .Input("maindiag: T [...batch, 1, n]")
      .Input("subdiag: T [...batch, 1, n]")
      .Input("rhs: T [...batch, n, k]")
      .Output("output: T [...batch, n, k]")
      .Expand(TridiagonalMatMul);
  registry.Define("Cross")
      .Type("T", kRealTypes)
      .Input("a: T [...s]")
      .Input("b: T [...s]")
      .Output("product: T [...s]")
      .Expand(Cross);
}

}  // namespace keen::ops
