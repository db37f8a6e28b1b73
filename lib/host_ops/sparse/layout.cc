// The ops that give the elements of sparse tensors other coordinates, or another order.
#include <vector>

#include "lib/host_ops/sparse/families.h"
#include "lib/host_ops/sparse/moved_values.h"
#include "lib/host_ops/sparse/sparse_tensor.h"
#include "lib/ops/families.h"
#include "lib/ops/shapes/shape_context.h"
#include "lib/support/elements.h"

namespace keen::host_ops {
namespace {

void Reorder(HostCall& call) {
  const SparseTensor input(call, 0);
  const Dims order = input.indices().Order();
  call.Return(input.indices().Take(order).matrix());
  call.Return(TakeElements(input.Values(), order));
}

// Fills in a size of -1.
Dims InferredShape(const Dims& from, Dims shape) {
  const auto is_negative = [](int64_t size) { return size < 0; };
  Require(std::ranges::none_of(from, is_negative), "input_shape is ", from,
          "; expected no negative size");
  const int64_t size = ops::ProductOfSizes(from);
  const Dims given = shape;
  const auto unknown = std::ranges::find(shape, -1);
  if (unknown != shape.end()) *unknown = 1;
  Require(std::ranges::none_of(shape, is_negative), "new_shape is ", given,
          "; expected no negative size but one -1");
  const int64_t known = ops::ProductOfSizes(shape);
  const bool fits = unknown == shape.end() ? size == known : known != 0 && size % known == 0;
  Require(fits, "the ", size, " elements of ", from, " do not make the shape ", given);
  if (unknown != shape.end()) *unknown = size / known;
  return shape;
}

void Reshape(HostCall& call) {
  const Coordinates indices(*call.inputs[0]);
  const Dims from = IntegerList("input_shape", *call.inputs[1]);
  Require(std::ssize(from) == indices.rank(), "input_shape is ", from, ", but indices are ",
          indices.matrix().type, "; expected a size for each column");
  const Dims shape = InferredShape(from, IntegerList("new_shape", *call.inputs[2]));
  Require(shape == from || indices.count() == 0 || ElementCount(from) != 0, "the shape ", from,
          " has no room for ", indices.count(), " elements");
  const Coordinates moved =
      shape == from ? indices : Coordinates(indices.count(), std::ssize(shape));
  for (int64_t i = 0, count = shape == from || shape.empty() ? 0 : indices.count(); i < count; ++i)
    Unflatten(FlatIndex(indices[i], from), shape, moved.row(i));
  call.Return(moved.matrix());
  call.Return(IntegerVector(DType::kI64, shape));
}

void Concat(HostCall& call) {
  const size_t count = call.inputs.size() / 3;
  std::vector<SparseTensor> pieces;
  int64_t total = 0;
  for (size_t i = 0; i < count; ++i) {
    total +=
        pieces.emplace_back(*call.inputs[i], *call.inputs[count + i], *call.inputs[2 * count + i])
            .count();
    pieces.back().RequireRank(1);
  }
  Dims shape = pieces[0].shape();
  const int axis = ops::NormalizeAxis(call.signature.attr<int64_t>("concat_dim"),
                                      static_cast<int>(shape.size()));
  shape[axis] = 0;
  const Coordinates indices(total, std::ssize(shape));
  const HostTensor values = Allocate(pieces[0].Values().type.dtype, {total});
  for (int64_t done = 0; const SparseTensor& piece : pieces) {
    Dims others = piece.shape();
    if (others.size() == shape.size()) others[axis] = shape[axis];
    Require(others == shape, "the shapes ", pieces[0].shape(), " and ", piece.shape(),
            " differ outside axis ", axis);
    CopyElements(piece.Values(), 0, piece.count(), values, done);
    for (int64_t i = 0; i < piece.count(); ++i, ++done) {
      indices.Set(done, piece.indices()[i]);
      indices.row(done)[axis] += static_cast<uint64_t>(shape[axis]);
    }
    shape[axis] = ops::AddSizes(shape[axis], piece.shape()[axis]);
  }
  const Dims order = indices.Order();
  ReturnSparse(call, indices.Take(order), TakeElements(values, order), shape);
}

// The coordinates of some elements, counted from `start`.
Coordinates TakeFrom(const Coordinates& indices, DimSpan positions, DimSpan start) {
  Coordinates taken = indices.Take(positions);
  for (int64_t i = 0; i < taken.count(); ++i)
    std::ranges::transform(taken[i], start, taken.row(i), std::minus<uint64_t>());
  return taken;
}

void Slice(HostCall& call) {
  const SparseTensor input(call, 0);
  const Dims start = IntegerList("start", *call.inputs[3]);
  const Dims size = IntegerList("size", *call.inputs[4]);
  Dims shape = input.shape();
  Require(start.size() == shape.size() && size.size() == shape.size() &&
              std::ranges::all_of(size, [](int64_t length) { return length >= 0; }),
          "start is ", start, " and size is ", size, "; expected ", shape.size(),
          " of each, and no negative size");
  const auto is_within = [&](size_t axis, int64_t at) {
    return at >= start[axis] && std::cmp_less(static_cast<uint64_t>(at) - start[axis], size[axis]);
  };
  Dims hits;
  for (int64_t i = 0; i < input.count(); ++i) {
    size_t axis = 0;
    while (axis < shape.size() && is_within(axis, input.indices()[i][axis])) ++axis;
    if (axis == shape.size()) hits.push_back(i);
  }
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    shape[axis] = shape[axis] < start[axis]      ? 0
                  : is_within(axis, shape[axis]) ? shape[axis] - start[axis]
                                                 : size[axis];
  }
  ReturnSparse(call, TakeFrom(input.indices(), hits, start), TakeElements(input.Values(), hits),
               shape);
}

// The elements of the slice are some of those of the input, in the same order.
void SliceGrad(HostCall& call) {
  const HostTensor gradient = Input(call, 0, 1, 1);
  const Coordinates whole(*call.inputs[1]);
  const Dims start = IntegerList("input_start", *call.inputs[2]);
  const Coordinates part(*call.inputs[3]);
  Require(part.rank() == whole.rank() && std::ssize(start) == whole.rank() &&
              part.count() == gradient.type.shape[0] && part.count() <= whole.count(),
          "the gradient ", gradient.type, " at indices ", part.matrix().type,
          " is not that of a slice from ", start, " of indices ", whole.matrix().type);
  const Coordinates shifted = TakeFrom(whole, Sequence(whole.count()), start);
  const HostTensor result = Zeros(gradient.type.dtype, {whole.count()});
  int64_t found = 0;
  for (int64_t i = 0; i < whole.count() && found < part.count(); ++i) {
    if (shifted[i] == part[found]) SetElement(result, i, ElementAt(gradient, found++));
  }
  if (found < part.count()) {
    ops::Fail(absl::StatusCode::kInternal, "output_indices[", found, "] is ", part[found],
              ", which is not among the input's");
  }
  call.Return(result);
}

// The first pieces are one longer, if the size does not divide evenly.
void Split(HostCall& call) {
  const SparseTensor input(call, 1);
  input.RequireRank(1);
  input.RequireInBounds();
  const int axis = ops::NormalizeAxis(Unwrap(call.IntegerInput(0)), static_cast<int>(input.rank()));
  const auto count = call.signature.attr<int64_t>("num_split");
  const int64_t size = input.shape()[axis];
  Require(count <= size, "num_split is ", count, "; expected at most the size of axis ", axis,
          " of ", input.shape());
  Dims bounds(count + 1);
  for (int64_t i = 0; i <= count; ++i) bounds[i] = i * (size / count) + std::min(i, size % count);
  std::vector<Dims> pieces(count);
  for (int64_t i = 0; i < input.count(); ++i) {
    const auto end = std::ranges::upper_bound(bounds, input.indices()[i][axis]);
    pieces[end - bounds.begin() - 1].push_back(i);
  }
  Dims start(input.rank(), 0);
  for (int64_t i = 0; i < count; ++i) {
    start[axis] = bounds[i];
    call.Return(TakeFrom(input.indices(), pieces[i], start).matrix());
  }
  const HostTensor values = input.Values();
  for (const Dims& piece : pieces) call.Return(TakeElements(values, piece));
  Dims shape = input.shape();
  for (int64_t i = 0; i < count; ++i) {
    shape[axis] = bounds[i + 1] - bounds[i];
    call.Return(IntegerVector(DType::kI64, shape));
  }
}

void ConcatShapes(ShapeContext& op) {
  Size count = 0;
  for (int i = 0; i < std::ssize(op.input_list(0)); ++i) {
    const Size rows = SizeAt(op.shape(0, i), 0);
    count = count + (rows.is_known() ? rows : SizeAt(op.shape(1, i), 0));
  }
  op.Return(OfSizes({count, Size()}));
  op.Return(OfSizes({count}));
}

}  // namespace

