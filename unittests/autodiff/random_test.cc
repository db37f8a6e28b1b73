// keen/random.h and the wrapper's distributions.
#include <algorithm>
#include <cmath>

#include "unittests/autodiff/testing.h"

namespace keen {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

class Random : public ContextTest {};
KEEN_TEST_UNDER_BOTH_EXECUTORS(Random);

// From ops with and without seeds, called directly and in a function.
std::vector<float> Draws() {
  const Function noise("Noise", {}, [](const Tensors&) {
    return Tensors{Concat({RandomUniform({2}), RandomNormal({2}, 5)}, 0)};
  });
  return Concat({RandomUniform({3}), RandomUniform({3}, 7), TruncatedNormal({3}), noise({})[0],
                 Cast(RandomPermutation(9), TF_FLOAT)},
                0)
      .values();
}

// The share of each class among many samples of one row.
template <typename Sampler>
std::vector<double> Shares(const std::vector<float>& logits, Sampler sample) {
  constexpr int64_t kRows = 10000;
  const Tensor classes = sample(Full({2, kRows / 2, 1}, 0) + Floats(logits));
  EXPECT_THAT(classes.shape(), ElementsAre(2, kRows / 2));
  std::vector<double> shares(logits.size());
  for (const int64_t index : classes.values<int64_t>()) shares.at(index) += 1.0 / kRows;
  return shares;
}

auto AreAbout(const std::vector<double>& shares) { return Pointwise(DoubleNear(0.02), shares); }

TEST_P(Random, ASeedMakesDrawsRepeatable) {
  SetSeed(1);
  const std::vector<float> first = Draws();
  EXPECT_NE(Draws(), first);
  SetSeed(2);
  EXPECT_NE(Draws(), first);
  SetSeed(1);
  EXPECT_EQ(Draws(), first);
  SetSeed(1);
  EXPECT_NE(RandomUniform({4}).values(), RandomUniform({4}, 1).values());
}

TEST_P(Random, AnotherContextGoesOnFromTheState) {
  Draws();
  const Tensor state = RandomState();
  const std::vector<float> expected = Draws();
  const std::unique_ptr<TFE_Context, void (*)(TFE_Context*)> other(NewContext(false),
                                                                   TFE_DeleteContext);
  const ContextScope other_scope(other.get());
  EXPECT_NE(Draws(), expected);
  RandomUniform({4}, 99);
  SetRandomState(state);
  EXPECT_EQ(RandomState().values<int64_t>(), state.values<int64_t>());
  EXPECT_EQ(Draws(), expected);
}

TEST_P(Random, TheStateIsTheSameInEveryProcess) {
  const std::vector<int64_t> saved = {3559935330778178891,
                                      8401240529699397432,
                                      1,
                                      0,
                                      4,
                                      6711617435002531273,
                                      768,
                                      -7677635174336656479,
                                      512};
  SetSeed(1);
  Draws();
  EXPECT_EQ(RandomState().values<int64_t>(), saved);
}

TEST_P(Random, ABadStateChangesNothing) {
  Draws();
  const std::vector<int64_t> good = RandomState().values<int64_t>();
  const int64_t tag = good[0];
  for (const Tensor& bad :
       {Tensor(), Tensor(tag), Floats({1, 2, 3}), IntList({}), IntList({1, 2, 0}),
        IntList({tag, 2, 0, 4}), IntList({tag, 2, 1}), IntList({tag, 2, -1, 4, 5})})
    EXPECT_THAT([&] { SetRandomState(bad); }, Fails(TF_INVALID_ARGUMENT));
  EXPECT_EQ(RandomState().values<int64_t>(), good);
  EXPECT_THAT([] { Checked(KEEN_SetSeed, nullptr, 1); }, Fails(TF_INVALID_ARGUMENT, "context"));
  EXPECT_THAT([] { Function("F", {}, [](const Tensors&) { return Tensors{RandomState()}; }); },
              Fails(TF_FAILED_PRECONDITION, "traced"));
}

TEST_P(Random, DrawsAreLazyAndANewPositionNeedsNoPlan) {
  const auto step = [] {
    const int64_t flushes = KEEN_GetCounter(KEEN_COUNTER_FLUSHES);
    const Tensor token = Categorical(RandomNormal({100}));
    RandomState();
    EXPECT_EQ(KEEN_GetCounter(KEEN_COUNTER_FLUSHES), flushes);
    token.item<int64_t>();
  };
  step();
  const int64_t plans = KEEN_GetCounter(KEEN_COUNTER_PLANS);
  SetSeed(3);
  step();
  EXPECT_EQ(KEEN_GetCounter(KEEN_COUNTER_PLANS), plans);
}

TEST_P(Random, DistributionsHaveTheirRanges) {
  SetSeed(1);
  const Tensor integers = RandomInteger({1000}, -2, 3, 0, TF_INT32);
  EXPECT_EQ(Min(integers).item<int32_t>(), -2);
  EXPECT_EQ(Max(integers).item<int32_t>(), 2);
  EXPECT_NEAR(Max(Abs(TruncatedNormal({10000}))).item(), 1.99, 0.01);
  EXPECT_NEAR(Mean(Cast(Bernoulli({10000}, 0.3), TF_FLOAT)).item(), 0.3, 0.02);
  EXPECT_THAT(Bernoulli(Floats({0, 1})).values<bool>(), ElementsAre(false, true));
  std::vector<int64_t> ordered(20);
  std::ranges::generate(ordered, [next = 0]() mutable { return next++; });
  const std::vector<int64_t> shuffled = RandomPermutation(20).values<int64_t>();
  EXPECT_NE(shuffled, ordered);
  EXPECT_TRUE(std::ranges::is_permutation(shuffled, ordered));
  EXPECT_THAT(RandomPermutation(0).shape(), ElementsAre(0));
}

TEST_P(Random, CategoricalFollowsTheSoftmax) {
  SetSeed(1);
  const auto sample = [](const Tensor& x) { return Categorical(x); };
  EXPECT_THAT(Shares({-INFINITY, 0, std::log(3.0F)}, sample), AreAbout({0, 0.25, 0.75}));
  EXPECT_THAT(Shares({1e9, 1e9}, sample), AreAbout({0.5, 0.5}));
}

TEST_P(Random, SampleLogitsKeepsTheMostLikelyTokens) {
  SetSeed(1);
  const auto shares = [](SamplingOptions options) {
    return Shares({std::log(0.2F), std::log(0.4F), -INFINITY, std::log(0.1F), std::log(0.3F)},
                  [&](const Tensor& x) { return SampleLogits(x, options); });
  };
  EXPECT_THAT(shares({}), AreAbout({0.2, 0.4, 0, 0.1, 0.3}));
  EXPECT_THAT(shares({0}), AreAbout({0, 1, 0, 0, 0}));
  EXPECT_THAT(shares({0.5}), AreAbout({4 / 30.0, 16 / 30.0, 0, 1 / 30.0, 9 / 30.0}));
  EXPECT_THAT(shares({1, 2}), AreAbout({0, 4 / 7.0, 0, 0, 3 / 7.0}));
  EXPECT_THAT(shares({1e9, 1}), AreAbout({0, 1, 0, 0, 0}));
  EXPECT_THAT(shares({1, 99}), AreAbout({0.2, 0.4, 0, 0.1, 0.3}));
  EXPECT_THAT(shares({1, 0, 0.75}), AreAbout({2 / 9.0, 4 / 9.0, 0, 0, 3 / 9.0}));
  EXPECT_THAT(shares({1, 3, 0.75}), AreAbout({0, 4 / 7.0, 0, 0, 3 / 7.0}));
  EXPECT_THAT(shares({1, 0, 1e-60}), AreAbout({0, 1, 0, 0, 0}));
}

TEST_P(Random, SamplesForFreeSizes) {
  const Function next("Next", {{TF_FLOAT, {-1, -1}}}, [](const Tensors& x) {
    return Tensors{SampleLogits(x[0], {1, 1, 0.5}), Bernoulli(x[0]),
                   RandomNormal({SizeOf(x[0], 0), 5})};
  });
  const Tensors results = next({Reshape(Floats({0, 1, 0, 0, 0, 1}), {2, 3})});
  EXPECT_THAT(results[0].values<int64_t>(), ElementsAre(1, 2));
  EXPECT_THAT(results[2].shape(), ElementsAre(2, 5));
  EXPECT_THAT(results[1].values<bool>(), ElementsAre(false, true, false, false, false, true));
}

TEST_P(Random, BadArgumentsAreNamed) {
  const auto says = [](const char* text) { return Fails(TF_INVALID_ARGUMENT, text); };
  const Tensor row = Floats({1, 2});
  EXPECT_THAT([] { RandomInteger({1}, 3, 3); }, says("low is 3"));
  EXPECT_THAT([] { RandomInteger({1}, 0, 257, 0, TF_UINT8); }, says("256"));
  EXPECT_THAT([] { Bernoulli({1}, NAN); }, says("probability"));
  EXPECT_THAT([] { RandomPermutation(-1); }, says("count is -1"));
  EXPECT_THAT([] { Categorical(Floats({})); }, says("no classes"));
  EXPECT_THAT([] { SampleLogits(Tensor(1.0F)); }, says("has no axis"));
  EXPECT_THAT([&] { SampleLogits(row, {-1}); }, says("temperature"));
  EXPECT_THAT([&] { SampleLogits(row, {1, -1}); }, says("top_k"));
  EXPECT_THAT([&] { SampleLogits(row, {1, 0, 0}); }, says("top_p"));
}

}  // namespace
}  // namespace keen
