// Resizing images, one axis after the other. Positions are computed in f32, step by step as
// TensorFlow does, since a rounding decides which pixel is read.
#include "lib/ops/image/resize.h"

#include <bit>
#include <cmath>

#include "lib/ops/families.h"
#include "lib/ops/image/resampler.h"

namespace keen::ops {
namespace {

enum class Method : uint8_t { kNearest, kBilinear, kBicubic, kArea };

struct Tap {
  Value position;
  Value weight;
};

// Bicubic weights are those of the nearest of this many places between two pixels.
constexpr double kCubicSteps = 1024;

// Keys' kernel, at distances up to 1 and from 1 to 2.
Value NearCubic(Value x, double a) { return ((a + 2) * x - (a + 3)) * x * x + 1; }
Value FarCubic(Value x, double a) { return ((x - 1) * (x - 2) * (x - 2)) * a; }

class Resizer {
 public:
  Resizer(OpContext& op, Method method) : Resizer(op, method, op.attr<bool>("align_corners")) {}
  Resizer(OpContext& op, Method method, bool aligns_corners)
      : builder_(op.builder()),
        method_(method),
        aligns_corners_(aligns_corners),
        has_half_pixels_(op.has_attr("half_pixel_centers") && op.attr<bool>("half_pixel_centers")) {
    Require(!aligns_corners_ || !has_half_pixels_,
            "align_corners and half_pixel_centers are both true; expected at most one");
  }

  // Whole rows are cheaper to read than columns, so the columns are done on the lower image.
  Value Resize(Value image, int64_t height, int64_t width) const {
    if (height < image.size(1)) return ResizeAxis(ResizeAxis(image, 1, height), 2, width);
    return ResizeAxis(ResizeAxis(image, 2, width), 1, height);
  }

  // The gradient of an image of this height and width.
  Value Backward(Value g, int64_t height, int64_t width) const {
    if (height > g.size(1)) return BackwardAxis(BackwardAxis(g, 2, width), 1, height);
    return BackwardAxis(BackwardAxis(g, 1, height), 2, width);
  }

 private:
  float Scale(const Resampler& axis) const {
    const int64_t corner = aligns_corners_ && axis.count() > 1 ? 1 : 0;
    return static_cast<float>(axis.size() - corner) / static_cast<float>(axis.count() - corner);
  }

  Value Positions(const Resampler& axis) const {
    if (!has_half_pixels_) return axis.places() * Scale(axis);
    const Value centers = (axis.places() + 0.5) * Scale(axis);
    return method_ == Method::kNearest ? centers : centers - 0.5;
  }

  Value NearestPositions(const Resampler& axis) const {
    return aligns_corners_ ? NearestPixel(Positions(axis)) : Floor(Positions(axis));
  }

  std::vector<Tap> Taps(const Resampler& axis) const {
    const Value position = Positions(axis);
    const Value below = Floor(position);
    const Value fraction = position - below;
    if (method_ == Method::kBilinear) return {{below, 1 - fraction}, {Ceil(position), fraction}};

    const double a = has_half_pixels_ ? -0.5 : -0.75;
    const Value x = Round(fraction * kCubicSteps) / kCubicSteps;
    std::vector<Tap> taps = {{below - 1, FarCubic(1 + x, a)},
                             {below, NearCubic(x, a)},
                             {below + 1, NearCubic(1 - x, a)},
                             {below + 2, FarCubic(2 - x, a)}};
    if (!has_half_pixels_) return taps;
    // Taps outside the image give their weight to the others.
    for (Tap& tap : taps) {
      tap.weight = Select((tap.position >= 0) & (tap.position < axis.size()), tap.weight, 0);
    }
    const Value total = taps[0].weight + taps[1].weight + taps[2].weight + taps[3].weight;
    for (Tap& tap : taps) tap.weight = tap.weight / total;
    return taps;
  }

  // The mean of the pixels under each new one, weighted by how much of them it covers.
  Value AreaSamples(const Resampler& axis, Value image) const {
    const float scale = Scale(axis);
    const Value start = axis.places() * scale;
    const Value end = (axis.places() + 1) * scale;
    const auto taps = static_cast<int64_t>(std::ceil(scale)) + 1;
    const Value positions =
        Floor(start) + Convert(builder_.Iota({DType::kI64, {taps, 1, 1}}, 0), DType::kF32);
    const Value cover = Minimum(positions + 1, end) - Maximum(positions, start);
    const Value pixels = Convert(axis.Take(image, positions), DType::kF32);
    return Sum(Select(cover > 0, pixels * cover, 0), 1) / scale;
  }

  Value Samples(const Resampler& axis, Value image) const {
    if (method_ == Method::kNearest) return axis.Take(image, NearestPositions(axis));
    if (method_ == Method::kArea) return AreaSamples(axis, image);
    const std::vector<Tap> taps = Taps(axis);
    const auto read = [&](int i) {
      return Convert(axis.Take(image, taps[i].position), DType::kF32);
    };
    if (method_ == Method::kBilinear) return Lerp(read(0), read(1), taps[1].weight);
    Value sum = read(0) * taps[0].weight;
    for (int i = 1; i < taps.size(); ++i) sum = sum + read(i) * taps[i].weight;
    return sum;
  }

  // How often each pixel is repeated, if that is all there is to do, or else 0. Only for a power of
  // two are the positions exact.
  int64_t Repeats(int64_t size, int64_t count) const {
    if (size == count) return 1;
    const bool is_even = method_ == Method::kNearest && !aligns_corners_ && count % size == 0 &&
                         std::has_single_bit(static_cast<uint64_t>(count / size));
    return is_even ? count / size : 0;
  }

