// The conformance corpus has the values. These are the rules about state, and the cost.
#include <set>

#include "unittests/runtime/eager/support.h"

namespace keen::test {
namespace {

Op Draw(TFE_Context* context, int64_t size, int64_t seed, const char* op = "RandomUniform") {
  return Op(context, op, {Vector<int64_t>({size})}).Type("dtype", TF_FLOAT).Int("seed", seed);
}

using Random = TierTest;
KEEN_TEST_IN_BOTH_TIERS(Random, 101, kLarge);

TEST_P(Random, AdvancesUnreadAndRestartsWithTheCaches) {
  const Handle first = Draw(context, size, 7).Run();
  const Handle second = Draw(context, size, 7).Run();
  TFE_ContextClearCaches(context);
  Draw(context, size, 7).Run();
  EXPECT_EQ(Draw(context, size, 7).Run().values(), second.values());
  EXPECT_NE(first.values(), second.values());
}

TEST_P(Random, NeedsNoNewPlanForANewSeed) {
  for (const char* op : {"RandomUniform", "RandomStandardNormal"}) {
    Draw(context, size, 1, op).Run().Resolve();
    const Counters counters;
    for (const int seed : {0, 1, 2, 3}) Draw(context, size, seed, op).Run().Resolve();
    EXPECT_EQ(counters.flushes(), 4);
    EXPECT_EQ(counters.new_plans(), 0);
  }
}

TEST_P(Random, DropoutIsOneTrace) {
  const Counters counters;
  const Handle dropped = [&] {
    const Handle keep = context.Run("GreaterEqual", {Draw(context, size, 5).Run(), Scalar(0.25F)});
    return context.Run("SelectV2", {keep, Repeat(2.0F, size), Scalar(0.0F)});
  }();
  EXPECT_NEAR(std::ranges::count(dropped.values(), 2), 0.75 * size, 2 * std::sqrt(size));
  EXPECT_EQ(counters.flushes(), 1);
  EXPECT_LE(counters[KEEN_COUNTER_LAUNCHES], 7);
}

TEST(Generator, BelongsToAContextADeviceAndASetOfAttributes) {
  const Context context(2);
  const std::vector<float> first = Draw(context, 4, 7).Run().values();
  EXPECT_EQ(Draw(Context(), 4, 7).Run().values(), first);
  EXPECT_EQ(Draw(context, 4, 7).On(Cpu(1)).Run().values(), first);
  Op other_shape_type(context, "RandomUniform", {Vector<int>({4})});
  EXPECT_EQ(other_shape_type.Type("dtype", TF_FLOAT).Int("seed", 7).Run().values(), first);
  EXPECT_NE(Draw(context, 4, 8).Run().values(), first);
}

TEST(Generator, StandsStillWhenACallFails) {
  const Context context;
  EXPECT_THAT(Draw(context, -1, 7).Try(), IsInvalid());
  for (const char* op : {"RandomUniform", "RandomStandardNormal", "TruncatedNormal"})
    EXPECT_THAT(Draw(context, int64_t{1} << 50, 7, op).Try(), HasCode(TF_RESOURCE_EXHAUSTED));
  EXPECT_EQ(Draw(context, 4, 7).Run().values(), Draw(Context(), 4, 7).Run().values());
}

TEST(Generator, WithoutSeedsNeverRepeats) {
  EXPECT_NE(Draw(Context(), 8, 0).Run().values(), Draw(Context(), 8, 0).Run().values());
}

TEST(Generator, GivesEachThreadAnotherPartOfItsStream) {
  const Context context;
  std::vector<std::vector<float>> drawn(8);
  InThreads(8, [&](int i) { drawn[i] = Draw(context, 4, 7).Run().values(); });
  TFE_ContextClearCaches(context);
  std::set<std::vector<float>> in_turn;
  for (int i = 0; i < 8; ++i) in_turn.insert(Draw(context, 4, 7).Run().values());
  EXPECT_THAT(drawn, testing::UnorderedElementsAreArray(in_turn));
}

}  // namespace
}  // namespace keen::test
