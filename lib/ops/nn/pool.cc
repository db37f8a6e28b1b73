// Max and average pooling in two and three dimensions, with their gradient ops.
#include <algorithm>

#include "lib/ops/array/indexing.h"
#include "lib/ops/builder/derivative.h"
#include "lib/ops/builder/scatter.h"
#include "lib/ops/nn/image_geometry.h"
#include "lib/ops/nn/window_maximum.h"
#include "lib/ops/value_checks.h"

namespace keen::ops {
namespace {

// Drops the taps that are outside the image in every window, so that a window far larger than the
// image costs no more than one that just covers it.
void DropIdleTaps(WindowAxis& axis) {
  if (axis.count == 0 || axis.input == 0) return;
  const int64_t leading = std::max<int64_t>(axis.before - (axis.count - 1) * axis.stride, 0);
  axis.taps = std::min(axis.taps, axis.before + axis.input) - leading;
  axis.before -= leading;
}

class Pool {
 public:
  // The V2 ops take ksize and strides as their last two inputs.
  Pool(const OpContext& op, int rank, DimSpan image_in_op_format)
      : geometry_(op, rank), shape_(geometry_.ImageShape("the input", image_in_op_format)) {
    const auto list = [&](const char* name, int from_end) {
      if (op.has_attr(name)) return geometry_.SpatialAttr(name);
      return geometry_.Spatial(name, op.constant(op.argument_count() - from_end).OfRank(1).Ints());
    };
    axes_ = geometry_.Axes(shape_, list("ksize", 2), list("strides", 1), Dims(rank, 1));
    for (WindowAxis& axis : axes_) {
      Require(axis.count == 0 || (axis.before < axis.taps &&
                                  (axis.count - 1) * axis.stride - axis.before < axis.input),
              "a window of ", axis.taps,
              " lies wholly in the padding; expected less padding than that");
      DropIdleTaps(axis);
    }
  }

  const ImageGeometry& geometry() const { return geometry_; }
  const WindowAxes& axes() const { return axes_; }

  // An input that has a value for each window.
  Value Pooled(const OpContext& op, int argument) const {
    const Value pooled = geometry_.Image(argument);
    RequireShape(op.input_name(argument) + ", with its channels last,", pooled.shape(),
                 WindowedShape(shape_.front(), axes_, shape_.back()));
    return pooled;
  }

  Value Scores() const {
    const Value image = geometry_.Image(0);
    return WithoutNans(Windows(Widen(image), axes_, kBelowAll), image.dtype());
  }

  // Of tied taps, the first has all the gradient.
  Value Maxima() const {
    const Value given = geometry_.Image(0);
    const Value image = Widen(given);
    const Value scores = WithoutNans(Windows(image, axes_, kBelowAll), given.dtype());
    return WithDerivative(
        Max(scores, TapAxes(axes_)), {image}, [image, scores, axes = axes_](Value gradient, Value) {
          return std::vector{
              FlatIn(OverlapAdd(Winners(scores, axes).Route(gradient), axes), image)};
        });
  }

  // Divides each window's value by the number of its taps that are inside the image.
  Value PerTap(Value pooled) const {
    const Dims image = Join({{1}, Each(axes_, &WindowAxis::input), {1}});
    const Value inside = Windows(pooled.builder().Constant({pooled.dtype(), image}, 1), axes_);
    const bool is_padded = std::ranges::any_of(axes_, [](const WindowAxis& axis) {
      return axis.before > 0 || (axis.count - 1) * axis.stride + axis.taps > axis.input;
    });
    if (is_padded) return pooled / Sum(inside, TapAxes(axes_));
    return pooled / static_cast<double>(ProductOfSizes(Each(axes_, &WindowAxis::taps)));
  }

