// Ops that read or change only a tensor's shape. They take every dtype and compute nothing.
#include <algorithm>

#include "lib/ir/verifier.h"
#include "lib/ops/families.h"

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

void ReturnList(OpContext& op, DimSpan sizes) { ReturnSizes(op, {std::ssize(sizes)}, sizes); }

void ReturnShapes(OpContext& op) {
  for (Value x : op.input_list(0)) ReturnList(op, x.shape());
}

void EnsureShape(OpContext& op) {
  const Value x = op.input(0);
  const auto& expected = op.attr<PartialShape>("shape");
  const auto fits = [](int64_t size, int64_t wanted) { return wanted == -1 || size == wanted; };
  Require(!expected.has_rank || std::ranges::equal(x.shape(), expected.sizes, fits),
          "input has shape ", x.shape(), "; expected ", expected.sizes);
  op.Return(x);
}

Dims ShapeArgument(const OpContext& op, int argument) {
  return op.constant(argument).OfRank(1).Ints();
}

// For each of two shapes that differ, the axes of their broadcast where it has size 1 or no size.
void BroadcastGradientArgs(OpContext& op) {
  const Dims first = ShapeArgument(op, 0);
  const Dims second = ShapeArgument(op, 1);
  const int64_t rank = std::ssize(BroadcastShapes(first, second));
  for (const DimSpan shape : {DimSpan(first), DimSpan(second)}) {
    const int64_t missing = rank - std::ssize(shape);
    Dims axes;
    for (int64_t axis = 0; first != second && axis < rank; ++axis) {
      if (axis < missing || shape[axis - missing] == 1) axes.push_back(axis);
    }
    ReturnList(op, axes);
  }
}

void ShapeValues(ShapeContext& op) {
  for (const ValueInfo& input : op.inputs()) ReturnSizesOf(op, input.shape);
}

std::function<void(ShapeContext&)> ScalarValue(Size (*measure)(const PartialShape&)) {
  return [measure](ShapeContext& op) {
    op.outputs()[0] = ValueInfo::Of(op.outputs()[0].dtype, {}, {measure(op.shape(0))});
  };
}

// A size that is unknown, or -1, follows from the others if the number of elements is known.
void ReshapedShape(ShapeContext& op) {
  PartialShape shape = op.rank(1).Is(0) ? OfSizes({op.Int(1)}) : op.input(1).AsShape();
  if (auto* open = std::ranges::find(shape.sizes, -1); open != shape.sizes.end()) {
    *open = 1;
    const Size others = ElementCountOf(shape);
    *open = (ElementCountOf(op.shape(0)) / others).stored();
  }
  op.Return(shape);
}

void ExpandedShape(ShapeContext& op) {
  const Size axis = op.Int(1);
  op.Return(axis.is_known() ? WithNewAxis(op.shape(0), *axis, 1) : OfRank(op.rank(0) + 1));
}

void SqueezedShape(ShapeContext& op) {
  PartialShape shape = op.shape(0);
  const auto& axes = op.attr<Dims>("squeeze_dims");
  if (!shape.has_rank || (axes.empty() && std::ranges::count(shape.sizes, -1) > 0)) return;
  constexpr int64_t kGone = -2;
  for (const int64_t axis : axes) {
    int64_t& size = shape.sizes[NormalizeAxis(axis, static_cast<int>(shape.sizes.size()))];
    Require(size < 0 || size == 1, "axis ", axis, " of ", ToString(op.shape(0)),
            " does not have size 1");
    size = kGone;
  }
  shape.sizes.erase(std::remove(shape.sizes.begin(), shape.sizes.end(), axes.empty() ? 1 : kGone),
                    shape.sizes.end());
  op.Return(shape);
}

