// Cutting boxes out of images and resizing them. The boxes are data, so they change no program.
#include "lib/ops/families.h"
#include "lib/ops/image/resampler.h"
#include "lib/ops/value_checks.h"

namespace keen::ops {
namespace {

// The rows (axis 1) or the columns (axis 2) of the crops [box, row, column, channel].
struct CropAxis {
  CropAxis(Value boxes, int axis, int64_t size, int64_t count)
      : last(static_cast<double>(size - 1)), share(boxes), position(boxes) {
    const auto edge = [&](int64_t column) {
      return Reshape(SliceAxis(boxes, 1, column, 1), {boxes.size(0), 1, 1, 1});
    };
    const Value start = edge(axis - 1);
    const Value end = edge(axis + 1);
    Dims shape(4, 1);
    shape[axis] = count;
    const Value places = Convert(boxes.builder().Iota({DType::kI32, shape}, axis), DType::kF32);
    const auto steps = static_cast<double>(count - 1);
    share = count == 1 ? FullLike(places, 0.5) : places / steps;
    if (count == 1) {
      position = 0.5 * (start + end) * last;
      return;
    }
    // libtensorflow does not round the first product, and a sharp image shows the last bit.
    const Value offset = places * ((end - start) * last / steps);
    position =
        Convert(Convert(start, DType::kF64) * last + Convert(offset, DType::kF64), DType::kF32);
  }

  Value IsInside() const { return (position >= 0) & (position <= last); }
  Value Fraction() const { return position - Floor(position); }
  // The whole position below (0) or above (1), and its weight.
  Value Neighbor(int side) const { return side == 0 ? Floor(position) : Ceil(position); }
  Value Weight(int side) const { return side == 0 ? 1 - Fraction() : Fraction(); }

  double last;  // position in the image
  Value share;  // of the way across the box
  Value position;
};

class Crops {
 public:
  Crops(Value boxes, Value box_indices, DimSpan image_shape, int64_t height, int64_t width)
      : image_shape_(image_shape.begin(), image_shape.end()),
        shape_{boxes.size(0), height, width, image_shape[3]},
        pixel_count_(ProductOfSizes(image_shape.first(3))),
        box_indices_(Reshape(box_indices, {boxes.size(0), 1, 1, 1})),
        rows_(boxes, 1, image_shape[1], height),
        columns_(boxes, 2, image_shape[2], width) {}

  Value Sample(Value image, bool is_nearest, Value outside) const {
    if (is_nearest) return Select(IsInside(), Read(image, NearestIndices()), outside);
    const auto along_row = [&](int row) {
      return Lerp(Corner(image, row, 0), Corner(image, row, 1), columns_.Fraction());
    };
    return Select(IsInside(), Lerp(along_row(0), along_row(1), rows_.Fraction()), outside);
  }

  Value ImageGradient(Value g, bool is_nearest) const {
    Value sum = g.builder().Constant({g.dtype(), {pixel_count_, shape_[3]}}, 0);
    const auto add = [&](Value indices, Value terms) {
      terms = Reshape(Select(IsInside(), terms, 0), {indices.size(0), shape_[3]});
      sum = ScatterAlongAxis(sum, indices, terms, 0, Combiner::kAdd);
    };
    if (is_nearest) {
      add(NearestIndices(), g);
    } else {
      for (int row : {0, 1}) {
        for (int column : {0, 1}) {
          add(CornerIndices(row, column), g * rows_.Weight(row) * columns_.Weight(column));
        }
      }
    }
    return Reshape(sum, image_shape_);
  }

  // That of bilinear sampling, which TensorFlow uses for both methods.
  Value BoxGradient(Value g, Value image) const {
    const auto at = [&](int row, int column) { return Corner(image, row, column); };
    const Value down = Lerp(at(1, 0) - at(0, 0), at(1, 1) - at(0, 1), columns_.Fraction());
    const Value across = Lerp(at(0, 1) - at(0, 0), at(1, 1) - at(1, 0), rows_.Fraction());
    const auto of_edge = [&](Value slope, Value rate) {
      return Sum(Select(IsInside(), g * slope * rate, 0), Dims{1, 2, 3});
    };
    return Stack(
        {of_edge(down, (1 - rows_.share) * rows_.last),
         of_edge(across, (1 - columns_.share) * columns_.last),
         of_edge(down, rows_.share * rows_.last), of_edge(across, columns_.share * columns_.last)},
        1);
  }

 private:
  Value IsInside() const { return rows_.IsInside() & columns_.IsInside(); }

  // Into all the pixels of the batch, as [samples, 1].
  Value Indices(Value row, Value column) const {
    const DType dtype = IndexTypeFor(pixel_count_);
    const Value line = Convert(box_indices_, dtype) * image_shape_[1] + Convert(row, dtype);
    const Value indices = line * image_shape_[2] + Convert(column, dtype);
    return Reshape(indices, {indices.element_count(), 1});
  }
  Value NearestIndices() const {
    return Indices(NearestPixel(rows_.position), NearestPixel(columns_.position));
  }
  Value CornerIndices(int row, int column) const {
    return Indices(rows_.Neighbor(row), columns_.Neighbor(column));
  }

  Value Read(Value image, Value indices) const {
    const Value pixels = TakeAlongAxis(Reshape(image, {pixel_count_, shape_[3]}),
                                       Broadcast(indices, {indices.size(0), shape_[3]}), 0);
    return Convert(Reshape(pixels, shape_), DType::kF32);
  }
  Value Corner(Value image, int row, int column) const {
    return Read(image, CornerIndices(row, column));
  }

