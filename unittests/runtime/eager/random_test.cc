// The conformance corpus has the values. These are the rules about state, and the cost.
#include <unistd.h>

#include <cmath>
#include <fstream>
#include <numbers>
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

class CandidateSampler : public testing::Test {
 protected:
  ~CandidateSampler() override { unlink(path_.c_str()); }

  Op Unigrams(const std::string& vocabulary, int64_t count) const {
    std::ofstream(path_) << vocabulary;
    TFE_ContextClearCaches(context_);
    return Op(context_, "FixedUnigramCandidateSampler", {Array<int64_t>({1, 2, 0}, {3, 1})})
        .String("vocab_file", path_)
        .Int("range_max", 3)
        .Int("num_true", 1)
        .Int("num_sampled", count)
        .Bool("unique", true);
  }

  const std::string path_ = testing::TempDir() + "keen-vocabulary-" + std::to_string(getpid());
  const Context context_;
};

TEST_F(CandidateSampler, ReadsTheLastFieldOfEachLine) {
  const Handles results = Unigrams("a,b,1\r\n\n3\nc,0", 1).RunAll(3);
  EXPECT_THAT(results[1].values(), ElementsAre(0.75F, 0, 0.25F));
  EXPECT_THAT(Unigrams("1\nword\n3", 1).Try(3), AllOf(IsInvalid(), Says("entry 2")));
}

TEST_F(CandidateSampler, GivesUpIfTooFewClassesCanBeDrawn) {
  EXPECT_THAT(Unigrams("1\n0\n0", 2).Try(3), AllOf(IsInvalid(), Says("only 1")));
}

// TensorFlow never returns from these calls.
TEST(Counts, EndWhereNoSampleCouldBeAccepted) {
  const Context context;
  for (const float rate : {NAN, INFINITY, 1e10F}) {
    Op op(context, "RandomPoissonV2", {Vector<int>({2}), Scalar(rate)});
    EXPECT_THAT(op.Type("dtype", TF_INT32).Try(), IsInvalid());
  }
  Op binomial(
      context, "StatelessRandomBinomial",
      {Vector<int>({2}), Vector<int>({1, 2}), Vector<float>({NAN, 5}), Vector<float>({0.5, NAN})});
  EXPECT_THAT(binomial.Type("dtype", TF_FLOAT).Run().values(), Each(testing::IsNan()));
}

TEST(TruncatedNormal, KeepsEachBatchInItsBoundsAcrossTasks) {
  constexpr int kSamples = 30000;
  const Context context;
  const std::vector<double> values =
      context
          .Run("StatelessParameterizedTruncatedNormal",
               {Vector<int>({kSamples, 2}), Vector<int>({1, 2}), Scalar(0.0), Scalar(1.0),
                Vector<double>({0, -9}), Vector<double>({9, 0})})
          .values<double>();
  double sum = 0;
  for (size_t i = 0; i < kSamples; ++i) {
    ASSERT_TRUE(values[2 * i] >= 0 && values[2 * i + 1] <= 0) << i;
    sum += values[2 * i] - values[2 * i + 1];
  }
  EXPECT_NEAR(sum / values.size(), std::sqrt(2 / std::numbers::pi), 0.01);
  EXPECT_EQ(std::set(values.begin(), values.end()).size(), values.size());
}

TEST(NonDeterministicInts, NeverRepeat) {
  const auto draw = [] {
    return Context().Run("NonDeterministicInts", {Vector<int>({2})}).values<int64_t>();
  };
  EXPECT_NE(draw(), draw());
}

}  // namespace
}  // namespace keen::test
