// What the conformance corpus cannot show of the ops on sequences.
#include <cmath>

#include "unittests/c_api/support/harness.h"

namespace keen::test {
namespace {

Handle Filled(float value, const Dims& dims) {
  int64_t count = 1;
  for (const int64_t size : dims) count *= size;
  return Array(std::vector(count, value), dims);
}

Op Lstm(const Context& context, int64_t seq_len_max, int64_t steps) {
  const Handle state = Filled(0, {2, 8});
  const Handle peephole = Filled(0, {8});
  return {context,
          "BlockLSTM",
          {Scalar(seq_len_max), Filled(1, {steps, 2, 4}), state, state, Filled(0.1, {12, 32}),
           peephole, peephole, peephole, Filled(0, {32})}};
}

TEST(BlockLstm, ALongerSequenceNeedsNoMorePlans) {
  const ScopedOption tier("KEEN_JIT", "always");
  const Context context;
  Lstm(context, 20, 20).RunAll(7);
  const Counters counters;
  Lstm(context, 3000, 3000).RunAll(7);
  EXPECT_LE(counters.new_plans(), 1);  // that of the inputs' matmul
}

TEST(BlockLstm, RefusesMoreStepsThanTheInputHas) {
  const Context context;
  EXPECT_THAT(Lstm(context, 4, 3).Try(7), Says("seq_len_max is 4; expected 0 to 3"));
  EXPECT_THAT(Lstm(context, -1, 3).Try(7), IsInvalid());
}

// Of two steps, at which the classes have the probabilities 1/4 and 3/4.
Handles Loss(const Context& context, const char* op, const std::vector<int32_t>& labels) {
  const float high = std::log(3.0F);
  const int64_t count = std::ssize(labels);
  return Op(context, op,
            {Array({0, high, 0, high}, {2, 1, 2}),
             Array(std::vector<int64_t>(2 * count), {count, 2}), Vector(labels),
             Vector<int32_t>({2})})
      .RunAll(2);
}

// libtensorflow has this op only on a GPU.
TEST(CtcLoss, InVersion2TheBlankIsTheFirstClass) {
  const Context context;
  const Handles results = Loss(context, "CTCLossV2", {1});
  EXPECT_NEAR(results[0].values<float>()[0], -std::log(15.0 / 16), 1e-6);
  EXPECT_THAT(results[1].values<float>(),
              testing::Pointwise(testing::FloatNear(1e-6), {0.05, -0.05, 0.05, -0.05}));
}

TEST(CtcLoss, ASequenceWithoutLabelsIsAllBlanks) {
  const Context context;
  EXPECT_NEAR(Loss(context, "CTCLoss", {})[0].values<float>()[0], -std::log(9.0 / 16), 1e-6);
}

}  // namespace
}  // namespace keen::test
