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

// A few rows take several panels at once. The sizes leave narrow tiles and panels, split the depth,
// and come often enough to be given generic kernels.
TEST_P(PackedWeights, AreStreamedForFewRows) {
  const ScopedOption guards{"KEEN_GUARD_PAGES", "1"};
  const auto number = [](int64_t i) { return static_cast<float>(i * 7 % 11 - 5); };
  const auto filled = [&](int64_t rows, int64_t columns) {
    std::vector<float> values(rows * columns);
    for (int64_t i = 0; i < rows * columns; ++i) values[i] = number(i);
    return Array(values, {rows, columns});
  };
  const auto cast = [&](const Handle& x, TF_DataType dtype) {
    return Op(context, "Cast", {x}).Type("DstT", dtype).Run();
  };
  for (const auto [rows, dtype] : {std::pair{1, TF_FLOAT}, {1, TF_INT8}, {2, TF_BFLOAT16}}) {
    for (const auto [depth, columns] : {std::pair{260, 515}, {1100, 300}, {301, 1001}}) {
      const Handle x = filled(rows, depth);
      const Handle weights =
          cast(GetParam() ? filled(columns, depth) : filled(depth, columns), dtype);
      TFE_ContextAsyncWait(context, ExpectOk());
      std::vector<float> expected(int64_t{rows} * columns);
      for (int64_t i = 0; i < std::ssize(expected); ++i) {
        const int64_t column = i % columns;
        for (int64_t k = 0; k < depth; ++k) {
          expected[i] += number(i / columns * depth + k) *
                         number(GetParam() ? column * depth + k : k * columns + column);
        }
      }
      for (int round = 0; round < 4; ++round) {
        const Handle product = Op(context, "MatMul", {x, cast(weights, TF_FLOAT)})
                                   .Bool("transpose_b", GetParam())
                                   .Run();
        EXPECT_EQ(product.values(), expected) << rows << " x " << depth << " x " << columns;
      }
    }
  }
}

TEST_P(PackedWeights, AreSharedByThreads) {
  const Handle weights = Array(Weights(0), {kSide, kSide});
  InThreads(4, [&](int) { ExpectMatmuls(weights, 0); });
}

}  // namespace
}  // namespace keen::test
