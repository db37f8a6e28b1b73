// An asynchronous executor is as lazy as a synchronous one.
#include <latch>

#include "unittests/c_api/support/loan.h"
#include "unittests/runtime/eager/support.h"

namespace keen::test {
namespace {

class AsyncTracing : public testing::TestWithParam<std::tuple<std::string, int64_t>> {
 protected:
  Handle Chain(Handle x) const {
    for (const char* op : {"AddV2", "Mul", "AddV2", "Maximum"}) x = context.Run(op, {x, one});
    return x;
  }

  // The worker cuts the trace of a caller that seems to have gone quiet, as one on a busy machine
  // may. So a claim about cuts holds if it does in one of several tries.
  static bool HoldsUndisturbed(const std::function<bool()>& claim) {
    for (int attempt = 0; attempt < 20; ++attempt) {
      if (claim()) return true;
    }
    return false;
  }

  const ScopedOption tier{"KEEN_JIT", std::get<0>(GetParam()).c_str()};
  const int64_t size = std::get<1>(GetParam());
  const Context context{2};
  const Handle one = Scalar(1.0F);
  const Handle zeros = Repeat(0.0F, size);
  const ScopedExecutor executor{context};
};
KEEN_TEST_IN_BOTH_TIERS(AsyncTracing, kSmall, kLarge);

TEST_P(AsyncTracing, Fuses) {
  EXPECT_TRUE(HoldsUndisturbed([&] {
    const Counters counters;
    EXPECT_THAT(Chain(zeros), IsFilled(2.0F, size));
    return counters.flushes() == 1 && counters[KEEN_COUNTER_LAUNCHES] <= 1;
  }));
}

TEST_P(AsyncTracing, FusesWhatWasQueued) {
  EXPECT_TRUE(HoldsUndisturbed([&] {
    Gate gate(context);
    const Handle result = Chain(context.Run("AddV2", {zeros, gate.value()}));
    const Counters counters;
    gate.Open();
    EXPECT_THAT(result, IsFilled(5.0F, size));
    return counters.flushes() == 1 && counters[KEEN_COUNTER_LAUNCHES] <= 1;
  }));
}

TEST_P(AsyncTracing, RepeatsItsCuts) {
  for (const bool is_queued : {false, true}) {
    const Variable weights(context);
    weights.Assign(zeros);
    const auto step = [&] {
      Handle update = Chain(zeros);
      if (is_queued) update = Collective{1}.On(context, 0, update).Run();
      const Handle loss = Chain(update);
      weights.Add(update);
      update.reset();
      EXPECT_THAT(loss, IsFilled(4.0F, size));
    };
    for (int i = 0; i < 3; ++i) step();
    // Each try that fails adds plans, so it is the number of flushes that shows a stray cut.
    EXPECT_TRUE(HoldsUndisturbed([&] {
      const Counters counters;
      for (int i = 0; i < 20; ++i) step();
      return counters.new_plans() == 0 && counters.flushes() == (is_queued ? 40 : 20);
    })) << is_queued;
  }
}

TEST_P(AsyncTracing, StartsUnasked) {
  for (int round = 0; round < 2; ++round) {
    const Counters counters;
    const Handle result = context.Run("AddV2", {zeros, one});
    EXPECT_TRUE(Eventually([&] { return counters.flushes() == 1; }));
    EXPECT_THAT(result, IsFilled(1.0F, size));
    EXPECT_EQ(counters.flushes(), 1);
    Linger();  // so that the worker ends
  }
}

TEST_P(AsyncTracing, LeavesAClientsMemoryToTheClientsThread) {
  for (const bool is_queued : {false, true}) {
    Loan loan(size, 1);
    std::optional<Gate> gate;
    if (is_queued) gate.emplace(context);
    const Handle result = Chain(loan.AsHandle(context, ExpectOk()));
    loan.Fill(9);
    gate.reset();
    EXPECT_THAT(result, IsFilled(3.0F, size));
    EXPECT_THAT(loan.releases(), OnceOnThisThread());
  }
}

TEST_P(AsyncTracing, ServesEightThreads) {
  constexpr int kThreads = 8;
  constexpr int kSteps = 40;
  const Variable total(context);
  total.Assign(zeros);
  const Handle shared = Chain(zeros);
  std::latch start(kThreads);
  InThreads(kThreads, [&](int thread) {
    const ScopedExecutor same(context, executor);
    start.arrive_and_wait();
    for (int step = 0; step < kSteps; ++step) {
      Handle update = Op(context, "Sub", {shared, one}).On(Cpu(thread % 2)).Run();
      if (step % 8 == thread) update = Collective{1}.On(context, 0, update).Run();
      total.Add(update);
      if (step % 10 == thread) TFE_ContextClearCaches(context);
      if (step % 5 != 0) continue;
      const std::vector<float> seen = total.Read().values();
      EXPECT_GT(seen[0], step);
      EXPECT_EQ(std::ranges::count(seen, seen[0]), size);
    }
  });
  EXPECT_THAT(total.Read(), IsFilled(float{kThreads * kSteps}, size));
  EXPECT_THAT(executor.Wait(), IsOk());
}

}  // namespace
}  // namespace keen::test
