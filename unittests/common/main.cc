// Runs a suite, and fails each test in which a plan did not compile.
#include "gmock/gmock.h"
#include "lib/support/statistics.h"

// A suite links libkeen, or some of its parts, or both. Each has counters of its own.
#pragma weak KEEN_GetCounter

namespace {

int64_t FailedCompilations() {
  const auto counter = KEEN_COUNTER_FAILED_COMPILATIONS;
  return keen::ReadCounter(counter) + (&KEEN_GetCounter != nullptr ? KEEN_GetCounter(counter) : 0);
}

class CompilationWatcher : public testing::EmptyTestEventListener {
  void OnTestStart(const testing::TestInfo& /*test*/) override { before_ = FailedCompilations(); }
  void OnTestEnd(const testing::TestInfo& /*test*/) override {
    EXPECT_EQ(FailedCompilations(), before_) << "a plan did not compile";
  }

  int64_t before_ = 0;
};

}  // namespace

int main(int argc, char** argv) {
  testing::InitGoogleMock(&argc, argv);
  testing::UnitTest::GetInstance()->listeners().Append(new CompilationWatcher);
  return RUN_ALL_TESTS();
}
