// The ops on sparse tensors whose results' shapes do not depend on the indices.
#include "lib/ops/array/indexing.h"
#include "lib/ops/array/segment.h"
#include "lib/ops/shapes/shape_context.h"
#include "lib/ops/value_checks.h"

namespace keen::ops {
namespace {

// The shape of the sparse tensor that is the first three inputs, after checking that they agree.
Dims SparseShape(const OpContext& op) {
  Dims shape = op.constant(2).OfRank(1).Ints();
  RequireRank(op.input_name(1), op.input(1).shape(), 1, 1);
  RequireShape(op.input_name(0), op.input(0).shape(), {op.input(1).size(0), std::ssize(shape)});
  Require(std::ranges::all_of(shape, [](int64_t size) { return size >= 0; }), op.input_name(2),
          " is ", shape, "; expected no negative size");
  return shape;
}

// One coordinate of each element.
Value Coordinate(Value indices, int64_t axis) {
  return Reshape(SliceAxis(indices, 1, axis, 1), {indices.size(0)});
}

// Elements cannot be within an empty shape, nor be read from it.
void CheckElementsWithin(OpContext& op, DimSpan shape) {
  Require(op.input(1).is_empty() || std::ranges::count(shape, 0) == 0, "the shape ", shape,
          " has no room for ", op.input(1).size(0), " elements");
  CheckCoordinates(op, 0, shape);
}

void AddToDense(OpContext& op) {
  const Dims shape = SparseShape(op);
  RequireRank("b", op.input(3).shape(), 1, kMaxRank);
  RequireShape("b", op.input(3).shape(), shape);
  CheckElementsWithin(op, shape);
  const Value sum =
      ScatterAlongAxis(AsRows(op.input(3), op.input(3).rank()), RowNumbers(op.input(0), shape),
                       AsRows(op.input(1), 1), 0, Combiner::kAdd);
  op.Return(Reshape(sum, shape));
}

void MultiplyByDense(OpContext& op) {
  const Dims shape = SparseShape(op);
  RequireRank("the sparse tensor", shape, 2, 2);
  RequireRank("b", op.input(3).shape(), 2, 2);
  const bool adjoint_a = op.attr<bool>("adjoint_a");
  const int inner = adjoint_a ? 0 : 1;
  const Value a = Widen(adjoint_a ? Conj(op.input(1)) : op.input(1));
  const Value b = op.attr<bool>("adjoint_b") ? Conj(TransposeMatrices(op.input(3))) : op.input(3);
  Require(shape[inner] == b.size(0), "inner dimensions differ: ", shape, " x ",
          op.input(3).shape());
  if (b.size(1) != 0 && shape[1 - inner] != 0) CheckElementsWithin(op, shape);
  const Value products = AsRows(a, 1) * Widen(TakeRows(b, Coordinate(op.input(0), inner)));
  op.Return(ReduceSegments(products, Coordinate(op.input(0), 1 - inner), shape[1 - inner],
                           Combiner::kAdd, 0));
}

// The element of the dense input, broadcast to the sparse shape, at each of the indices.
Value DenseAtIndices(OpContext& op) {
  const Dims shape = SparseShape(op);
  const Value dense = op.input(3);
  Require(!shape.empty() && TryBroadcastShapes(shape, dense.shape()) == shape, "dense has shape ",
          dense.shape(), ", which does not broadcast to ", shape);
  CheckElementsWithin(op, shape);
  Value places = op.builder().Constant({DType::kI64, {op.input(1).size(0)}}, 0);
  const int64_t skipped = std::ssize(shape) - dense.rank();
  for (int axis = 0; axis < dense.rank(); ++axis) {
    if (dense.size(axis) != 1)
      places = places * dense.size(axis) + Coordinate(op.input(0), skipped + axis);
  }
  return TakeRows(Reshape(dense, {dense.element_count()}), places);
}

// A gradient that no element of the input became belongs to the default value.
void FillEmptyRowsGrad(OpContext& op) {
  const Value places = op.input(0);
  const Value gradient = op.input(1);
  RequireRank("reverse_index_map", places.shape(), 1, 1);
  RequireRank("grad_values", gradient.shape(), 1, 1);
  Require(places.is_empty() || !gradient.is_empty(),
          "grad_values is empty, so every index is out of range");
  CheckIndices(op, 0, gradient.size(0));
  op.Return(TakeRows(gradient, places));
  op.Return(Sum(ScatterAlongAxis(gradient, places, ZeroOf(gradient), 0, Combiner::kReplace), 0));
}

void Bincount(OpContext& op) {
  Dims shape = SparseShape(op);
  RequireRank("the sparse tensor", shape, 1, 2);
  const int64_t size = op.constant(3).OfRank(0).Int();
  Require(size >= 0, "size is ", size, "; expected at least 0");
  CheckElementsWithin(op, shape);
  CheckNonNegative(op, 1, "a value is negative");
  shape.back() = size;
  const Value bins = Convert(op.input(1), DType::kI64);
  const Value places = shape.size() == 1 ? bins : Coordinate(op.input(0), 0) * size + bins;
  const bool is_binary = op.attr<bool>("binary_output");
  Value weights = op.builder().Constant({op.output_dtype(), {bins.size(0)}}, 1);
  if (!is_binary && !op.input(4).is_empty()) {
    RequireSameShape(op, 4, 1);
    weights = op.input(4);
  }
  op.Return(Reshape(ReduceSegments(weights, Select(bins < size, places, -1), ProductOfSizes(shape),
                                   is_binary ? Combiner::kMax : Combiner::kAdd, 0),
                    shape));
}

// Its inputs are dense, and the hints that they are mostly zeros change nothing.
void MatMulWithHints(OpContext& op) {
  const auto factor = [&](int argument, absl::string_view transpose) {
    RequireRank(op.input_name(argument), op.input(argument).shape(), 2, 2);
    const Value matrix = Widen(op.input(argument));
    return op.attr<bool>(transpose) ? TransposeMatrices(matrix) : matrix;
  };
  op.Return(MatMul(factor(0, "transpose_a"), factor(1, "transpose_b")));
}

}  // namespace

void DefineSparseDenseOps(OpRegistry& registry) {
  constexpr DTypeSet kSummedTypes = kNumberTypes | kQuantizedTypes;
  registry.Define("SparseTensorDenseAdd")
      .Type("T", kSummedTypes)
      .Lacks("T", kQuantizedTypes)
      .Type("Tindices", kIndexTypes)
      .Input("a_indices: Tindices [n, r]")
      .Input("a_values: T [n]")
      .ConstantInput("a_shape: Tindices [r]")
      .Input("b: T [...s]")
      .Output("output: T [...s]")
      .Expand(AddToDense);
  registry.Define("SparseTensorDenseMatMul")
      .Type("T")
      .Lacks("T", DTypeSet::All() - kNumberTypes)
      .Type("Tindices", kIndexTypes, DType::kI64)
      .Attr("adjoint_a", false)
      .Attr("adjoint_b", false)
      .Input("a_indices: Tindices [n, 2]")
      .Input("a_values: T [n]")
      .ConstantInput("a_shape: i64 [2]")
      .Input("b: T [?, ?]")
      .Output("product: T [?, ?]")
      .Shapes([](ShapeContext& op) {
        op.Return(OfSizes({op.input(2).Element(op.attr<bool>("adjoint_a") ? 1 : 0),
                           op.size(3, op.attr<bool>("adjoint_b") ? 0 : 1)}));
      })
      .Expand(MultiplyByDense);
  const auto elementwise = [&](absl::string_view name, Value (*combine)(Term, Term)) {
    registry.Define(name)
        .Type("T", kSummedTypes)
        .Lacks("T", kQuantizedTypes)
        .Input("sp_indices: i64 [n, r]")
        .Input("sp_values: T [n]")
        .ConstantInput("sp_shape: i64 [r]")
        .Input("dense: T")
        .Output("output: T [n]")
        .Expand([combine](OpContext& op) { op.Return(combine(op.input(1), DenseAtIndices(op))); });
  };
  elementwise("SparseDenseCwiseAdd", operator+);
  elementwise("SparseDenseCwiseMul", operator*);
  elementwise("SparseDenseCwiseDiv", operator/);
  for (const char* name : {"SparseFillEmptyRowsGrad", "RaggedFillEmptyRowsGrad"}) {
    registry.Define(name)
        .Type("T")
        .Lacks("T", DTypeSet::All() - kNumberTypes)
        .Input("reverse_index_map: i64 [n]")
        .Input("grad_values: T [?]")
        .Output("d_values: T [n]")
        .Output("d_default_value: T []")
        .Expand(FillEmptyRowsGrad);
  }
  registry.Define("SparseBincount")
      .Type("Tidx", kIndexTypes)
      .Type("T", kIndexTypes | DType::kF32 | DType::kF64)
      .Attr("binary_output", false)
      .Input("indices: i64 [n, r]")
      .Input("values: Tidx [n]")
      .ConstantInput("dense_shape: i64 [r]")
      .ConstantInput("size: Tidx []")
      .Input("weights: T")
      .Output("output: T")
      .Shapes([](ShapeContext& op) { op.Return(WithSize(op.input(2).AsShape(), -1, op.Int(3))); })
      .NoGradient()
      .Expand(Bincount);
  registry.Define("SparseMatMul")
      .Attr("transpose_a", false)
      .Attr("transpose_b", false)
      .Attr("a_is_sparse", false)
      .Attr("b_is_sparse", false)
      .Type("Ta", {DType::kF32, DType::kBF16}, DType::kF32)
      .Type("Tb", {DType::kF32, DType::kBF16}, DType::kF32)
      .Input("a: Ta [?, ?]")
      .Input("b: Tb [?, ?]")
      .Output("product: f32 [?, ?]")
      .Shapes([](ShapeContext& op) {
        op.Return(OfSizes({op.size(0, op.attr<bool>("transpose_a") ? 1 : 0),
                           op.size(1, op.attr<bool>("transpose_b") ? 0 : 1)}));
      })
      .Expand(MatMulWithHints);
}

}  // namespace keen::ops
