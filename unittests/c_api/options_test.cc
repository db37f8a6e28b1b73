#include "unittests/c_api/support/harness.h"

namespace keen::test {
namespace {

// Runs a trace that no other test has.
void RunStep(const Context& context, int64_t size) {
  const Handle x = context.Run("Square", {context.Run("Abs", {Repeat(-2.0F, size)})});
  EXPECT_THAT(x, IsFilled(4.0F, size));
}

TEST(Options, JitForcesATier) {
  const Context context;
  for (const bool compiles : {false, true, false}) {
    const ScopedOption tier("KEEN_JIT", compiles ? "always" : "never");
    const Counters counters;
    RunStep(context, 5);
    EXPECT_EQ(counters[KEEN_COUNTER_LAUNCHES], compiles ? 1 : 0);
    EXPECT_EQ(counters[KEEN_COUNTER_INTERPRETED_FLUSHES], compiles ? 0 : 1);
  }
}

TEST(Options, AutoCompilesWhatRepeats) {
  const ScopedOption tier("KEEN_JIT", "auto");
  const Context context;
  static int64_t unseen_size = 100;
  const int64_t size = unseen_size++;
  const Counters cold;
  RunStep(context, size);
  EXPECT_EQ(cold[KEEN_COUNTER_LAUNCHES], 0);
  for (int i = 0; i < 100; ++i) RunStep(context, size);
  const Counters warm;
  RunStep(context, size);
  EXPECT_EQ(warm[KEEN_COUNTER_LAUNCHES], 1);
}

TEST(Options, BadSettingIsNamedAndChangesNothing) {
  const ScopedOption tier("KEEN_JIT", "always");
  for (const auto& [name, value] : {std::pair{"KEEN_JIT", "sometimes"},
                                    {"KEEN_NUM_THREADS", "-1"},
                                    {"KEEN_NUM_THREADS", "99999999999"},
                                    {"KEEN_CPU", "neon"},
                                    {"KEEN_CACHE_MB", "1.5"},
                                    {"KEEN_GUARD_PAGES", "yes"},
                                    {"KEEN_COLOUR", "red"}}) {
    const Status status;
    KEEN_SetOption(name, value, status);
    EXPECT_THAT(status, IsInvalid());
    EXPECT_THAT(status.message(), HasSubstr(name));
  }
  const Counters counters;
  RunStep(Context(), 5);
  EXPECT_EQ(counters[KEEN_COUNTER_LAUNCHES], 1);
}

TEST(Options, ChangeOfTargetRetiresPlansButNotPendingValues) {
  const ScopedOption tier("KEEN_JIT", "always");
  const ScopedOption host("KEEN_CPU", "host");
  const Context context;
  RunStep(context, 5);
  const Handle pending = context.Run("Neg", {Repeat(1.0F, kLarge)});
  const ScopedOption baseline("KEEN_CPU", "sse2");
  const ScopedOption guard_pages("KEEN_GUARD_PAGES", "1");
  EXPECT_THAT(pending, IsFilled(-1.0F, kLarge));
  const Counters counters;
  RunStep(context, 5);
  EXPECT_EQ(counters.new_plans(), 1);
}

TEST(Counters, UnknownOneIsMinusOne) {
  for (const int raw : {1000, -1}) EXPECT_EQ(KEEN_GetCounter(static_cast<KEEN_Counter>(raw)), -1);
}

}  // namespace
}  // namespace keen::test
