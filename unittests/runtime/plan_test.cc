#include "gmock/gmock.h"
#include "lib/runtime/plan/plan_cache.h"
#include "lib/support/host_tensor.h"
#include "lib/support/options.h"
#include "lib/support/statistics.h"

namespace keen {
namespace {

Program Negations(int64_t size, int count = 1) {
  const TensorType type{DType::kI32, {size}};
  Program program{.inputs = {type}, .results = {count}};
  for (int i = 0; i < count; ++i) program.Append({{Opcode::kNeg, type}, {i}});
  return program;
}

// How often a new plan is interpreted before it first launches a kernel.
int InterpretedRuns(int64_t size, int count) {
  EXPECT_TRUE(SetOption("KEEN_JIT", "auto").ok());
  const ProgramPlan plan(Negations(size, count));
  const HostTensor input =
      *HostTensor::FromValues<int>({DType::kI32, {size}}, std::vector(size, 1));
  const int64_t before = ReadCounter(KEEN_COUNTER_INTERPRETED_FLUSHES);
  const int64_t launches = ReadCounter(KEEN_COUNTER_LAUNCHES);
  for (int run = 0; run < 100 && ReadCounter(KEEN_COUNTER_LAUNCHES) == launches; ++run) {
    HostTensor output{input.type};
    const auto never = [](int) { return false; };
    EXPECT_TRUE(plan.RunAt(nullptr, {{input.buffer.get()}, never, 1, {&output.buffer, 1}}).ok());
    EXPECT_EQ(output.At<int>(size - 1), -1);
  }
  return ReadCounter(KEEN_COUNTER_INTERPRETED_FLUSHES) - before;
}

TEST(Plan, LargerWorkIsCompiledSooner) {
  const int small = InterpretedRuns(4, 1);
  EXPECT_LT(small, 100);
  EXPECT_LT(InterpretedRuns(1 << 21, 3), small);
}

// Another thread may drop the last wanted value after a flush has begun.
TEST(Plan, MayHaveNothingToCompute) {
  ASSERT_TRUE(SetOption("KEEN_JIT", "always").ok());
  EXPECT_EQ(ProgramPlan(Program{}).RunAt(nullptr, {{}, [](int) { return true; }, 1, {}}),
            absl::OkStatus());
}

class HeavySource : public PlanSource {
  Program BuildProgram() const override { return Negations(1, 10000); }
  ProgramSizes Sizes() const override { return SizesOf(BuildProgram()); }
  Work Weigh() const override { return {.instructions = 10000}; }
};

TEST(PlanCache, BuildsOnceAndIsBounded) {
  PlanCache cache(kMaxCachedInstructions);
  const auto find = [&](uint64_t key) { return cache.Find({key}, HeavySource()); };
  const std::shared_ptr<Plan> first = find(0);
  EXPECT_EQ(find(0), first);
  for (int key = 1; key < 30; ++key) find(key);
  EXPECT_NE(find(0), first);
}

}  // namespace
}  // namespace keen
