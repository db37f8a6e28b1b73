// Convolution, pooling and patches.
#include "unittests/ops/gradients/finite_differences.h"

namespace keen::ops {
namespace {

// Attributes for `rank` spatial axes, of which the first has `stride`.
NamedValues Sliding(int rank, int64_t stride, NamedValues more = {}) {
  Dims strides(rank + 2, 1);
  strides[1] = stride;
  more.insert(more.end(), {{"strides", strides}, {"padding", std::string("SAME")}});
  return more;
}

NamedValues Pool(int rank, const char* name = "ksize") {
  Dims window(rank + 2, 2);
  window.front() = window.back() = 1;
  return Sliding(rank, 2, {{name, window}});
}

NamedValues Dilated() { return Sliding(2, 1, {{"rates", Dims{1, 1, 2, 1}}}); }
NamedValues Mirrored() { return Sliding(2, 1, {{"mode", std::string("REFLECT")}}); }
HostTensor Borders() { return Ints({4, 2}, {0, 0, 1, 0, 1, 1, 0, 0}); }
NamedValues Same() { return {{"padding", std::string("SAME")}}; }

HostTensor Image() { return Floats({1, 3, 3, 2}); }
HostTensor Halved() { return Floats({1, 2, 3, 2}); }
HostTensor Volume() { return Floats({1, 3, 2, 2, 1}); }
HostTensor HalvedVolume() { return Floats({1, 2, 2, 2, 1}); }
HostTensor Filter() { return Floats({2, 3, 2, 2}); }
HostTensor Window() { return Ints({1, 2, 2, 1}); }

GradientCases Cases() {
  return {
      {"Conv",
       {Floats({2, 1, 3, 3, 1}), Floats({2, 2, 1, 2})},
       Sliding(2, 1, {{"batch_dims", int64_t{2}}})},
      {"FusedPadConv2D", {Floats({1, 2, 3, 1}), Borders(), Floats({2, 2, 1, 1})}, Mirrored()},
      {"FusedResizeAndPadConv2D",
       {MakeTensor({kF32, {1, 2, 2, 1}}, {1, -0.5, 0.25, 2}), Ints({3, 3}), Borders(),
        MakeTensor({kF32, {2, 1, 1, 1}}, {0.5, -1})},
       Mirrored()},
      {"AvgPool", {Image()}, Pool(2)},
      {"AvgPool3D", {Volume()}, Pool(3)},
      {"AvgPool3DGrad", {Ints({1, 3, 2, 2, 1}), HalvedVolume()}, Pool(3)},
      {"AvgPoolGrad", {Ints({1, 3, 3, 2}), Halved()}, Pool(2)},
      {"Conv2D", {Image(), Filter()}, Sliding(2, 1)},
      {"Conv2D", {Image(), Filter()}, Sliding(2, 2, {{"dilations", Dims{1, 2, 1, 1}}})},
      {"Conv2DBackpropFilter", {Image(), Ints({2, 3, 2, 2}), Halved()}, Sliding(2, 2)},
      {"Conv2DBackpropInput", {Ints({3, 3}), Filter(), Halved()}, Sliding(2, 2)},
      {"Conv3D", {Volume(), Floats({2, 2, 1, 1, 1})}, Sliding(3, 2)},
      {"Conv3DBackpropFilterV2", {Volume(), Ints({2, 2, 1, 1, 1}), Volume()}, Sliding(3, 1)},
      {"Conv3DBackpropInputV2",
       {Ints({1, 3, 2, 2, 1}), Floats({2, 2, 1, 1, 1}), Volume()},
       Sliding(3, 1)},
      {"DepthwiseConv2dNative", {Image(), Filter()}, Sliding(2, 2)},
      {"DepthwiseConv2dNativeBackpropFilter",
       {Image(), Ints({2, 2, 2, 1}), Image()},
       Sliding(2, 1)},
      {"DepthwiseConv2dNativeBackpropInput",
       {Ints({1, 3, 3, 2}), Floats({2, 2, 2, 1}), Image()},
       Sliding(2, 1)},
      {"Dilation2D", {Image(), Floats({2, 2, 2})}, Dilated()},
      {"Dilation2DBackpropFilter", {Image(), Floats({2, 2, 2}), Image()}, Dilated()},
      {"Dilation2DBackpropInput", {Image(), Floats({2, 2, 2}), Image()}, Dilated()},
      {"ExtractImagePatches",
       {Image()},
       Sliding(2, 2, {{"ksizes", Dims{1, 2, 2, 1}}, {"rates", Dims{1, 2, 1, 1}}})},
      {"ExtractVolumePatches", {Volume()}, Pool(3, "ksizes")},
      {"MaxPool", {Image()}, Pool(2)},
      {"MaxPool3D", {Volume()}, Pool(3)},
      {"MaxPool3DGrad", {Volume(), HalvedVolume(), HalvedVolume()}, Pool(3)},
      {"MaxPool3DGradGrad", {Volume(), HalvedVolume(), Volume()}, Pool(3)},
      {"MaxPoolGrad", {Image(), Halved(), Halved()}, Pool(2)},
      {"MaxPoolGradGrad", {Image(), Halved(), Image()}, Pool(2)},
      {"MaxPoolGradGradV2", {Image(), Halved(), Image(), Window(), Ints({1, 2, 1, 1})}, Same()},
      {"MaxPoolGradV2", {Image(), Halved(), Halved(), Window(), Ints({1, 2, 1, 1})}, Same()},
      {"MaxPoolGradWithArgmax",
       {Image(), Halved(), Ints({1, 2, 3, 2}, {0, 1, 2, 3, 4, 5, 12, 13, 14, 15, 14, 17})},
       Pool(2)},
      {"MaxPoolV2", {Image(), Window(), Window()}, Same()},
      {"MaxPoolWithArgmax", {Image()}, Pool(2)},
  };
}

const GradientTable kTable(Cases);

}  // namespace
}  // namespace keen::ops
