// Convolutions of random geometry against their definition. The numbers are small integers, so
// every order of summing gives the same.
#include "lib/ops/nn/convolution.h"

#include "gmock/gmock.h"
#include "lib/ops/nn/image_geometry.h"
#include "unittests/compiler/both_tiers.h"

namespace keen::ops {
namespace {

using Numbers = std::vector<float>;

// The result, the image's gradient and the filter's, from the image, the filter and a gradient.
std::vector<Numbers> ByDefinition(const Convolution& c, const std::vector<HostTensor>& in) {
  const auto &y = c.axes[0], &x = c.axes[1];
  std::vector<Numbers> out;
  for (int i : {2, 0, 1}) out.emplace_back(in[i].type.element_count());
  const int64_t all_outputs = c.groups * c.outputs;
  for (int64_t window = 0; window < c.batch * y.count * x.count; ++window) {
    for (int64_t tap = 0; tap < y.taps * x.taps; ++tap) {
      const int64_t row =
          window / x.count % y.count * y.stride + tap / x.taps * y.dilation - y.before;
      const int64_t column = window % x.count * x.stride + tap % x.taps * x.dilation - x.before;
      if (row < 0 || row >= y.input || column < 0 || column >= x.input) continue;
      const int64_t pixel = (window / x.count / y.count * y.input + row) * x.input + column;
      for (int64_t weight = 0; weight < c.inputs * all_outputs; ++weight) {
        const int64_t i =
            (pixel * c.groups + weight % all_outputs / c.outputs) * c.inputs + weight / all_outputs;
        const int64_t f = tap * c.inputs * all_outputs + weight;
        const int64_t o = window * all_outputs + weight % all_outputs;
        out[0][o] += in[0].data<float>()[i] * in[1].data<float>()[f];
        out[1][i] += in[2].data<float>()[o] * in[1].data<float>()[f];
        out[2][f] += in[2].data<float>()[o] * in[0].data<float>()[i];
      }
    }
  }
  return out;
}

void Check(const Convolution& c, std::mt19937& random) {
  const std::vector<Dims> shapes = {
      Join({{c.batch}, Each(c.axes, &WindowAxis::input), {c.groups * c.inputs}}),
      Join({Each(c.axes, &WindowAxis::taps), {c.inputs, c.groups * c.outputs}}),
      WindowedShape(c.batch, c.axes, c.groups * c.outputs)};
  Builder builder;
  std::vector<Value> in;
  std::vector<HostTensor> tensors;
  for (const Dims& shape : shapes) {
    in.push_back(builder.Operand(std::ssize(in), {DType::kF32, shape}));
    tensors.push_back(SmallIntegers(in.back().type(), random));
  }
  const Expansion expansion = builder.Finish(
      {c.Forward(in[0], in[1]), c.InputGradient(in[1], in[2]), c.FilterGradient(in[0], in[2])});
  std::vector<HostTensor> inputs;
  inputs.reserve(expansion.inputs.size());
  for (const Source& source : expansion.inputs) inputs.push_back(tensors[source.index]);
  const std::vector<HostTensor> results = RunCompiled(expansion.program, inputs);
  const std::vector<Numbers> expected = ByDefinition(c, tensors);
  ASSERT_EQ(results.size(), expected.size());
  for (size_t i = 0; i < results.size(); ++i) {
    const float* got = results[i].data<float>();
    EXPECT_TRUE(Numbers(got, got + results[i].type.element_count()) == expected[i])
        << "result " << i;
  }
}

using ConvolutionTest = EveryBackEndTest;
KEEN_INSTANTIATE_FOR_EVERY_BACK_END(ConvolutionTest);

TEST_P(ConvolutionTest, RandomGeometry) {
  for (int seed = 0; seed < 25; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed + 100 * static_cast<int>(GetParam()));
    const auto pick = [&](std::initializer_list<int64_t> choices) {
      return choices.begin()[random() % choices.size()];
    };
    Convolution c{
        {}, pick({1, 2, 3}), pick({1, 1, 1, 2, 9}), pick({1, 1, 3, 8, 17}), pick({1, 2, 8, 35})};
    for (int i = 0; i < 2; ++i) {
      c.axes.push_back({.input = pick({1, 4, 7, 12}),
                        .count = pick({1, 3, 5, 11}),
                        .taps = pick({1, 2, 3, 3, 5}),
                        .stride = pick({1, 1, 1, 2, 3}),
                        .dilation = pick({1, 1, 2}),
                        .before = pick({0, 0, 1, 2, 6})});
    }
    Check(c, random);
  }
}

TEST_P(ConvolutionTest, DeepFilterGradient) {
  std::mt19937 random(static_cast<int>(GetParam()));
  const WindowAxis axis{.input = 24, .count = 24, .taps = 3, .before = 1};
  Check({{axis, axis}, 4, 1, 2, 5}, random);
}

TEST_P(ConvolutionTest, SeveralBlocksOfRuns) {
  std::mt19937 random(static_cast<int>(GetParam()));
  const WindowAxis axis{.input = 13, .count = 13, .taps = 5, .before = 2};
  Check({{axis, axis}, 3, 1, 67, 19}, random);
}

}  // namespace
}  // namespace keen::ops
