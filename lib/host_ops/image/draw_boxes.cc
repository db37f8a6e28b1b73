// Drawing the outlines of boxes on images.
#include <algorithm>
#include <array>
#include <cmath>

#include "lib/host_ops/checked_call.h"
#include "lib/host_ops/families.h"

namespace keen {
namespace {

using namespace host_ops;

// As RGBA.
constexpr std::array<std::array<float, 4>, 10> kDefaultColors = {{{1, 1, 0, 1},
                                                                  {0, 0, 1, 1},
                                                                  {1, 0, 0, 1},
                                                                  {0, 1, 0, 1},
                                                                  {0.5, 0, 0.5, 1},
                                                                  {0.5, 0.5, 0, 1},
                                                                  {0.5, 0, 0, 1},
                                                                  {0, 0, 0.5, 1},
                                                                  {0, 1, 1, 1},
                                                                  {1, 0, 1, 1}}};

// [colours, channels], in the dtype of the images. On grey images, the default is white.
HostTensor Palette(const HostCall& call, DType dtype, int64_t channels) {
  std::vector<float> values;
  if (call.inputs.size() > 2) {
    const HostTensor colors = Input(call, 2, 2, 2);
    const DimSpan shape = colors.type.shape;
    Require(shape[1] >= channels, "colors has shape ", shape, "; expected at least ", channels,
            " channels");
    for (int64_t i = 0; i < shape[0]; ++i)
      std::copy_n(colors.data<float>() + i * shape[1], channels, std::back_inserter(values));
  }
  if (values.empty() && channels == 1) values = {1};
  if (values.empty()) {
    for (const auto& color : kDefaultColors)
      std::copy_n(color.begin(), channels, std::back_inserter(values));
  }
  return Unwrap(
      HostTensor::FromValues<float>({dtype, {std::ssize(values) / channels, channels}}, values));
}

// The pixels of a box's two edges on one axis. Each may be one step outside the image.
struct Extent {
  Extent(float from, float to, int64_t size) : size(size) {
    const float low = std::trunc(from * (size - 1));
    const float high = std::trunc(to * (size - 1));
    is_drawn = low <= high;
    if (!is_drawn) return;
    edges = {static_cast<int64_t>(std::clamp<double>(low, -1, size)),
             static_cast<int64_t>(std::clamp<double>(high, -1, size))};
  }

  bool Contains(int64_t pixel) const { return pixel >= 0 && pixel < size; }

  int64_t size;
  bool is_drawn;  // not if it is inverted
  std::array<int64_t, 2> edges{};
};

void Outline(const Extent& rows, const Extent& columns, absl::string_view color, char* image) {
  if (!rows.is_drawn || !columns.is_drawn) return;
  const auto paint = [&](int64_t y, int64_t x) {
    if (rows.Contains(y) && columns.Contains(x))
      std::ranges::copy(color, image + (y * columns.size + x) * color.size());
  };
  for (const int side : {0, 1}) {
    for (int64_t x = columns.edges[0]; x <= columns.edges[1]; ++x) paint(rows.edges[side], x);
    for (int64_t y = rows.edges[0]; y <= rows.edges[1]; ++y) paint(y, columns.edges[side]);
  }
}

void DrawBoundingBoxes(HostCall& call) {
  const HostTensor images = Unwrap(Input(call, 0, 4, 4).Clone());
  const HostTensor boxes = Input(call, 1, 3, 3);
  const DimSpan shape = images.type.shape;
  const int64_t count = boxes.type.shape[1];
  ops::RequireShape("boxes", boxes.type.shape, {shape[0], count, 4});
  Require(shape[3] == 1 || shape[3] == 3 || shape[3] == 4, "images has shape ", shape,
          "; expected 1, 3 or 4 channels");
  const HostTensor palette = Palette(call, images.type.dtype, shape[3]);
  const size_t pixel_size = shape[3] * ByteWidth(images.type.dtype);
  for (int64_t i = 0; i < shape[0] * count && images.type.element_count() > 0; ++i) {
    const float* box = boxes.data<float>() + 4 * i;
    Outline(Extent(box[0], box[2], shape[1]), Extent(box[1], box[3], shape[2]),
            {palette.data() + i % count % palette.type.shape[0] * pixel_size, pixel_size},
            images.data() + i / count * shape[1] * shape[2] * pixel_size);
  }
  call.Return(images);
}

}  // namespace

void DefineBoxDrawingOps(OpRegistry& registry) {
  const auto define = [&](absl::string_view name) {
    return registry.Define(name)
        .Type("T", {DType::kF16, DType::kF32}, DType::kF32)
        .Input("images: T [batch, height, width, channels]")
        .Input("boxes: f32 [batch, ?, 4]")
        .Output("output: T [batch, height, width, channels]")
        .NoGradient();
  };
  define("DrawBoundingBoxes").RunOnHost(Checked(DrawBoundingBoxes));
  define("DrawBoundingBoxesV2").Input("colors: f32 [?, ?]").RunOnHost(Checked(DrawBoundingBoxes));
}

}  // namespace keen
