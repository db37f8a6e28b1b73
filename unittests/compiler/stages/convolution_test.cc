// Winograd's convolutions, and chains of convolutions and pools.
#include "lib/ops/nn/convolution.h"

#include <cmath>

#include "lib/ops/builder/elementwise.h"
#include "lib/ops/builder/layout.h"
#include "lib/ops/builder/reduction.h"
#include "lib/support/system_limits.h"
#include "unittests/compiler/stages/close_results.h"

namespace keen::ops {
namespace {

class ConvolutionStagesTest : public StagesTest {
 protected:
  static WindowAxis Along(int64_t size, int64_t taps, int64_t stride = 1, bool pads = true) {
    return {size, pads ? CeilDiv(size, stride) : (size - taps) / stride + 1,
            taps, stride,
            1,    pads ? taps / 2 : 0};
  }

  Value Convolve(Value image, int64_t taps, int64_t outputs, int64_t groups = 1,
                 int64_t stride = 1) {
    const Convolution c{{Along(image.size(1), taps, stride), Along(image.size(2), taps, stride)},
                        image.size(0),
                        groups,
                        image.size(3) / groups,
                        outputs / groups};
    return Maximum(c.Forward(image, Normal({taps, taps, c.inputs, outputs})) + Normal({outputs}),
                   0);
  }

  // Large enough for Winograd.
  Convolution Draw3x3() {
    const bool pads = Pick({0, 1, 1}) != 0;
    return {{Along(Pick({22, 29, 40}), 3, 1, pads), Along(Pick({23, 32, 45}), 3, 1, pads)},
            Pick({1, 2, 3}),
            1,
            Pick({33, 48, 67}),
            Pick({32, 41, 80})};
  }
  Value ImageOf(const Convolution& c) {
    return Normal({c.batch, c.axes[0].input, c.axes[1].input, c.inputs});
  }
  Value FilterOf(const Convolution& c) { return Normal({3, 3, c.inputs, c.outputs}); }
  // An odd side with which an image of this many channels is larger than L2.
  static int64_t SideBeyondCache(int64_t channels) {
    return static_cast<int64_t>(std::sqrt(SecondLevelCacheBytes() / 3 / channels)) | 1;
  }
};
KEEN_INSTANTIATE_FOR_EVERY_CPU(ConvolutionStagesTest);

TEST_P(ConvolutionStagesTest, WinogradSpoilsOnlyTheWindowsOfAnInfinityOrNan) {
  for (int round = 0; round < 3; ++round) {
    SCOPED_TRACE(round);
    const Convolution c = Draw3x3();
    const Value image = ImageOf(c);
    Sprinkle(image, {INFINITY, -INFINITY, NAN});
    const Value result = c.Forward(image, FilterOf(c)) + Normal({c.outputs});
    EXPECT_EQ(ExpectClose({result}).derived_operands.size(), 1);
  }
}

// The logarithm shows the small results, which are positive.
TEST_P(ConvolutionStagesTest, WinogradKeepsTheNeighboursOfAHugePixel) {
  const Convolution c = Draw3x3();
  const Value image = ImageOf(c);
  const Value filter = FilterOf(c);
  Sprinkle(image, {1e12, 1e30});
  for (const Value operand : {image, filter}) {
    for (float& element : ElementsOf(operand)) element = std::abs(element) + 0.5F;
  }
  EXPECT_EQ(ExpectClose({Log(c.Forward(image, filter))}).derived_operands.size(), 1);
}

TEST_P(ConvolutionStagesTest, Backprops) {
  const Convolution c = Draw3x3();
  const Value gradient = Normal({c.batch, c.axes[0].count, c.axes[1].count, c.outputs});
  Sprinkle(gradient, {INFINITY});
  ExpectClose({c.InputGradient(FilterOf(c), gradient), c.FilterGradient(ImageOf(c), gradient)});
}

TEST_P(ConvolutionStagesTest, ExpandDepthwiseProject) {
  for (const int64_t stride : {1, 2}) {
    const int64_t wide = Pick({40, 51, 96});
    const Value image = Normal({Pick({1, 2}), SideBeyondCache(wide) + 4, SideBeyondCache(wide), 7});
    Sprinkle(image, {INFINITY, NAN});
    const Value middle = Convolve(Convolve(image, 1, wide), Pick({3, 5}), wide, wide, stride);
    const Value result = Convolve(middle, 1, 7);
    EXPECT_EQ(ExpectClose({stride == 1 ? result + image : result}).pipelines.size(), 1);
  }
}

TEST_P(ConvolutionStagesTest, ConvolutionAndPool) {
  const int64_t side = SideBeyondCache(35);
  const Value features = Convolve(Normal({2, side, side, 3}), 3, 35);
  const WindowAxes axes(2, Along(side, Pick({2, 3}), 2));
  const Value pooled = Max(Windows(features, axes, -INFINITY), TapAxes(axes));
  EXPECT_EQ(ExpectClose({pooled}).pipelines.size(), 1);
}

TEST_P(ConvolutionStagesTest, WindowsOfEveryWidth) {
  for (const int64_t width : {4, 7, 9, 16, 17, 30}) {
    const int64_t channels = Pick({5, 16, 37});
    const Value image = Normal({2, 6, width, channels});
    Sprinkle(image, {INFINITY, NAN});
    ExpectClose({Convolve(image, Pick({3, 5, 7}), channels, channels, Pick({1, 1, 2}))});
  }
}

// Such an epilogue takes as many vectors at once as divide the channels.
TEST_P(ConvolutionStagesTest, TranscendentalEpilogues) {
  for (const int64_t channels : {4, 16, 24, 37, 48, 96}) {
    SCOPED_TRACE(channels);
    const Value image = Normal({2, 37, Pick({17, 19, 28}), 3});
    Sprinkle(image, {NAN});
    const Value wide = Sigmoid(Convolve(image, 1, channels));
    const Value features = Convolve(wide, Pick({3, 5}), channels, channels);
    ExpectClose({features * Sigmoid(features), Tanh(Normal({9, channels * 23}) + Normal({9, 1}))});
  }
}

TEST_P(ConvolutionStagesTest, ThinGroupsKeepTheirInfinitiesApart) {
  for (const int64_t groups : {8, 19, 32}) {
    const Value image = Normal({2, 7, Pick({3, 11}), groups * Pick({2, 4, 5})});
    Sprinkle(image, {INFINITY, NAN});
    ExpectClose({Convolve(image, 3, groups * Pick({1, 3, 4}), groups, Pick({1, 2}))});
  }
}

}  // namespace
}  // namespace keen::ops
