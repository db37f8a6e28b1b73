// Ops that transpose or repeat the elements of one tensor.
#include <algorithm>

#include "absl/functional/function_ref.h"
#include "lib/ops/families.h"

namespace keen::ops {
namespace {

// Gives each repeated axis a new one before it, broadcasts along those, and merges them again.
Value Tile(Value x, DimSpan multiples) {
  Dims once;
  Dims repeated;
  Dims shape;
  for (int axis = 0; axis < x.rank(); ++axis) {
    Require(multiples[axis] >= 0, "multiples is ", multiples, "; expected no negative count");
    shape.push_back(MultiplySizes(multiples[axis], x.size(axis)));
    if (multiples[axis] != 1) {
      once.push_back(1);
      repeated.push_back(multiples[axis]);
    }
    if (x.size(axis) != 1) {
      once.push_back(x.size(axis));
      repeated.push_back(x.size(axis));
    }
  }
  if (ProductOfSizes(shape) == 0) return x.builder().Constant({x.dtype(), shape}, 0);
  return Reshape(Broadcast(Reshape(x, once), repeated), shape);
}

Value Permuted(const OpContext& op) {
  return Transpose(op.input(0), op.constant(1).OfRank(1).Ints());
}

// A shape with an axis for each number of input 1. `size` takes the axis and its number.
void ReturnPerNumber(ShapeContext& op, absl::FunctionRef<Size(int64_t, Size)> size) {
  PartialShape shape = Unwrap(Merge(OfRank(op.rank(0)), OfRank(op.size(1, 0))));
  for (int64_t axis = 0; axis < shape.sizes.size(); ++axis)
    shape.sizes[axis] = size(axis, op.input(1).Element(axis)).stored();
  op.Return(shape);
}

void PermutedShape(ShapeContext& op) {
  ReturnPerNumber(op, [&](int64_t, Size source) { return op.size(0, source.value_or(kMaxRank)); });
}

void TiledShape(ShapeContext& op) {
  ReturnPerNumber(op, [&](int64_t axis, Size multiple) { return op.size(0, axis) * multiple; });
}

// A size of the input that is not 1 is kept.
void BroadcastToShape(ShapeContext& op) {
  PartialShape kept = op.shape(0);
  std::ranges::replace(kept.sizes, 1, -1);
  op.Return(Concatenated({OfRank(op.size(1, 0) - op.rank(0)), kept}));
}

}  // namespace

void DefineRearrangeOps(OpRegistry& registry) {
  const auto define = [&](absl::string_view name, absl::string_view index_attr) {
    return registry.Define(name)
        .Type("T")
        .Lacks("T", kHandleTypes)
        .Type(index_attr, kIndexTypes, DType::kI32);
  };
  const auto transposing = [&](absl::string_view name) {
    return define(name, "Tperm")
        .Input("x: T")
        .ConstantInput("perm: Tperm")
        .Output("y: T")
        .Shapes(PermutedShape);
  };
  transposing("Transpose").Expand([](OpContext& op) { op.Return(Permuted(op)); });
  transposing("ConjugateTranspose").Expand([](OpContext& op) { op.Return(Conj(Permuted(op))); });
  define("BroadcastTo", "Tidx")
      .Input("input: T")
      .ConstantInput("shape: Tidx")
      .Output("output: T [...shape]")
      .Shapes(BroadcastToShape)
      .Expand([](OpContext& op) {
        op.Return(Broadcast(op.input(0), op.constant(1).OfRank(1).Ints()));
      });
  define("Tile", "Tmultiples")
      .Input("input: T")
      .ConstantInput("multiples: Tmultiples")
      .Output("output: T")
      .Shapes(TiledShape)
      .Expand([](OpContext& op) {
        op.Return(Tile(op.input(0), op.constant(1).OfShape({op.input(0).rank()}).Ints()));
      });
}

}  // namespace keen::ops
