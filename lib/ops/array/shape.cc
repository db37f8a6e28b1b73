// Ops that read or change only a tensor's shape. They take every dtype and compute nothing.
#include <algorithm>

#include "lib/ops/families.h"
#include "lib/primitives/verifier.h"

namespace keen::ops {
namespace {

void ReturnSizes(OpContext& op, const Dims& shape, DimSpan sizes) {
  const DType dtype = op.output_dtype();
  for (int64_t size : sizes) {
    Require(dtype == DType::kI64 || IndexTypeFor(size) == dtype, "the size ", size,
            " does not fit in ", dtype);
  }
  op.Return(op.builder().Literal({dtype, shape}, sizes));
}

int64_t ProductOfPositive(DimSpan sizes) {
  int64_t product = 1;
  for (int64_t size : sizes) product = MultiplySizes(product, std::max<int64_t>(size, 1));
  return product;
}

// Replaces a size of -1. If both shapes have a size of 0, it is inferred from the other sizes.
Dims InferShape(Value x, Dims shape) {
  const auto unknown = std::ranges::find(shape, -1);
  if (unknown == shape.end()) return shape;
  Require(std::ranges::count(shape, -1) == 1, "shape ", shape, " has more than one size of -1");
  const bool has_zero = std::ranges::count(shape, 0) != 0;
  const int64_t count = has_zero ? ProductOfPositive(x.shape()) : x.element_count();
  const int64_t known = ProductOfPositive(shape);
  Require(has_zero || count % known == 0, "cannot reshape ", x.shape(), " to ", shape, ": ", count,
          " is not a multiple of ", known);
  *unknown = count / known;
  return shape;
}

void Squeeze(OpContext& op) {
  const Value x = op.input(0);
  Dims axes = op.attr<Dims>("squeeze_dims");
  for (int64_t& axis : axes) {
    Require(x.size(axis) == 1, "axis ", axis, " of ", x.shape(), " does not have size 1");
    axis = NormalizeAxis(axis, x.rank());
  }
  Dims shape = ReducedShape(x.shape(), axes);
  if (axes.empty()) shape.erase(std::remove(shape.begin(), shape.end(), 1), shape.end());
  op.Return(Reshape(x, shape));
}

void DefineQueries(OpRegistry& registry) {
  const auto define = [&](absl::string_view name) {
    return registry.Define(name)
        .Type("T")
        .Type("out_type", kIndexTypes, DType::kI32)
        .Input("input: T")
        .Output("output: out_type")
        .NoGradient();
  };
  define("Shape").Expand(
      [](OpContext& op) { ReturnSizes(op, {op.input(0).rank()}, op.input(0).shape()); });
  define("Size").Expand([](OpContext& op) { ReturnSizes(op, {}, {op.input(0).element_count()}); });
  registry.Define("Rank")
      .Type("T")
      .Input("input: T")
      .Output("output: i32")
      .NoGradient()
      .Expand([](OpContext& op) { ReturnSizes(op, {}, {op.input(0).rank()}); });
}

}  // namespace

void DefineShapeOps(OpRegistry& registry) {
  DefineQueries(registry);
  const auto define = [&](absl::string_view name, absl::string_view input = "input: T") {
    return registry.Define(name).Type("T").Input(input).Output("output: T");
  };
  const auto forward = [](OpContext& op) {
    for (Value x : op.input_list(0)) op.Return(x);
  };
  define("Identity").Expand(forward);
  define("StopGradient").NoGradient().Expand(forward);
  registry.Define("IdentityN")
      .Attr({.name = "T", .kind = AttrKind::kType, .is_list = true, .minimum = 1})
      .Input("input: T")
      .Output("output: T")
      .Expand(forward);

  define("Reshape", "tensor: T")
      .Type("Tshape", kIndexTypes, DType::kI32)
      .ConstantInput("shape: Tshape")
      .Expand([](OpContext& op) {
        op.Return(
            Reshape(op.input(0), InferShape(op.input(0), op.constant(1).OfRank(0, 1).Ints())));
      });
  define("ExpandDims")
      .Type("Tdim", kIndexTypes, DType::kI32)
      .ConstantInput("dim: Tdim")
      .Expand([](OpContext& op) { op.Return(ExpandDims(op.input(0), op.constant(1).Int())); });
  define("Squeeze")
      .Attr({.name = "squeeze_dims", .is_list = true, .default_value = Dims(), .minimum = 0})
      .Expand(Squeeze);
}

}  // namespace keen::ops