void DefineSparseLayoutOps(OpRegistry& registry) {
  registry.Define("SparseReorder")
      .Type("T")
      .Input("input_indices: i64 [n, r]")
      .Input("input_values: T [n]")
      .Input("input_shape: i64 [r]")
      .Output("output_indices: i64 [n, r]")
      .Output("output_values: T [n]")
      .HostGradient(MovedValuesGradient())
      .RunOnHost(Checked(Reorder));
  registry.Define("SparseReshape")
      .Input("input_indices: i64 [n, r]")
      .Input("input_shape: i64 [r]")
      .Input("new_shape: i64 [s]")
      .Output("output_indices: i64 [n, s]")
      .Output("output_shape: i64 [s]")
      .NoGradient()
      .RunOnHost(Checked(Reshape));
  registry.Define("SparseConcat")
      .Attr({.name = "concat_dim"})
      .Count("N", 2)
      .Type("T")
      .Input("indices: N * i64 [?, r]")
      .Input("values: N * T [?]")
      .Input("shapes: N * i64 [r]")
      .Output("output_indices: i64 [?, r]")
      .Output("output_values: T [?]")
      .Output("output_shape: i64 [r]")
      .Shapes(ConcatShapes)
      .NoGradient()
      .RunOnHost(Checked(Concat));
  registry.Define("SparseSlice")
      .Type("T")
      .Input("indices: i64 [n, r]")
      .Input("values: T [n]")
      .Input("shape: i64 [r]")
      .Input("start: i64 [r]")
      .Input("size: i64 [r]")
      .Output("output_indices: i64 [?, r]")
      .Output("output_values: T [?]")
      .Output("output_shape: i64 [r]")
      .HostGradient(MovedValuesGradient())
      .RunOnHost(Checked(Slice));
  registry.Define("SparseSliceGrad")
      .Type("T", kNumberTypes | ops::kQuantizedTypes)
      .Lacks("T", ops::kQuantizedTypes)
      .Input("backprop_val_grad: T [m]")
      .Input("input_indices: i64 [n, r]")
      .Input("input_start: i64 [r]")
      .Input("output_indices: i64 [m, r]")
      .Output("val_grad: T [n]")
      .RunOnHost(Checked(SliceGrad));
  registry.Define("SparseSplit")
      .Count("num_split", 1)
      .Type("T")
      .Input("split_dim: i64")
      .Input("indices: i64 [n, r]")
      .Input("values: T [n]")
      .Input("shape: i64 [r]")
      .Output("output_indices: num_split * i64 [?, r]")
      .Output("output_values: num_split * T [?]")
      .Output("output_shape: num_split * i64 [r]")
      .HostGradient(MovedValuesGradient())
      .RunOnHost(Checked(Split));
}

}  // namespace keen::host_ops