  Dims image_shape_;
  Dims shape_;
  int64_t pixel_count_;
  Value box_indices_;
  CropAxis rows_;
  CropAxis columns_;
};

// Input `argument` has the boxes, and the next one their images' indices.
Crops CropsOf(OpContext& op, int argument, DimSpan image_shape, DimSpan size) {
  RequireRank("image", image_shape, 4, 4);
  Require(image_shape[1] > 0 && image_shape[2] > 0, "image has shape ", image_shape,
          "; expected a positive height and width");
  Require(size[0] > 0 && size[1] > 0, "crops have size ", size,
          "; expected a positive height and width");
  Value boxes = op.input(argument);
  Value indices = op.input(argument + 1);
  if (boxes.is_empty() && indices.is_empty()) {
    boxes = Reshape(boxes, {0, 4});
    indices = Reshape(indices, {0});
  }
  RequireRank("boxes", boxes.shape(), 2, 2);
  RequireShape("boxes", boxes.shape(), {boxes.size(0), 4});
  RequireShape("box_ind", indices.shape(), {boxes.size(0)});
  if (image_shape[0] == 0 && !boxes.is_empty()) {
    Fail(absl::StatusCode::kOutOfRange, "there is no image, so every box_ind is out of range");
  }
  return {boxes, indices, image_shape, size[0], size[1]};
}

void CheckBoxIndices(OpContext& op, int argument, int64_t batch) {
  if (op.input(argument).is_empty()) return;
  op.Check(argument, [batch](const HostTensor& indices) {
    for (int64_t i = 0; i < indices.type.element_count(); ++i) {
      const int32_t index = indices.data<int32_t>()[i];
      if (index >= 0 && index < batch) continue;
      return Error(absl::StatusCode::kOutOfRange, "box_ind[", i, "] is ", index,
                   ", which is not in [0, ", batch, ")");
    }
    return absl::OkStatus();
  });
}

// For the gradient ops, whose first input is the gradient of the crops.
Crops CropsOfGrads(OpContext& op, int argument, DimSpan image_shape) {
  const DimSpan shape = op.input(0).shape();
  RequireRank("grads", shape, 4, 4);
  Crops crops = CropsOf(op, argument, image_shape, shape.subspan(1, 2));
  RequireShape("grads", shape,
               {op.input(argument + 1).element_count(), shape[1], shape[2], image_shape[3]});
  CheckBoxIndices(op, argument + 1, image_shape[0]);
  return crops;
}

bool IsNearest(const OpContext& op) { return op.attr<std::string>("method") == "nearest"; }

void CropAndResize(OpContext& op) {
  const Value image = op.input(0);
  const Crops crops = CropsOf(op, 1, image.shape(), op.constant(3).OfShape({2}).Ints());
  CheckBoxIndices(op, 2, image.size(0));
  CheckFinite(op, 1, "a box is not finite");
  const Value outside = op.builder().Literal(DType::kF32, op.attr<float>("extrapolation_value"));
  op.Return(crops.Sample(image, IsNearest(op), outside));
}

void CropAndResizeGradient(GradientContext& op) {
  const Value g = op.gradient(0);
  const Value image = op.input(0);
  const Crops crops = CropsOf(op, 1, image.shape(), g.shape().subspan(1, 2));
  if (IsFloat(image.dtype())) op.SetGradient(0, crops.ImageGradient(g, IsNearest(op)));
  op.SetGradient(1, Reshape(crops.BoxGradient(g, image), op.input(1).shape()));
}

void GradImage(OpContext& op) {
  const Dims image_shape = op.constant(3).OfShape({4}).Ints();
  op.Return(CropsOfGrads(op, 1, image_shape).ImageGradient(op.input(0), IsNearest(op)));
}

void GradBoxes(OpContext& op) {
  op.Return(CropsOfGrads(op, 2, op.input(1).shape()).BoxGradient(op.input(0), op.input(1)));
}

}  // namespace

void DefineCropOps(OpRegistry& registry) {
  constexpr DTypeSet kPixelTypes = kRealTypes - DType::kU32 - DType::kU64 - DType::kBF16;
  registry.Define("CropAndResize")
      .Type("T", kPixelTypes)
      .Choice("method", {"bilinear", "nearest"})
      .Attr("extrapolation_value", 0.0F)
      .Input("image: T [?, ?, ?, c]")
      .Input("boxes: f32 [n, ...]")
      .Input("box_ind: i32 [n]")
      .ConstantInput("crop_size: i32 [2]")
      .Output("crops: f32 [n, crop_size[0], crop_size[1], c]")
      .Gradient(CropAndResizeGradient)
      .Expand(CropAndResize);
  registry.Define("CropAndResizeGradImage")
      .Type("T", kFloatTypes - DType::kBF16)
      .Choice("method", {"bilinear", "nearest"})
      .Input("grads: f32")
      .Input("boxes: f32")
      .Input("box_ind: i32")
      .ConstantInput("image_size: i32")
      .Output("output: T [image_size[0], image_size[1], image_size[2], image_size[3]]")
      .Expand(GradImage);
  registry.Define("CropAndResizeGradBoxes")
      .Type("T", kPixelTypes)
      .Choice("method", {"bilinear"})
      .Input("grads: f32")
      .Input("image: T")
      .Input("boxes: f32 [...s]")
      .Input("box_ind: i32")
      .Output("output: f32 [...s]")
      .Expand(GradBoxes);
}

}  // namespace keen::ops
