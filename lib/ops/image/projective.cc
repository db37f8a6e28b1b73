// Warping images by projective transforms. The transforms are data, so they change no program.
#include <array>

#include "lib/ops/families.h"
#include "lib/ops/image/resampler.h"

namespace keen::ops {
namespace {

// The first eight entries of a 3 x 3 matrix whose last is 1, each [batch or 1, 1, 1, 1]. It maps a
// pixel (x, y, 1) of the result to a place in the image.
using Transform = std::vector<Value>;

Transform EntriesOf(Value transforms) {
  Transform entries;
  for (int i = 0; i < 8; ++i)
    entries.push_back(Reshape(SliceAxis(transforms, 1, i, 1), {transforms.size(0), 1, 1, 1}));
  return entries;
}

// The adjugate, scaled so that its last entry is 1.
Transform Inverse(Transform m) {
  m.push_back(FullLike(m[0], 1));
  const auto at = [&](int row, int column) { return m[row % 3 * 3 + column % 3]; };
  const auto cofactor = [&](int row, int column) {
    return at(row + 1, column + 1) * at(row + 2, column + 2) -
           at(row + 1, column + 2) * at(row + 2, column + 1);
  };
  Transform inverse;
  for (int i = 0; i < 8; ++i) inverse.push_back(cofactor(i % 3, i / 3) / cofactor(2, 2));
  return inverse;
}

// Brings a position into an axis of `size` pixels, by TensorFlow's arithmetic.
Value Folded(Value position, double size, absl::string_view mode) {
  if (mode == "CONSTANT") return position;
  const Value is_before = position < 0;
  const Value distance = Abs(position);
  if (mode == "REFLECT" && size > 1) {
    const Value rest = distance - 2 * size * Floor(distance / (2 * size));
    position = Select(is_before, Select(rest > size, 2 * size - rest, rest - 1),
                      Select(rest >= size, 2 * size - rest - 1, rest));
  } else if (mode == "WRAP" && size > 1) {
    const Value turns = Floor(distance / (size - 1));
    position = Select(is_before, position + size * (turns + 1),
                      Select(position > size - 1, position - size * turns, position));
  }
  return Minimum(Maximum(position, 0), size - 1);
}

class Warp {
 public:
  Warp(const OpContext& op, Value images, DimSpan size, Value fill)
      : images_(images),
        fill_(fill),
        shape_{images.size(0), size[0], size[1], images.size(3)},
        interpolation_(op.attr<std::string>("interpolation")),
        mode_(op.attr<std::string>("fill_mode")) {
    Require(interpolation_ == "NEAREST" || interpolation_ == "BILINEAR", "interpolation is \"",
            interpolation_, "\"; expected NEAREST or BILINEAR");
    Require(mode_ == "CONSTANT" || mode_ == "NEAREST" || mode_ == "REFLECT" || mode_ == "WRAP",
            "fill_mode is \"", mode_, "\"; expected CONSTANT, NEAREST, REFLECT or WRAP");
  }

  Value Sample(const Transform& m) const {
    if (images_.is_empty()) return Broadcast(fill_, shape_);
    const Value row = Convert(Places(1, DType::kI32), DType::kF32);
    const Value column = Convert(Places(2, DType::kI32), DType::kF32);
    const Value depth = m[6] * column + m[7] * row + 1;
    const Value x = Folded((m[0] * column + m[1] * row + m[2]) / depth, images_.size(2), mode_);
    const Value y = Folded((m[3] * column + m[4] * row + m[5]) / depth, images_.size(1), mode_);
    return Select(depth == 0, fill_, interpolation_ == "NEAREST" ? Nearest(y, x) : Bilinear(y, x));
  }

 private:
  Value Places(int axis, DType dtype) const {
    Dims shape(4, 1);
    shape[axis] = shape_[axis];
    return images_.builder().Iota({dtype, shape}, axis);
  }

  Value Nearest(Value y, Value x) const {
    const auto rounded = [](Value position) {
      return Sign(position) * NearestPixel(Abs(position));
    };
    return Read(rounded(y), rounded(x));
  }

  Value Bilinear(Value y, Value x) const {
    const Value top = Floor(y);
    const Value left = Floor(x);
    const auto along = [&](Value row) {
      return (left + 1 - x) * Convert(Read(row, left), DType::kF32) +
             (x - left) * Convert(Read(row, left + 1), DType::kF32);
    };
    return Convert((top + 1 - y) * along(top) + (y - top) * along(top + 1), images_.dtype());
  }

  // At whole positions, which may be outside.
  Value Read(Value y, Value x) const {
    const int64_t height = images_.size(1);
    const int64_t width = images_.size(2);
    const int64_t pixel_count = shape_[0] * height * width;
    const DType dtype = IndexTypeFor(pixel_count);
    const Value is_inside = (y >= 0) & (y < height) & (x >= 0) & (x < width);
    const auto index = [&](Value position) {
      return Convert(Select(is_inside, position, 0), dtype);
    };
    const Value indices = (Places(0, dtype) * height + index(y)) * width + index(x);
    const int64_t count = indices.element_count();
    const Value pixels =
        TakeAlongAxis(Reshape(images_, {pixel_count, shape_[3]}),
                      Broadcast(Reshape(indices, {count, 1}), {count, shape_[3]}), 0);
    return Select(is_inside, Reshape(pixels, shape_), fill_);
  }

  Value images_;
  Value fill_;
  Dims shape_;
  absl::string_view interpolation_;
  absl::string_view mode_;
};

void ProjectiveTransform(OpContext& op) {
  const Value images = op.input(0);
  const Value transforms = op.input(1);
  RequireRank("images", images.shape(), 4, 4);
  RequireRank("transforms", transforms.shape(), 2, 2);
  if (transforms.shape() != Dims{1, 8})
    RequireShape("transforms", transforms.shape(), {images.size(0), 8});
  const Dims size = op.constant(2).OfShape({2}).Ints();
  Require(size[0] > 0 && size[1] > 0, "output_shape is ", size,
          "; expected a positive height and width");
  const Value fill = op.argument_count() > 3 ? op.input(3) : ZeroOf(images);
  RequireShape("fill_value", fill.shape(), {});
  op.Return(Warp(op, images, size, Convert(fill, images.dtype())).Sample(EntriesOf(transforms)));
}

// As in TensorFlow, the gradient is warped back. That is exact only for a map from pixels to
// pixels.
void ProjectiveTransformGradient(GradientContext& op) {
  const Value g = op.gradient(0);
  const Warp back(op, g, op.input(0).shape().subspan(1, 2), ZeroOf(g));
  op.SetGradient(0, back.Sample(Inverse(EntriesOf(op.input(1)))));
}

}  // namespace

void DefineProjectiveOps(OpRegistry& registry) {
  const auto define = [&](absl::string_view name) {
    return registry.Define(name)
        .Type("dtype", kFloatTypes | kIndexTypes | DType::kU8)
        .Attr({.name = "interpolation", .kind = AttrKind::kString})
        .Attr("fill_mode", std::string("CONSTANT"))
        .Input("images: dtype [batch, ?, ?, channels]")
        .Input("transforms: f32 [?, 8]")
        .ConstantInput("output_shape: i32 [2]")
        .Output("transformed_images: dtype [batch, output_shape[0], output_shape[1], channels]")
        .Gradient(ProjectiveTransformGradient);
  };
  define("ImageProjectiveTransformV2").Expand(ProjectiveTransform);
  define("ImageProjectiveTransformV3").Input("fill_value: f32 []").Expand(ProjectiveTransform);
}

}  // namespace keen::ops
