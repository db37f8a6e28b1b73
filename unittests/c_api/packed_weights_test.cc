// Weights that stay unchanged are packed once. No way of changing them may meet the old copy.
#include "unittests/c_api/support/harness.h"

namespace keen::test {
namespace {

class PackedWeights : public testing::TestWithParam<bool> {
 protected:
  static constexpr int64_t kSide = 83;

  // Each element is `first` plus a number that depends on its row and column.
  static std::vector<float> Weights(float first) {
    std::vector<float> values(kSide * kSide);
    for (size_t i = 0; i < values.size(); ++i) values[i] = first + i % 5;
    return values;
  }

  // Often enough for a copy to be made, and used.
  void ExpectMatmuls(const Handle& weights, float first) const {
    const std::vector<float> values = Weights(first);
    std::vector<float> expected(kSide);
    for (size_t i = 0; i < values.size(); ++i)
      expected[GetParam() ? i / kSide : i % kSide] += values[i];
    for (int round = 0; round < 5; ++round) {
      const std::vector<float> product =
          Op(context, "MatMul", {ones, weights}).Bool("transpose_b", GetParam()).Run().values();
      EXPECT_EQ(std::vector(product.end() - kSide, product.end()), expected) << "round " << round;
    }
  }

  const ScopedOption tier{"KEEN_JIT", "always"};
  const Context context;
  const Handle ones = Array(std::vector(30 * kSide, 1.0F), {30, kSide});
};
INSTANTIATE_TEST_SUITE_P(Transposed, PackedWeights, testing::Bool());

TEST_P(PackedWeights, LiveAsLongAsTheirSource) {
  const Counters counters;
  Handle weights = Array(Weights(0), {kSide, kSide});
  const int64_t bytes = counters.live_bytes();
  ExpectMatmuls(weights, 0);
  EXPECT_GE(counters.live_bytes(), 2 * bytes);
  weights.reset();
  EXPECT_EQ(counters.live_bytes(), 0);
}

TEST_P(PackedWeights, FollowWritesThroughAResolvedTensor) {
  const Handle weights = Array(Weights(0), {kSide, kSide});
  ExpectMatmuls(weights, 0);
  Tensor exposed = weights.Resolve();
  std::ranges::copy(Weights(1), exposed.data());
  ExpectMatmuls(weights, 1);
  std::ranges::copy(Weights(2), exposed.data());
  exposed.reset();
  ExpectMatmuls(weights, 2);
}

TEST_P(PackedWeights, FollowAnUpdateInPlace) {
  const Variable variable(context);
  variable.Assign(Array(Weights(0), {kSide, kSide}));
  const Handle step = Array(std::vector(kSide * kSide, 1.0F), {kSide, kSide});
  for (int updates = 0; updates < 3; ++updates) {
    ExpectMatmuls(variable.Read(), updates);
    variable.Add(step);
    TFE_ContextAsyncWait(context, ExpectOk());
  }
}

TEST_P(PackedWeights, AreSharedByThreads) {
  const Handle weights = Array(Weights(0), {kSide, kSide});
  InThreads(4, [&](int) { ExpectMatmuls(weights, 0); });
}

}  // namespace
}  // namespace keen::test
