// The convolution ops in two and three dimensions, plain and depthwise, with their backprops.
#include "lib/ops/nn/conv_ops.h"

#include "lib/ops/nn/convolution.h"
#include "lib/ops/nn/image_geometry.h"

namespace keen::ops {
namespace {

struct Kind {
  int rank;
  bool is_depthwise = false;  // its filter is [taps..., channels, outputs for each]
};

// One call of any of the three ops.
class ConvolutionCall {
 public:
  ConvolutionCall(const OpContext& op, Kind kind, DimSpan image_in_op_format, DimSpan filter)
      : op_(op), geometry_(op, kind.rank) {
    const Dims image = geometry_.ImageShape("the input", image_in_op_format);
    RequireRank("the filter", filter, kind.rank + 2, kind.rank + 2);
    RequireOk(WithContext("the filter", CheckShape(filter)));
    const int64_t channels = image.back();
    const int64_t filter_inputs = filter[kind.rank];
    const bool fits = kind.is_depthwise
                          ? channels == filter_inputs
                          : filter_inputs > 0 && channels > 0 && channels % filter_inputs == 0 &&
                                filter.back() % (channels / filter_inputs) == 0;
    Require(fits, "the input's channel count is ", channels, ", but the filter ", filter, " takes ",
            filter_inputs,
            kind.is_depthwise
                ? ""
                : "; expected that, or a multiple whose groups share the filter's outputs equally");
    c_.axes = geometry_.Axes(image, filter.first(kind.rank), geometry_.SpatialAttr("strides"),
                             geometry_.SpatialAttr("dilations"));
    c_.batch = image.front();
    c_.inputs = kind.is_depthwise ? 1 : filter_inputs;
    c_.groups = channels / c_.inputs;
    c_.outputs = kind.is_depthwise ? filter.back() : filter.back() / c_.groups;
  }

  Value Forward(Value images, Value filter) const {
    return geometry_.InOpFormat(
        c_.Forward(Widen(geometry_.WithChannelsLast(images)), Filter(filter)));
  }
  Value InputGradient() const {
    return geometry_.InOpFormat(c_.InputGradient(Filter(op_.input(1)), Gradient()));
  }
  Value FilterGradient() const { return c_.FilterGradient(Image(0), Gradient()); }

 private:
  // Halves are widened before they are viewed as patches, which would otherwise be stored.
  Value Image(int argument) const { return Widen(geometry_.Image(argument)); }
  Value Filter(Value filter) const {
    return Reshape(Widen(filter),
                   Join({Each(c_.axes, &WindowAxis::taps), {c_.inputs, c_.groups * c_.outputs}}));
  }
  Value Gradient() const {
    const Value gradient = Image(2);
    RequireShape("out_backprop, with its channels last,", gradient.shape(),
                 WindowedShape(c_.batch, c_.axes, c_.groups * c_.outputs));
    return gradient;
  }

