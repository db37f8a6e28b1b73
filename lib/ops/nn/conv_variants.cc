// Convolutions with more or fewer batch axes, and those into which TensorFlow's tools for inference
// have folded the ops before them.
#include "lib/ops/array/pad.h"
#include "lib/ops/image/resize.h"
#include "lib/ops/nn/conv_ops.h"
#include "lib/ops/nn/image_geometry.h"
#include "lib/ops/shapes/shape_context.h"

namespace keen::ops {
namespace {

void Conv(OpContext& op) {
  const Value x = op.input(0);
  const Value filter = op.input(1);
  RequireRank("filter", filter.shape(), 4, 5);
  const int rank = filter.rank() - 2;
  const int64_t batch_rank = op.attr<int64_t>("batch_dims");
  Require(batch_rank >= 0 && batch_rank == x.rank() - rank - 1, "batch_dims is ", batch_rank,
          ", which does not fit an input of ", x.shape(), " and a filter of ", filter.shape());
  const int64_t channels =
      x.size(batch_rank - 1 + ImageLayout(op.signature(), rank).channel_axis());
  const int64_t groups = op.attr<int64_t>("groups");
  Require(channels == MultiplySizes(groups, filter.size(rank)), "the input has ", channels,
          " channels; expected ", groups, " groups of the filter's ", filter.size(rank));
  const DimSpan batch = x.shape().first(batch_rank);
  const Value images = Reshape(x, Join({{ProductOfSizes(batch)}, x.shape().subspan(batch_rank)}));
  const Value y = Convolve(op, rank, images, filter);
  op.Return(Reshape(y, Join({batch, y.shape().subspan(1)})));
}

// The filter is the last input, and the paddings come before it.
void PadAndConvolve(OpContext& op, Value images) {
  const int filter = op.argument_count() - 1;
  op.Return(Convolve(op, 2, MirrorPadded(op, images, filter - 1), op.input(filter)));
}

void ResizeAndConvolve(OpContext& op) {
  const Value resized = ResizedBilinearly(op, op.attr<bool>("resize_align_corners"));
  PadAndConvolve(op, Convert(resized, op.input(0).dtype()));
}

PartialShape ConvolvedShape(const ShapeContext& op, int rank, const PartialShape& images,
                            const PartialShape& filter) {
  const ImageLayout layout(op.signature(), rank);
  return layout.Windowed(images, Unwrap(Merge(filter, OfRank(rank + 2))).sizes,
                         layout.SpatialAttr("strides"), layout.SpatialAttr("dilations"),
                         SizeAt(filter, -1));
}

void ConvShapes(ShapeContext& op) {
  const int64_t batch_rank = op.attr<int64_t>("batch_dims");
  const Size rank = op.rank(1).is_known() ? op.rank(1) - 2 : op.rank(0) - batch_rank - 1;
  if ((!rank.Is(2) && !rank.Is(3)) || batch_rank < 0) return;
  const PartialShape x = Unwrap(Merge(op.shape(0), OfRank(rank + batch_rank + 1)));
  const PartialShape images = Concatenated({OfRank(1), Subshape(x, batch_rank)});
  const PartialShape y = ConvolvedShape(op, static_cast<int>(*rank), images, op.shape(1));
  op.Return(Concatenated({Subshape(x, 0, batch_rank), Subshape(y, 1)}));
}

void FusedShapes(ShapeContext& op) {
  const int filter = static_cast<int>(op.inputs().size()) - 1;
  const ValueInfo& paddings = op.input(filter - 1);
  const auto padded = [&](int64_t axis) {
    const bool is_resized = op.has_attr("resize_align_corners") && axis > 0;
    return (is_resized ? op.input(1).Element(axis - 1) : op.size(0, axis)) +
           paddings.Element(2 * axis) + paddings.Element(2 * axis + 1);
  };
  op.Return(
      ConvolvedShape(op, 2, OfSizes({padded(0), padded(1), padded(2), Size()}), op.shape(filter)));
}

}  // namespace

void DefineConvolutionVariantOps(OpRegistry& registry) {
  OpDefBuilder conv = registry.Define("Conv").Type("T", kFloatTypes | DType::kI32);
  WithPadding(conv, {"strides"}, /*allows_explicit=*/true)
      .Choice("data_format", {"CHANNELS_LAST", "CHANNELS_FIRST"})
      .Attr("dilations", Dims())
      .Attr("batch_dims", int64_t{1})
      .Attr("groups", int64_t{1})
      .Input("input: T")
      .Input("filter: T")
      .Output("output: T")
      .Shapes(ConvShapes)
      .Expand(Conv);

  const auto fused = [](OpDefBuilder op) {
    return WithPadding(WithMirrorMode(op), {"strides"})
        .ConstantInput("paddings: i32 [4, 2]")
        .Input("filter: T [?, ?, ?, ?]")
        .Output("output: T")
        .Shapes(FusedShapes);
  };
  fused(registry.Define("FusedPadConv2D").Type("T", kFloatTypes).Input("input: T [?, ?, ?, ?]"))
      .Expand([](OpContext& op) { PadAndConvolve(op, op.input(0)); });
  fused(registry.Define("FusedResizeAndPadConv2D")
            .Type("T", kFloatTypes - DType::kBF16)
            .Attr("resize_align_corners", false)
            .Input("input: T [?, ?, ?, ?]")
            .ConstantInput("size: i32 [2]"))
      .Expand(ResizeAndConvolve);
}

}  // namespace keen::ops
