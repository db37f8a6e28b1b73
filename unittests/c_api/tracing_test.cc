// What runs when, and what it costs, as the counters show it.
#include "unittests/c_api/support/harness.h"

namespace keen::test {
namespace {

class Tracing : public TierTest {
 protected:
  // After a first step, no other may need a plan or a kernel.
  static void ExpectOnePlan(const std::function<void(int)>& step) {
    step(1);
    const Counters counters;
    for (int i = 0; i < 5; ++i) step(i);
    EXPECT_EQ(counters.flushes(), 5);
    EXPECT_EQ(counters.new_plans(), 0);
    EXPECT_EQ(counters[KEEN_COUNTER_COMPILATIONS], 0);
  }

  const Handle ones = Repeat(1.0F, size);
};
KEEN_TEST_IN_BOTH_TIERS(Tracing, kSmall, kLarge);

TEST_P(Tracing, QuestionsAboutShapesNeverFlush) {
  const Counters counters;
  const Handle x = context.Run("Neg", {ones});
  EXPECT_THAT(x.dims(), ElementsAre(size));
  EXPECT_EQ(TFE_TensorHandleNumElements(x, ExpectOk()), size);
  EXPECT_EQ(x.device(), Cpu(0));
  const Handle shape = context.Run("Shape", {x});
  EXPECT_THAT(shape.values<int>(), ElementsAre(size));
  EXPECT_THAT(context.Run("Size", {x}).values<int>(), ElementsAre(size));
  EXPECT_THAT(context.Run("Rank", {x}).values<int>(), ElementsAre(1));
  EXPECT_THAT(context.Run("Reshape", {x, shape}).dims(), ElementsAre(size));
  EXPECT_EQ(counters.flushes(), 0);
  EXPECT_EQ(counters[KEEN_COUNTER_OPS], 5);
}

TEST_P(Tracing, ReadingOrWaitingFlushesTheWholeTrace) {
  const Counters counters;
  const Handle a = context.Run("Neg", {ones});
  const Handle b = context.Run("AddV2", {ones, ones});
  EXPECT_THAT(a, IsFilled(-1.0F, size));
  EXPECT_THAT(b, IsFilled(2.0F, size));
  EXPECT_EQ(counters.flushes(), 1);
  const Handle c = context.Run("Neg", {ones});
  TFE_ContextAsyncWait(context, ExpectOk());
  EXPECT_EQ(counters.flushes(), 2);
}

TEST_P(Tracing, ScalarsAndFloatAttributesAreArguments) {
  ExpectOnePlan([&](float value) {
    const Handle x = context.Run("Sub", {Scalar(-value), ones});
    EXPECT_THAT(Op(context, "LeakyRelu", {x}).Float("alpha", value).Run(),
                IsFilled((-value - 1) * value, size));
  });
}

TEST_P(Tracing, SliceOffsetsAreArguments) {
  const Handle x = context.Run("Range", {Scalar(0), Scalar<int>(size + 5), Scalar(1)});
  x.Resolve();
  ExpectOnePlan([&](int offset) {
    const Handle begin = Vector<int>({offset});
    const Handle end = Vector<int>({offset + static_cast<int>(size)});
    const Handle dense = context.Run("Slice", {x, begin, Repeat<int>(size, 1)});
    const Handle strided = context.Run("StridedSlice", {x, begin, end, Vector<int>({2})});
    EXPECT_EQ(dense.values<int>().at(1), offset + 1);
    EXPECT_EQ(strided.values<int>().at(1), offset + 2);
  });
}

TEST_P(Tracing, SizesThatKeepChangingBecomeArguments) {
  const auto run = [&](int64_t length) {
    const Handle x = context.Run("Neg", {Repeat(2.0F, length)});
    EXPECT_THAT(context.Run("Square", {x}), IsFilled(4.0F, length));
  };
  for (int64_t extra = 100; extra < 105; ++extra) run(size + extra);
  const Counters counters;
  for (int64_t extra = 105; extra < 150; ++extra) run(size + extra);
  EXPECT_EQ(counters[KEEN_COUNTER_COMPILATIONS], 0);
}

TEST_P(Tracing, VariableNamesAreNotKeys) {
  ExpectOnePlan([&](int step) {
    const Variable variable(context, "layer" + std::to_string(step));
    variable.Assign(ones);
    variable.Add(ones);
    EXPECT_THAT(variable.Read(), IsFilled(2.0F, size));
  });
}

TEST_P(Tracing, EqualValuesAreNotMerged) {
  ExpectOnePlan([&](float value) {
    const Handle a = context.Run("Mul", {ones, Scalar(1.0F)});
    const Handle b = context.Run("Mul", {ones, Scalar(value)});
    EXPECT_THAT(context.Run("Sub", {a, b}), IsFilled(1 - value, size));
  });
}

TEST_P(Tracing, EqualResultsHaveMemoryOfTheirOwn) {
  const Handle a = context.Run("Neg", {ones});
  const Handle b = context.Run("Neg", {ones});
  const Handle back = context.Run("Neg", {a});
  EXPECT_NE(a.Resolve().data(), b.Resolve().data());
  EXPECT_NE(back.Resolve().data(), ones.Resolve().data());
}

TEST_P(Tracing, DeadOpsDoNotRun) {
  const Counters counters;
  context.Run("Exp", {ones});
  TFE_ContextAsyncWait(context, ExpectOk());
  EXPECT_EQ(counters.flushes(), 0);
  ExpectOnePlan([&](int dead_ops) {
    for (int i = 0; i < dead_ops; ++i) context.Run("Exp", {ones});
    EXPECT_THAT(context.Run("Neg", {ones}), IsFilled(-1.0F, size));
  });
}

TEST_P(Tracing, OnlyValuesWithAnOwnerAreStored) {
  const Counters counters;
  Handle y = context.Run("Neg", {context.Run("Square", {context.Run("AddV2", {ones, ones})})});
  EXPECT_EQ(counters.live_bytes(), 0);
  EXPECT_THAT(y, IsFilled(-4.0F, size));
  EXPECT_EQ(counters.live_bytes(), size * sizeof(float));
  y.reset();
  EXPECT_EQ(counters.live_bytes(), 0);
}

TEST_P(Tracing, DeletingAContextFreesItsVariablesAndUnreadWork) {
  const Counters counters;
  {
    const Context other;
    const Variable variable(other, "v");
    variable.Assign(Repeat(1.0F, size));
    variable.Add(Repeat(1.0F, size));
    EXPECT_GT(counters.live_bytes(), 0);
  }
  EXPECT_EQ(counters.live_bytes(), 0);
}

using UnreadLoop = TierTest;
KEEN_TEST_IN_BOTH_TIERS(UnreadLoop, kSmall);

TEST_P(UnreadLoop, IsCutIntoTracesThatRepeat) {
  const Handle one = Scalar(1);
  Handle x = Repeat(0, size);
  const auto run = [&](int steps) {
    for (int i = 0; i < steps; ++i)
      x = context.Run("Neg", {context.Run("Sub", {context.Run("Neg", {x}), one})});
  };
  run(1500);
  const Counters counters;
  run(2500);
  EXPECT_GE(counters.flushes(), 5);
  EXPECT_EQ(counters.new_plans(), 0);
  EXPECT_THAT(x, IsFilled(4000, size));
}

TEST_P(UnreadLoop, DoesNotPileUpItsInputs) {
  constexpr int64_t kCount = 1 << 19;
  const Counters counters;
  const std::vector<float> batch(kCount, 1);
  const Variable total(context);
  total.Assign(Vector(batch));
  for (int step = 1; step < 100; ++step) {
    total.Add(Vector(batch));
    ASSERT_LT(counters.live_bytes(), 48 << 20) << "step " << step;
  }
  EXPECT_THAT(total.Read(), IsFilled(100.0F, kCount));
}

}  // namespace
}  // namespace keen::test