  const OpContext& op_;
  const ImageGeometry geometry_;
  Convolution c_{};
};

Expander Forward(Kind kind) {
  return [kind](OpContext& op) {
    op.Return(ConvolutionCall(op, kind, op.input(0).shape(), op.input(1).shape())
                  .Forward(op.input(0), op.input(1)));
  };
}

// Conv2DBackpropInput also takes just the height and the width.
Dims InputSizes(const OpContext& op, Kind kind) {
  Dims sizes = op.constant(0).OfRank(1).Ints();
  if (kind.rank != 2 || kind.is_depthwise || sizes.size() != 2) return sizes;
  RequireRank("filter", op.input(1).shape(), 4, 4);
  const bool is_channels_first = op.attr<std::string>("data_format") == "NCHW";
  sizes.insert(is_channels_first ? sizes.begin() : sizes.end(), op.input(1).size(2));
  sizes.insert(sizes.begin(), ImageGeometry(op, 2).Image(2).size(0));
  return sizes;
}

Expander BackpropInput(Kind kind) {
  return [kind](OpContext& op) {
    op.Return(ConvolutionCall(op, kind, InputSizes(op, kind), op.input(1).shape()).InputGradient());
  };
}

Expander BackpropFilter(Kind kind) {
  return [kind](OpContext& op) {
    const Dims sizes = op.constant(1).OfRank(1).Ints();
    op.Return(
        Reshape(ConvolutionCall(op, kind, op.input(0).shape(), sizes).FilterGradient(), sizes));
  };
}

void ForwardShape(ShapeContext& op, Kind kind) {
  const ImageLayout layout(op.signature(), kind.rank);
  const PartialShape filter = Unwrap(Merge(op.shape(1), OfRank(kind.rank + 2)));
  const Size inputs = op.size(0, layout.channel_axis());
  const Size filter_inputs = SizeAt(filter, -2);
  Require(filter_inputs.value_or(0) == 0 || inputs.value_or(0) % *filter_inputs == 0,
          "an input of ", *inputs, " channels does not fit a filter of ", ToString(filter));
  const Size groups = kind.is_depthwise ? (inputs.is_known() ? inputs : filter_inputs) : 1;
  op.Return(layout.Windowed(op.shape(0), filter.sizes, layout.SpatialAttr("strides"),
                            layout.SpatialAttr("dilations"), groups * SizeAt(filter, -1)));
}

void BackpropInputShape(ShapeContext& op, Kind kind) {
  const int channel_axis = ImageLayout(op.signature(), kind.rank).channel_axis();
  PartialShape shape = op.input(0).AsShape();
  if (kind.rank == 2 && RankOf(shape).Is(2))
    shape = WithNewAxis(WithNewAxis(shape, 0, {}), channel_axis, op.size(1, -2));
  op.Return(Unwrap(Merge(shape, WithSize(OfRank(kind.rank + 2), 0, op.size(2, 0)))));
}

// `stem` starts the three names, and `version` ends those of the backprops.
void DefineFamily(OpRegistry& registry, Kind kind, const std::string& stem,
                  const std::string& version) {
  const bool is_conv2d = kind.rank == 2 && !kind.is_depthwise;
  const auto define = [&](const std::string& name, bool takes_integers) {
    OpDefBuilder definition = registry.Define(name);
    definition.Type("T", takes_integers ? kFloatTypes | DType::kI32 : kFloatTypes);
    if (is_conv2d) definition.Attr("use_cudnn_on_gpu", true);
    WithDataFormat(WithPadding(definition, {"strides"}, /*allows_explicit=*/kind.rank == 2),
                   kind.rank);
    return definition.Attr("dilations", Dims(kind.rank + 2, 1)).Output("output: T");
  };
  define(stem, is_conv2d)
      .Input("input: T")
      .Input("filter: T")
      .Shapes([kind](ShapeContext& op) { ForwardShape(op, kind); })
      .Expand(Forward(kind));

  OpDefBuilder backprop_input = define(stem + "BackpropInput" + version, is_conv2d);
  if (kind.rank == 3) backprop_input.Type("Tshape", kIndexTypes, DType::kI32);
  backprop_input.ConstantInput(kind.rank == 3 ? "input_sizes: Tshape" : "input_sizes: i32")
      .Input("filter: T")
      .Input("out_backprop: T")
      .Shapes([kind](ShapeContext& op) { BackpropInputShape(op, kind); })
      .Expand(BackpropInput(kind));

  define(stem + "BackpropFilter" + version, false)
      .Input("input: T")
      .ConstantInput("filter_sizes: i32")
      .Input("out_backprop: T")
      .Shapes([kind](ShapeContext& op) {
        op.Return(Unwrap(Merge(op.input(1).AsShape(), OfRank(kind.rank + 2))));
      })
      .Expand(BackpropFilter(kind));
}

}  // namespace

Value Convolve(const OpContext& op, int spatial_rank, Value images, Value filter) {
  return ConvolutionCall(op, {spatial_rank}, images.shape(), filter.shape())
      .Forward(images, filter);
}

void DefineConvolutionOps(OpRegistry& registry) {
  DefineFamily(registry, {2}, "Conv2D", "");
  DefineFamily(registry, {2, /*is_depthwise=*/true}, "DepthwiseConv2dNative", "");
  DefineFamily(registry, {3}, "Conv3D", "V2");
}

}  // namespace keen::ops
