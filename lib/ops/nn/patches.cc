// Ops that show the windows themselves, and morphological dilation.
#include "lib/ops/builder/derivative.h"
#include "lib/ops/nn/image_geometry.h"
#include "lib/ops/nn/window_maximum.h"

namespace keen::ops {
namespace {

Expander ExtractPatches(int rank) {
  return [rank](OpContext& op) {
    const ImageGeometry geometry(op, rank);
    const Value image = geometry.Image(0);
    const WindowAxes axes =
        geometry.Axes(image.shape(), geometry.SpatialAttr("ksizes"),
                      geometry.SpatialAttr("strides"), geometry.SpatialAttr("rates"));
    const Value windows = Windows(image, axes);
    op.Return(Reshape(windows, WindowedShape(image.size(0), axes,
                                             ProductOfSizes(windows.shape().subspan(1 + rank)))));
  };
}

// The maximum, over each window, of the image plus the filter.
class Dilation {
 public:
  explicit Dilation(const OpContext& op)
      : dtype_(op.input(0).dtype()),
        image_(Widen(ImageGeometry(op, 2).Image(0))),
        filter_(Widen(op.input(1))) {
    RequireRank("filter", filter_.shape(), 3, 3);
    Require(filter_.size(2) == image_.size(3), "input ", image_.shape(), " and filter ",
            filter_.shape(), " differ in their channels");
    const ImageGeometry geometry(op, 2);
    axes_ = geometry.Axes(image_.shape(), filter_.shape().first(2), geometry.SpatialAttr("strides"),
                          geometry.SpatialAttr("rates"));
  }

  Value Forward() const {
    return WithDerivative(
        Max(Scores(), TapAxes(axes_)), {image_, filter_}, [self = *this](Value gradient, Value) {
          return std::vector{self.InputGradient(gradient), self.FilterGradient(gradient)};
        });
  }
  Value InputGradient(Value gradient) const { return OverlapAdd(Routed(gradient), axes_); }
  Value FilterGradient(Value gradient) const { return Sum(Routed(gradient), Dims{0, 1, 2}); }

 private:
  Value Scores() const {
    const Value ones =
        image_.builder().Constant({DType::kBool, {1, image_.size(1), image_.size(2), 1}}, 1);
    return WithoutNans(Select(Windows(ones, axes_), Windows(image_, axes_) + filter_, kBelowAll),
                       dtype_);
  }

  Value Routed(Value gradient) const {
    RequireShape("out_backprop", gradient.shape(),
                 WindowedShape(image_.size(0), axes_, image_.size(3)));
    return Winners(Scores(), axes_).Route(Widen(gradient));
  }

  DType dtype_;  // before widening
  Value image_;
  Value filter_;
  WindowAxes axes_;
};

void PatchesShape(ShapeContext& op, int rank) {
  const ImageLayout layout(op.signature(), rank);
  const Dims taps = layout.SpatialAttr("ksizes");
  op.Return(layout.Windowed(op.shape(0), taps, layout.SpatialAttr("strides"),
                            layout.SpatialAttr("rates"), op.size(0, -1) * ProductOfSizes(taps)));
}

void DilationShape(ShapeContext& op) {
  const ImageLayout layout(op.signature(), 2);
  const PartialShape filter = Unwrap(Merge(op.shape(1), OfSizes({{}, {}, op.size(0, -1)})));
  op.Return(layout.Windowed(op.shape(0), filter.sizes, layout.SpatialAttr("strides"),
                            layout.SpatialAttr("rates"), SizeAt(filter, -1)));
}

}  // namespace

void DefinePatchOps(OpRegistry& registry) {
  const auto define = [&](absl::string_view name, DTypeSet dtypes,
                          std::initializer_list<const char*> lists) {
    OpDefBuilder definition = registry.Define(name);
    return WithPadding(definition, lists).Type("T", dtypes);
  };
  define("ExtractImagePatches", kNumberTypes | DType::kBool, {"ksizes", "strides", "rates"})
      .Input("images: T")
      .Output("patches: T")
      .Shapes([](ShapeContext& op) { PatchesShape(op, 2); })
      .Expand(ExtractPatches(2));
  define("ExtractVolumePatches", kRealTypes, {"ksizes", "strides"})
      .Input("input: T")
      .Output("patches: T")
      .Shapes([](ShapeContext& op) { PatchesShape(op, 3); })
      .Expand(ExtractPatches(3));

  const auto dilation = [&](absl::string_view name, absl::string_view output) {
    return define(name, kRealTypes, {"strides", "rates"})
        .Input("input: T [n, h, w, c]")
        .Input("filter: T [rows, columns, c]")
        .Output(output);
  };
  dilation("Dilation2D", "output: T").Shapes(DilationShape).Expand([](OpContext& op) {
    op.Return(Dilation(op).Forward());
  });
  dilation("Dilation2DBackpropInput", "in_backprop: T [n, h, w, c]")
      .Input("out_backprop: T")
      .Expand([](OpContext& op) { op.Return(Dilation(op).InputGradient(op.input(2))); });
  dilation("Dilation2DBackpropFilter", "filter_backprop: T [rows, columns, c]")
      .Input("out_backprop: T")
      .Expand([](OpContext& op) { op.Return(Dilation(op).FilterGradient(op.input(2))); });
}

}  // namespace keen::ops