  Value ResizeAxis(Value image, int index, int64_t count) const {
    const Resampler axis(builder_, image.shape(), index, image.size(index), count);
    const int64_t repeats = Repeats(axis.size(), count);
    if (repeats == 0) return axis.ToImage(Samples(axis, image));
    Dims shape = image.type().shape;
    shape.insert(shape.begin() + index + 1, repeats);
    return axis.ToImage(Broadcast(ExpandDims(image, index + 1), shape));
  }

  Value BackwardAxis(Value g, int index, int64_t size) const {
    const Resampler axis(builder_, g.shape(), index, size, g.size(index));
    Dims shape = axis.source_shape();
    if (const int64_t repeats = Repeats(size, axis.count()); repeats != 0) {
      shape.insert(shape.begin() + index + 1, repeats);
      return Sum(Reshape(g, shape), index + 1);
    }
    Value sum = builder_.Constant({g.dtype(), shape}, 0);
    g = axis.ToSamples(g);
    if (method_ == Method::kNearest) return axis.Put(sum, NearestPositions(axis), g);
    for (const Tap& tap : Taps(axis)) sum = axis.Put(sum, tap.position, g * tap.weight);
    return sum;
  }

  Builder& builder_;
  Method method_;
  bool aligns_corners_;
  bool has_half_pixels_;
};

void RequireImages(const OpContext& op, int argument) {
  const DimSpan shape = op.input(argument).shape();
  RequireRank(op.input_name(argument), shape, 4, 4);
  Require(shape[1] > 0 && shape[2] > 0, op.input_name(argument), " has shape ", shape,
          "; expected a positive height and width");
}

Dims NewSize(const OpContext& op) {
  const Dims size = op.constant(1).OfShape({2}).Ints();
  Require(size[0] > 0 && size[1] > 0, "size is ", size, "; expected a positive height and width");
  return size;
}

Value Resized(const OpContext& op, const Resizer& resizer) {
  RequireImages(op, 0);
  const Value images = op.input(0);
  Require(images.size(3) > 0, "images has shape ", images.shape(), "; expected a channel");
  const Dims size = NewSize(op);
  return resizer.Resize(images, size[0], size[1]);
}

Expander Forward(Method method) {
  return [method](OpContext& op) { op.Return(Resized(op, Resizer(op, method))); };
}

GradientRule Transposed(Method method) {
  return [method](GradientContext& op) {
    const Value images = op.input(0);
    op.SetGradient(0, Resizer(op, method).Backward(op.gradient(0), images.size(1), images.size(2)));
  };
}

Expander InterpolationGrad(Method method) {
  return [method](OpContext& op) {
    const Resizer resizer(op, method);
    RequireImages(op, 0);
    RequireImages(op, 1);
    op.Return(resizer.Backward(op.input(0), op.input(1).size(1), op.input(1).size(2)));
  };
}

void NearestGrad(OpContext& op) {
  const Resizer resizer(op, Method::kNearest);
  RequireRank("grads", op.input(0).shape(), 4, 4);
  const Dims size = NewSize(op);
  op.Return(resizer.Backward(Widen(op.input(0)), size[0], size[1]));
}

}  // namespace

Value ResizedBilinearly(OpContext& op, bool aligns_corners) {
  return Resized(op, Resizer(op, Method::kBilinear, aligns_corners));
}

void DefineResizeOps(OpRegistry& registry) {
  constexpr DTypeSet kPixelTypes = kRealTypes - DType::kU32 - DType::kU64;
  const auto define = [&](absl::string_view name, DTypeSet dtypes) {
    return registry.Define(name).Type("T", dtypes).Attr("align_corners", false);
  };
  const auto resize = [&](absl::string_view name, absl::string_view output) {
    return define(name, kPixelTypes)
        .Input("images: T [n, ?, ?, c]")
        .ConstantInput("size: i32 [2]")
        .Output(absl::StrCat(output, " [n, size[0], size[1], c]"));
  };
  const auto sample = [&](absl::string_view name, Method method, absl::string_view output) {
    resize(name, output)
        .Attr("half_pixel_centers", false)
        .Gradient(Transposed(method))
        .Expand(Forward(method));
  };
  sample("ResizeNearestNeighbor", Method::kNearest, "resized_images: T");
  sample("ResizeBilinear", Method::kBilinear, "resized_images: f32");
  sample("ResizeBicubic", Method::kBicubic, "resized_images: f32");
  resize("ResizeArea", "resized_images: f32").Expand(Forward(Method::kArea));

  const auto grad = [&](absl::string_view name, DTypeSet dtypes) {
    return define(name, dtypes).Attr("half_pixel_centers", false);
  };
  grad("ResizeNearestNeighborGrad", kFloatTypes | DType::kU8 | DType::kI8 | DType::kI32)
      .Input("grads: T [n, ?, ?, c]")
      .ConstantInput("size: i32 [2]")
      .Output("output: T [n, size[0], size[1], c]")
      .Expand(NearestGrad);
  grad("ResizeBilinearGrad", kFloatTypes)
      .Input("grads: f32")
      .Input("original_image: T [n, h, w, c]")
      .Output("output: T [n, h, w, c]")
      .Expand(InterpolationGrad(Method::kBilinear));
  grad("ResizeBicubicGrad", kFloatTypes - kHalfTypes)
      .Input("grads: f32")
      .Input("original_image: T [n, h, w, c]")
      .Output("output: T [n, h, w, c]")
      .Expand(InterpolationGrad(Method::kBicubic));
}

}  // namespace keen::ops
