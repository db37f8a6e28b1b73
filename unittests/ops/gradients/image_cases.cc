#include "unittests/ops/gradients/finite_differences.h"

namespace keen::ops {
namespace {

// For arguments that can only be f32.
HostTensor Narrow(const HostTensor& x) { return MakeTensor({kF32, x.type.shape}, NumbersOf(x)); }
// No sample is near a pixel's centre. The second box is flipped, and partly outside.
HostTensor Boxes() { return Narrow(Exactly({2, 4}, {0.1, 0.2, 0.8, 0.7, 1.3, 0.9, 0.3, 0.15})); }
HostTensor Colors() { return Exactly({3, 3}, {0.9, 0.3, 0.55, 0.3, 0.8, 0.45, 0.45, 0.1, 0.7}); }

GradientCases Cases() {
  const NamedValues aligned = {{"align_corners", true}};
  const NamedValues centered = {{"half_pixel_centers", true}};
  const NamedValues lrn = {{"depth_radius", int64_t{1}}, {"beta", 0.75F}};
  const HostTensor image = Narrow(Floats({2, 3, 4, 2}));
  const HostTensor crops = Narrow(Floats({2, 2, 2, 2}));
  const HostTensor x = Floats({2, 2, 1, 3});
  GradientCases cases = {
      {"AdjustContrastv2", {Floats({2, 2, 3}), Narrow(Positive({}))}},
      {"CropAndResize", {image, Boxes(), Ints({1, 0}), Ints({2, 2})}},
      {"CropAndResizeGradBoxes", {crops, image, Boxes(), Ints({1, 1})}},
      {"CropAndResizeGradImage", {crops, Boxes(), Ints({1, 0}), Ints({2, 3, 4, 2})}, {{"T", kF32}}},
      {"HSVToRGB", {Colors()}},
      {"LRN", {x}, lrn},
      {"LRNGrad", {Floats({2, 2, 1, 3}), x, Floats({2, 2, 1, 3})}, lrn},
      {"RGBToHSV", {Colors()}},
      {"ResizeArea", {image, Ints({2, 3})}},
      {"ResizeBicubic", {image, Ints({2, 5})}, centered},
      {"ResizeBicubicGrad", {crops, image}},
      {"ResizeBilinear", {image, Ints({5, 2})}, aligned},
      {"ResizeBilinearGrad", {crops, image}, centered},
      {"ResizeNearestNeighbor", {Floats({1, 2, 3, 2}), Ints({4, 2})}},
      {"ResizeNearestNeighborGrad", {Floats({1, 4, 3, 2}), Ints({2, 2})}, centered},
  };
  // Only for a map from pixels to pixels is TensorFlow's gradient the derivative.
  const HostTensor turn = Narrow(Exactly({1, 8}, {0, 1, 1, -1, 0, 2, 0, 0}));
  const NamedValues nearest = {{"interpolation", std::string("NEAREST")}};
  cases.push_back(
      {"ImageProjectiveTransformV2", {image, turn, Ints({4, 3})}, nearest, kOnlyReal, 0, {{1}}});
  cases.push_back({"ImageProjectiveTransformV3",
                   {image, turn, Ints({3, 3}), Narrow(Floats({}))},
                   nearest,
                   kOnlyReal,
                   0,
                   {{1, 3}}});
  const NamedValues inference = {{"is_training", false}};
  for (const std::string version : {"", "V2", "V3"}) {
    std::vector<HostTensor> inputs = {x, Floats({3}), Floats({3}), Floats({3}), Positive({3})};
    const std::string op = "FusedBatchNorm" + version;
    cases.push_back({op, inputs, {}, kOnlyReal, 0, {.first_output = 1}});
    cases.push_back({op, inputs, inference, kOnlyReal, 0, {.inputs = {3, 4}, .first_output = 1}});
    inputs[1] = Floats({2, 2, 1, 3});
    if (version == "V3") inputs.push_back(Floats({}));
    cases.push_back({"FusedBatchNormGrad" + version, inputs, inference, kOnlyReal, 0, {{3, 4}}});
  }
  return cases;
}

const GradientTable kTable(Cases);

}  // namespace
}  // namespace keen::ops
