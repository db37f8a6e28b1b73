// Attention, which runs tile by tile and leaves out what a mask removes.
#include <cmath>

#include "lib/ops/builder/derivative.h"
#include "lib/ops/builder/differentiate.h"
#include "lib/ops/builder/elementwise.h"
#include "lib/ops/builder/layout.h"
#include "lib/ops/builder/reduction.h"
#include "lib/support/system_limits.h"
#include "unittests/compiler/stages/close_results.h"

namespace keen::ops {
namespace {

class AttentionTest : public StagesTest {
 protected:
  enum Mask : uint8_t { kNone, kSelect, kAdd, kAddInfinity };

  // The scores are a little larger than L2, so that tiles pay.
  void Draw(int64_t rows, int64_t columns) {
    queries_ = rows;
    keys_ = columns;
    const int64_t heads = CeilDiv(SecondLevelCacheBytes() * 3 / 8, rows * columns) + 1;
    const int64_t depth = Pick({5, 16, 19});
    operands_ = {Normal({heads, rows, depth}), Normal({heads, columns, depth}),
                 Normal({heads, columns, Pick({3, 17})})};
  }

  Value Attend(Mask mask, const std::function<bool(int64_t query, int64_t key)>& sees) {
    const auto table = [&](DType dtype, double seen, double hidden) {
      return Given({dtype, {queries_, keys_}},
                   [&](int64_t i) { return sees(i / keys_, i % keys_) ? seen : hidden; });
    };
    Value scores = MatMul(operands_[0], TransposeMatrices(operands_[1])) * 0.25;
    if (mask == kSelect) scores = Select(table(DType::kBool, 1, 0), scores, -1e9);
    if (mask >= kAdd) scores = scores + table(DType::kF32, 0, mask == kAdd ? -1e4 : -INFINITY);
    const Value weights = Exp(scores - StopGradient(Max(scores, -1, kKeepDims)));
    return MatMul(weights * (1 / Sum(weights, -1, kKeepDims)), operands_[2]);
  }

  static bool Causal(int64_t query, int64_t key) { return key <= query; }
  static bool IsLimited(const Executable& executable) {
    return executable.pipelines.size() == 1 && !executable.pipelines[0].limit_ranges.empty();
  }

  int64_t queries_ = 0;
  int64_t keys_ = 0;
  std::vector<Value> operands_;
};
KEEN_INSTANTIATE_FOR_EVERY_CPU(AttentionTest);

TEST_P(AttentionTest, NeverStoresItsScores) {
  Draw(Pick({47, 193, 289}), Pick({63, 130, 257}));
  const Executable executable = ExpectClose({Attend(kNone, Causal)});
  EXPECT_EQ(executable.pipelines.size(), 1);
  EXPECT_EQ(executable.arena_bytes, 0);
}

// Query 70 sees nothing, which gives it equal weights or NaN. Query 100 sees the last key.
TEST_P(AttentionTest, SkipsWhatAMaskRemoves) {
  for (const Mask mask : {kSelect, kAdd, kAddInfinity}) {
    SCOPED_TRACE(static_cast<int>(mask));
    Draw(Pick({289, 383}), Pick({257, 321, 390}));
    const auto sees = [&](int64_t query, int64_t key) {
      return query != 70 && (key <= query || (query == 100 && key == keys_ - 1));
    };
    EXPECT_TRUE(IsLimited(ExpectClose({Attend(mask, sees)}, mask == kAdd ? 2e-3 : 2e-5)));
  }
}

TEST_P(AttentionTest, HiddenKeysAndValuesStillCountIfTheyAreNotTame) {
  for (const auto [operand, value] : {std::pair(1, 1e7F), {1, NAN}, {2, INFINITY}, {2, NAN}}) {
    SCOPED_TRACE(testing::Message() << value << " in operand " << operand);
    Draw(200, 300);
    ElementsOf(operands_[operand]).back() = value;
    EXPECT_TRUE(IsLimited(ExpectClose({Attend(kAdd, Causal)})));
  }
}

TEST_P(AttentionTest, OneQueryAgainstALongCache) {
  queries_ = 1;
  keys_ = 4099;
  operands_ = {Normal({2, 3, 1, 33}), Normal({2, 1, keys_, 33}), Normal({2, 1, keys_, 20})};
  ExpectClose({Attend(kSelect, [](int64_t, int64_t key) { return key < 4000; })});
}

using LongAttentionTest = AttentionTest;
INSTANTIATE_TEST_SUITE_P(, LongAttentionTest, testing::Values(BackEnd::kAvx2));

TEST_P(LongAttentionTest, GradientsTakeMemoryLinearInTheLength) {
  queries_ = 4096;
  keys_ = 4101;
  operands_ = {Normal({1, queries_, 2}), Normal({1, keys_, 2}), Normal({1, keys_, 5})};
  const Value result = Attend(kNone, Causal);
  std::vector<Value> results = {result};
  for (const auto& gradient : Differentiate({{result, Normal({1, queries_, 5})}}, operands_))
    results.push_back(gradient.value_or(result));
  EXPECT_LT(ExpectClose(results).arena_bytes, 1 << 20);
}

}  // namespace
}  // namespace keen::ops