 private:
  ImageGeometry geometry_;
  Dims shape_;
  WindowAxes axes_;
};

// Gives the result, with its channels last.
using PoolFormula = Value (*)(const OpContext& op, const Pool& pool);

Expander Pooling(int rank, PoolFormula formula) {
  return [rank, formula](OpContext& op) {
    const bool takes_shape = op.input_name(0) == "orig_input_shape";
    const Pool pool(op, rank,
                    takes_shape ? op.constant(0).OfRank(1).Ints() : op.input(0).type().shape);
    op.Return(pool.geometry().InOpFormat(formula(op, pool)));
  };
}

Value MaxPool(const OpContext& /*op*/, const Pool& pool) { return pool.Maxima(); }

Value MaxPoolGrad(const OpContext& op, const Pool& pool) {
  pool.Pooled(op, 1);
  const Value gradient = Widen(pool.Pooled(op, 2));
  return OverlapAdd(Winners(pool.Scores(), pool.axes()).Route(gradient), pool.axes());
}

Value MaxPoolGradGrad(const OpContext& op, const Pool& pool) {
  pool.Pooled(op, 1);
  RequireSameShape(op, 0, 2);
  return Winners(pool.Scores(), pool.axes()).Pick(Windows(pool.geometry().Image(2), pool.axes()));
}

Value AvgPool(const OpContext& /*op*/, const Pool& pool) {
  return pool.PerTap(
      Sum(Windows(Widen(pool.geometry().Image(0)), pool.axes()), TapAxes(pool.axes())));
}

Value AvgPoolGrad(const OpContext& op, const Pool& pool) {
  const Value share = ForEachTap(pool.PerTap(Widen(pool.Pooled(op, 1))));
  Dims shape = share.type().shape;
  for (size_t i = 0; i < pool.axes().size(); ++i)
    shape[TapAxes(pool.axes())[i]] = pool.axes()[i].taps;
  return OverlapAdd(Broadcast(share, shape), pool.axes());
}

// The first flat index of each image of the batch, if the op counts from the first image.
Value BatchOffsets(OpContext& op) {
  const Value image = op.input(0);
  const int64_t size =
      op.attr<bool>("include_batch_in_index") ? ProductOfSizes(image.shape().subspan(1)) : 0;
  return op.builder().Iota({DType::kI64, {image.size(0), 1, 1, 1}}, 0) * static_cast<double>(size);
}

void MaxPoolWithArgmax(OpContext& op) {
  const Pool pool(op, 2, op.input(0).shape());
  const int64_t channels = op.input(0).size(3);
  const Value pixel = Convert(Winners(pool.Scores(), pool.axes()).pixel(), DType::kI64);
  op.Return(pool.Maxima());
  op.Return(BatchOffsets(op) + pixel * static_cast<double>(channels) +
            op.builder().Iota({DType::kI64, {channels}}, 0));
}

void MaxPoolGradWithArgmax(OpContext& op) {
  const Value image = op.input(0);
  const Pool pool(op, 2, image.shape());
  const Value gradient = Widen(pool.Pooled(op, 1));
  const Value indices = Convert(pool.Pooled(op, 2), DType::kI64);
  // Each row has what an index counts through: one image, or the whole batch.
  const int row_axes = op.attr<bool>("include_batch_in_index") ? 0 : 1;
  const Value zeros =
      AsRows(op.builder().Constant({gradient.dtype(), image.type().shape}, 0), row_axes);
  CheckIndices(op, 2, zeros.size(1));
  op.Return(Reshape(ScatterAlongAxis(zeros, AsRows(indices, row_axes), AsRows(gradient, row_axes),
                                     1, Combiner::kAdd),
                    image.shape()));
}

using ShapeRule = std::function<void(ShapeContext&)>;

// Of an op that gives a value for each window.
ShapeRule Pooled(int rank) {
  return [rank](ShapeContext& op) {
    const ImageLayout layout(op.signature(), rank);
    const Size channels = op.size(0, layout.channel_axis());
    const auto list = [&](const char* name, int from_end) {
      return op.has_attr(name) ? op.attr<Dims>(name)
                               : op.Ints(static_cast<int>(op.inputs().size()) - from_end);
    };
    const std::optional<Dims> taps = list("ksize", 2);
    const std::optional<Dims> strides = list("strides", 1);
    op.ReturnAll(taps && strides
                     ? layout.Windowed(op.shape(0), layout.Spatial("ksize", *taps),
                                       layout.Spatial("strides", *strides), Dims(rank, 1), channels)
                     : WithSize(OfRank(rank + 2), 0, op.size(0, 0)));
  };
}

// Of an op that gives a value for each pixel.
ShapeRule Unpooled(int rank) {
  return [rank](ShapeContext& op) {
    const bool takes_shape = op.signature().op->inputs[0].is_constant;
    op.Return(Unwrap(Merge(takes_shape ? op.input(0).AsShape() : op.shape(0), OfRank(rank + 2))));
  };
}

void DefineMaxPools(OpRegistry& registry) {
  const auto define = [&](const std::string& name, int rank, bool allows_explicit = false) {
    OpDefBuilder definition = registry.Define(name);
    definition.Type("T", rank == 2 ? kRealTypes : kFloatTypes, DType::kF32).Output("output: T");
    if (name.ends_with("V2")) return WithDataFormat(WithPadding(definition, {}), rank);
    return WithDataFormat(WithPadding(definition, {"ksize", "strides"}, allows_explicit), rank);
  };
  const auto gradient = [](OpDefBuilder definition) {
    return definition.Input("orig_input: T").Input("orig_output: T").Input("grad: T");
  };
  const auto v2 = [](OpDefBuilder definition) {
    return definition.ConstantInput("ksize: i32").ConstantInput("strides: i32");
  };
  define("MaxPool", 2, true).Input("input: T").Shapes(Pooled(2)).Expand(Pooling(2, MaxPool));
  gradient(define("MaxPoolGrad", 2, true)).Shapes(Unpooled(2)).Expand(Pooling(2, MaxPoolGrad));
  gradient(define("MaxPoolGradGrad", 2)).Shapes(Pooled(2)).Expand(Pooling(2, MaxPoolGradGrad));
  v2(define("MaxPoolV2", 2).Input("input: T")).Shapes(Pooled(2)).Expand(Pooling(2, MaxPool));
  v2(gradient(define("MaxPoolGradV2", 2))).Shapes(Unpooled(2)).Expand(Pooling(2, MaxPoolGrad));
  v2(gradient(define("MaxPoolGradGradV2", 2)))
      .Shapes(Pooled(2))
      .Expand(Pooling(2, MaxPoolGradGrad));
  define("MaxPool3D", 3).Input("input: T").Shapes(Pooled(3)).Expand(Pooling(3, MaxPool));
  define("MaxPool3DGrad", 3)
      .Type("TInput", kFloatTypes, DType::kF32)
      .Input("orig_input: TInput")
      .Input("orig_output: TInput")
      .Input("grad: T")
      .Shapes(Unpooled(3))
      .Expand(Pooling(3, MaxPoolGrad));
  gradient(define("MaxPool3DGradGrad", 3)).Shapes(Pooled(3)).Expand(Pooling(3, MaxPoolGradGrad));

  const auto with_argmax = [&](absl::string_view name) {
    OpDefBuilder definition = registry.Define(name);
    return WithPadding(definition, {"ksize", "strides"})
        .Type("T", kRealTypes)
        .Type("Targmax", kIndexTypes, DType::kI64)
        .Attr("include_batch_in_index", false)
        .Input("input: T")
        .Output("output: T");
  };
  with_argmax("MaxPoolWithArgmax")
      .Output("argmax: Targmax")
      .Shapes(Pooled(2))
      .Expand(MaxPoolWithArgmax);
  with_argmax("MaxPoolGradWithArgmax")
      .Input("grad: T")
      .Input("argmax: Targmax")
      .Shapes(Unpooled(2))
      .Expand(MaxPoolGradWithArgmax);
}

}  // namespace

void DefinePoolOps(OpRegistry& registry) {
  DefineMaxPools(registry);
  for (int rank : {2, 3}) {
    const auto define = [&](absl::string_view suffix) {
      OpDefBuilder definition =
          registry.Define(absl::StrCat("AvgPool", rank == 3 ? "3D" : "", suffix));
      WithDataFormat(WithPadding(definition, {"ksize", "strides"}), rank);
      return definition.Type("T", kFloatTypes).Output("output: T");
    };
    define("")
        .Input(rank == 2 ? "value: T" : "input: T")
        .Shapes(Pooled(rank))
        .Expand(Pooling(rank, AvgPool));
    define("Grad")
        .ConstantInput("orig_input_shape: i32")
        .Input("grad: T")
        .Shapes(Unpooled(rank))
        .Expand(Pooling(rank, AvgPoolGrad));
  }
}

}  // namespace keen::ops
