#include <sys/wait.h>
#include <unistd.h>

#include <barrier>
#include <filesystem>

#include "unittests/c_api/support/harness.h"

namespace keen::test {
namespace {

constexpr int kThreads = 8;

using Threads = TierTest;
KEEN_TEST_IN_BOTH_TIERS(Threads, kSmall, kLarge);

TEST_P(Threads, PendingValuesCrossThreadsAndOutliveThem) {
  const Handle one = Scalar(1);
  Handle x = context.Run("Neg", {Repeat(0, size)});
  for (int i = 0; i < 4; ++i) InThreads(1, [&](int) { x = context.Run("AddV2", {x, one}); });
  EXPECT_THAT(x, IsFilled(4, size));
}

TEST_P(Threads, ShareAContextAndAHandleWhileCachesAreCleared) {
  const Handle one = context.Run("Neg", {Repeat(-1, size)});
  InThreads(kThreads, [&](int thread) {
    Handle x = Repeat(thread, size);
    for (int step = 1; step <= 20; ++step) {
      x = context.Run("AddV2", {x, one});
      if (thread == 0) TFE_ContextClearCaches(context);
      if (thread == 1) TFE_ContextAsyncWait(context, ExpectOk());
      if (thread == 2) one.Resolve();
      if (step % 2 == 0) EXPECT_THAT(x, IsFilled(thread + step, size));
    }
  });
}

TEST_P(Threads, LoseNoUpdateAndReadNoTornValue) {
  const Handle ones = Repeat(1.0F, size);
  Variable(context, "shared").Assign(Repeat(0.0F, size));
  InThreads(kThreads, [&](int) {
    const Variable variable(context, "shared");
    for (int step = 0; step < 20; ++step) {
      variable.Add(ones);
      variable.Add(ones);
      const Tensor seen = variable.Read().Resolve();
      EXPECT_THAT(seen, IsFilled(*seen.data(), size));
    }
  });
  EXPECT_THAT(Variable(context, "shared").Read(), IsFilled(kThreads * 40.0F, size));
}

TEST_P(Threads, UseAndDropEachOthersPendingValues) {
  const Handle one = Scalar(1);
  Handles current(kThreads, Repeat(0, size));
  Handles next(kThreads);
  std::barrier round_ends(kThreads, [&]() noexcept { current.swap(next); });
  InThreads(kThreads, [&](int thread) {
    for (int round = 0; round < 30; ++round) {
      Handle neighbours = std::move(current[(thread + 1) % kThreads]);
      next[thread] = context.Run("AddV2", {neighbours, one});
      neighbours.reset();
      round_ends.arrive_and_wait();
    }
  });
  for (const Handle& x : current) EXPECT_THAT(x, IsFilled(30, size));
}

TEST_P(Threads, MayRunOpsFromTheirLastDestructors) {
  Handle result;
  InThreads(1, [&](int) {
    thread_local const std::shared_ptr<void> at_exit(
        nullptr, [&](void*) { result = context.Run("Neg", {Repeat(1, size)}); });
    context.Run("Neg", {Scalar(1)});
  });
  EXPECT_THAT(result, IsFilled(-1, size));
}

int ThreadCount() {
  const std::filesystem::directory_iterator tasks("/proc/self/task");
  return std::distance(begin(tasks), end(tasks));
}

TEST(Fork, ChildGetsAPoolOfItsOwnAndThePendingValues) {
  const ScopedOption tier("KEEN_JIT", "always");
  const ScopedOption threads("KEEN_NUM_THREADS", "3");
  constexpr int64_t kCount = 1 << 20;
  const Context context;
  const Handle zeros = Repeat(0.0F, kCount);
  EXPECT_THAT(context.Run("Exp", {zeros}), IsFilled(1.0F, kCount));
  ASSERT_GE(ThreadCount(), 3);

  const Handle pending = context.Run("Cos", {zeros});
  const pid_t child = fork();
  ASSERT_GE(child, 0);
  const bool is_right = testing::Value(pending, IsFilled(1.0F, kCount)) && ThreadCount() >= 3;
  if (child == 0) _exit(is_right ? 0 : 1);
  EXPECT_TRUE(is_right);
  int outcome = -1;
  waitpid(child, &outcome, 0);
  EXPECT_EQ(outcome, 0);
}

}  // namespace
}  // namespace keen::test