void DefineBroadcastQueries(OpRegistry& registry) {
  const auto define = [&](absl::string_view name) {
    return registry.Define(name)
        .Type("T", kIndexTypes, DType::kI32)
        .ConstantInput("s0: T [m]")
        .ConstantInput("s1: T [n]")
        .NoGradient();
  };
  define("BroadcastArgs").Output("r0: T [max(m, n)]").Expand([](OpContext& op) {
    ReturnList(op, BroadcastShapes(ShapeArgument(op, 0), ShapeArgument(op, 1)));
  });
  define("BroadcastGradientArgs")
      .Output("r0: T [?]")
      .Output("r1: T [?]")
      .Expand(BroadcastGradientArgs);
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
  define("Shape").Shapes(ShapeValues).Expand(ReturnShapes);
  registry.Define("ShapeN")
      .Count("N", 1)
      .Type("T")
      .Type("out_type", kIndexTypes, DType::kI32)
      .Input("input: N * T")
      .Output("output: N * out_type")
      .NoGradient()
      .Shapes(ShapeValues)
      .Expand(ReturnShapes);
  define("Size").Shapes(ScalarValue(ElementCountOf)).Expand([](OpContext& op) {
    ReturnSizes(op, {}, {op.input(0).element_count()});
  });
  registry.Define("Rank")
      .Type("T")
      .Input("input: T")
      .Output("output: i32")
      .Shapes(ScalarValue(RankOf))
      .NoGradient()
      .Expand([](OpContext& op) { ReturnSizes(op, {}, {op.input(0).rank()}); });
}

}  // namespace

void DefineShapeOps(OpRegistry& registry) {
  DefineQueries(registry);
  DefineBroadcastQueries(registry);
  const auto define = [&](absl::string_view name, absl::string_view input = "input: T") {
    return registry.Define(name).Type("T").Input(input).Output("output: T").Shapes(LikeEachInput);
  };
  const auto forward = [](OpContext& op) {
    for (Value x : op.input_list(0)) op.Return(x);
  };
  define("Identity").Expand(forward);
  define("StopGradient").NoGradient().Expand(forward);
  define("Snapshot").Lacks("T", kHandleTypes).Expand(forward);
  const auto copy = [&](absl::string_view name, absl::string_view input, absl::string_view output) {
    return registry.Define(name).Type("T").Input(input).Output(output).Stateful().WithoutEffects();
  };
  copy("DeepCopy", "x: T [...s]", "y: T [...s]").Lacks("T", kHandleTypes).Expand(forward);
  copy("GuaranteeConst", "input: T [...s]", "output: T [...s]").Expand([](OpContext& op) {
    Require(op.input(0).dtype() != DType::kResource, "input is a resource; expected a value");
    op.Return(op.input(0));
  });
  define("PreventGradient")
      .Attr("message", std::string())
      .Gradient([](GradientContext& op) {
        Fail(absl::StatusCode::kNotFound,
             "the gradient is disabled: ", op.attr<std::string>("message"));
      })
      .Expand(forward);
  registry.Define("EnsureShape")
      .Attr({.name = "shape", .kind = AttrKind::kShape})
      .Type("T")
      .Input("input: T")
      .Output("output: T [...shape]")
      .Shapes(LikeEachInput)
      .Expand(EnsureShape);
  registry.Define("IdentityN")
      .Attr({.name = "T", .kind = AttrKind::kType, .is_list = true, .minimum = 1})
      .Input("input: T")
      .Output("output: T")
      .Shapes(LikeEachInput)
      .Expand(forward);

  define("Reshape", "tensor: T")
      .Type("Tshape", kIndexTypes, DType::kI32)
      .ConstantInput("shape: Tshape")
      .Shapes(ReshapedShape)
      .Expand([](OpContext& op) {
        op.Return(
            Reshape(op.input(0), InferShape(op.input(0), op.constant(1).OfRank(0, 1).Ints())));
      });
  define("ExpandDims")
      .Type("Tdim", kIndexTypes, DType::kI32)
      .ConstantInput("dim: Tdim")
      .Shapes(ExpandedShape)
      .Expand([](OpContext& op) { op.Return(ExpandDims(op.input(0), op.constant(1).Int())); });
  define("Squeeze")
      .Attr({.name = "squeeze_dims", .is_list = true, .default_value = Dims(), .minimum = 0})
      .Shapes(SqueezedShape)
      .Expand(Squeeze);
}

}  // namespace keen::ops
