// Ops that can fail on their operands' values.
#include <cmath>

#include "unittests/c_api/support/harness.h"

namespace keen::test {
namespace {

class Checks : public TierTest {
 protected:
  // A pending vector of ones that ends in `last`.
  template <typename T>
  Handle PendingWithLast(T last) const {
    std::vector<T> negated(size, -1);
    negated.back() = -last;
    return context.Run("Neg", {Vector(negated)});
  }
};
KEEN_TEST_IN_BOTH_TIERS(Checks, kSmall, kLarge);

TEST_P(Checks, FailInsideExecuteThoughNobodyReadsTheResult) {
  const Handle unrelated = context.Run("Neg", {Repeat(5, size)});
  for (const char* op : {"Div", "FloorDiv", "FloorMod"})
    EXPECT_THAT(context.Try(op, {unrelated, PendingWithLast(0)}), IsInvalid()) << op;
  EXPECT_THAT(context.Try("Pow", {unrelated, PendingWithLast(-1)}), IsInvalid());
  for (int index : {-1, 2})
    EXPECT_THAT(context.Try("GatherV2", {Vector({1, 2}), PendingWithLast(index), Scalar(0)}),
                IsInvalid());
  for (float bad : {NAN, INFINITY}) {
    const Status status =
        Op(context, "CheckNumerics", {PendingWithLast(bad)}).String("message", "the loss").Try();
    EXPECT_THAT(status, IsInvalid());
    EXPECT_THAT(status.message(), HasSubstr("the loss"));
  }
  EXPECT_THAT(unrelated, IsFilled(-5, size));
}

TEST_P(Checks, RunAgainWhenTheOpIsWarm) {
  for (int divisor : {1, 1, 0, 1}) {
    EXPECT_EQ(context.Try("Div", {Repeat(1, size), Repeat(divisor, size)}).code(),
              divisor == 0 ? TF_INVALID_ARGUMENT : TF_OK);
  }
}

TEST_P(Checks, EvaluateOnlyTheirOperand) {
  const Handle dividend = context.Run("Neg", {Repeat(6, size)});
  const Handle divisor = context.Run("Neg", {Scalar(2)});
  const Counters counters;
  const Handle quotient = context.Run("Div", {dividend, divisor});
  EXPECT_EQ(counters.flushes(), 1);
  EXPECT_EQ(counters.live_bytes(), sizeof(int));
  EXPECT_THAT(quotient, IsFilled(3, size));
  EXPECT_EQ(counters.flushes(), 2);
}

TEST_P(Checks, OfAFinishedOperandFlushNothing) {
  const Handle dividend = context.Run("Neg", {Repeat(6, size)});
  const Counters counters;
  const Handle quotient = context.Run("Div", {dividend, Repeat(2, size)});
  EXPECT_EQ(counters.flushes(), 0);
  EXPECT_THAT(quotient, IsFilled(-3, size));
}

TEST_P(Checks, KeepAnIntermediateThatPendingOpsStillNeed) {
  Handle shared = context.Run("Neg", {Repeat(2, size)});
  const Handle dividend = context.Run("Mul", {shared, Scalar(10)});
  const Handle divisor = context.Run("Square", {shared});
  shared.reset();
  EXPECT_THAT(context.Run("Div", {dividend, divisor}), IsFilled(-5, size));
}

}  // namespace
}  // namespace keen::test
