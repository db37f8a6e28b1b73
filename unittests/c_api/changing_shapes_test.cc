// Eager programs whose shapes keep changing.
#include <sys/wait.h>
#include <unistd.h>

#include <numeric>
#include <random>

#include "unittests/c_api/support/harness.h"

namespace keen::test {
namespace {

// The parameter is a value of KEEN_JIT.
class ChangingShapes : public testing::TestWithParam<std::string> {
 protected:
  // Whole numbers from -2 to 2, whose sums are exact in any order.
  static Handle Numbers(const Dims& dims, std::mt19937& random) {
    std::vector<float> values(std::reduce(dims.begin(), dims.end(), int64_t{1}, std::multiplies()));
    for (float& value : values) value = static_cast<float>(random() % 5) - 2;
    return Array(values, dims);
  }

  Handle Concat(const Handle& a, const Handle& b, int axis) const {
    return Op(context, "ConcatV2").InputList({a, b}).Input(Scalar(axis)).Run();
  }

  Handle Reduce(const char* op, const Handle& x, int axis) const {
    return Op(context, op, {x, Scalar(axis)}).Bool("keep_dims", true).Run();
  }

  // `form` chooses the ops, and `sizes` the shapes and the values.
  std::vector<std::vector<float>> RunRandomProgram(unsigned form, unsigned sizes) const {
    std::mt19937 ops(form);
    std::mt19937 random(sizes);
    const auto size = [&] { return int64_t(random() % 6 == 0 ? random() % 2 : 2 + random() % 40); };
    // Now and then an operand has one row or column, and is broadcast.
    const auto or_one = [&](int64_t full) { return random() % 5 == 0 ? 1 : full; };
    const int64_t first_rows = size();
    Handle x = Numbers({first_rows, size()}, random);
    Handles kept;
    for (int step = 0; step < 6; ++step) {
      const int64_t rows = x.dims()[0];
      const int64_t columns = x.dims()[1];
      const int axis = static_cast<int>(ops() % 2);
      switch (ops() % 8) {
        case 0:
          x = context.Run("AddV2", {x, Numbers({or_one(rows), or_one(columns)}, random)});
          break;
        case 1:
          x = context.Run("Sub", {x, Reduce("Max", x, axis)});
          break;
        case 2:
          x = context.Run("Transpose", {x, Vector<int>({1, 0})});
          break;
        case 3:
          x = context.Run("Sign", {context.Run("MatMul", {x, Numbers({columns, size()}, random)})});
          break;
        case 4:
          x = Concat(x, Numbers(axis == 0 ? Dims{size(), columns} : Dims{rows, size()}, random),
                     axis);
          break;
        case 5:
          x = context.Run("Pad",
                          {x, Array<int>({int(random() % 2), 1, 0, int(random() % 3)}, {2, 2})});
          break;
        case 6:
          x = context.Run("Slice", {x, Vector<int>({int(rows / 3), 0}), Vector<int>({-1, -1})});
          break;
        default:
          kept.push_back(Reduce("Sum", x, axis));
      }
    }
    kept.push_back(std::move(x));
    std::vector<std::vector<float>> results;
    for (const Handle& value : kept) results.push_back(value.values());
    return results;
  }

  Handle Layer(const Handle& x, const Handle& weights) const {
    return context.Run("Softmax", {context.Run("Tanh", {context.Run("MatMul", {x, weights})})});
  }

  const ScopedOption tier{"KEEN_JIT", GetParam().c_str()};
  const ScopedOption no_disk_cache{"KEEN_CACHE_MB", "0"};
  const Context context;
  std::mt19937 random{GetParam().size()};
};
INSTANTIATE_TEST_SUITE_P(, ChangingShapes, testing::Values("auto", "always"),
                         [](const auto& test) { return test.param; });

// Under "auto" the shapes are many, so that plans are fused. Under "always" each is compiled.
TEST_P(ChangingShapes, RandomProgramsAgreeWithTheInterpreter) {
  const bool is_auto = GetParam() == "auto";
  const unsigned forms = is_auto ? 40 : 4;
  const unsigned shapes = is_auto ? 400 : 25;
  const int round = GTEST_FLAG_GET(shuffle) ? testing::UnitTest::GetInstance()->random_seed() : 0;
  const Counters counters;
  for (unsigned form = round * forms; form < (round + 1) * forms; ++form) {
    for (unsigned sizes = form * shapes; sizes < (form + 1) * shapes; ++sizes) {
      const auto actual = RunRandomProgram(form, sizes);
      KEEN_SetOption("KEEN_JIT", "never", ExpectOk());
      ASSERT_EQ(actual, RunRandomProgram(form, sizes)) << "form " << form << ", sizes " << sizes;
      KEEN_SetOption("KEEN_JIT", GetParam().c_str(), ExpectOk());
    }
  }
  const int64_t fused_flushes = counters.flushes() - counters[KEEN_COUNTER_INTERPRETED_FLUSHES];
  EXPECT_GT(fused_flushes, counters[KEEN_COUNTER_FUSIONS] * (is_auto ? 4 : 1));
}

TEST_P(ChangingShapes, AThousandLengthsShareOnePlanAndAFewKernels) {
  const Handle weights = Numbers({48, 40}, random);
  const Counters counters;
  for (int64_t length = 1; length <= 1000; ++length)
    ASSERT_THAT(Layer(Numbers({length, 48}, random), weights).values().size(), length * 40);
  WaitForBackgroundCompiler();
  EXPECT_LT(counters[KEEN_COUNTER_COMPILATIONS], 20);
  EXPECT_LE(counters[KEEN_COUNTER_FUSIONS], 6);
  // One for a single row, and at most one for each op that ran alone.
  EXPECT_LE(counters[KEEN_COUNTER_PLANS], 5);
}

TEST_P(ChangingShapes, AThousandGrowingConcatenationsShareAFewKernels) {
  const Handle row = Numbers({1, 50}, random);
  for (const bool keeps_all : {false, true}) {
    const Counters counters;
    Handles histories = {row};
    for (int i = 0; i < 1000; ++i) {
      const Handle longer = Concat(histories.back(), row, 0);
      (keeps_all ? histories.emplace_back() : histories.back()) = longer;
    }
    const std::vector<float> values = histories.back().values();
    EXPECT_EQ(counters.flushes(), 1);
    ASSERT_EQ(values.size(), 1001 * 50);
    EXPECT_EQ(std::vector(values.end() - 50, values.end()), row.values());
    WaitForBackgroundCompiler();
    EXPECT_LT(counters[KEEN_COUNTER_COMPILATIONS], 20);
  }
}

TEST_P(ChangingShapes, AppendingGrowsOnlyWhatNothingElseHolds) {
  Handle history = Repeat(0.0F, 20000);
  Handles earlier;
  for (int i = 1; i <= 300; ++i) {
    if (i % 50 == 0) earlier.push_back(history);
    history = Concat(history, Repeat(static_cast<float>(i), 2), 0);
    TFE_ContextAsyncWait(context, ExpectOk());
  }
  const std::vector<float> values = history.values();
  for (int i = 0; i < 600; ++i) ASSERT_EQ(values.at(20000 + i), 1 + i / 2);
  for (const Handle& old : earlier)
    EXPECT_EQ(old.values(), std::vector(values.begin(), values.begin() + old.dims()[0]));
}

TEST_P(ChangingShapes, ResultsKeepTheirBitsWhileTheirCodeImproves) {
  const Handle weights = context.Run("Sin", {Numbers({200, 90}, random)});
  Handles inputs;
  for (const int64_t length : {60, 70, 80})
    inputs.push_back(context.Run("Cos", {Numbers({length, 200}, random)}));
  TFE_ContextAsyncWait(context, ExpectOk());
  for (const Handle& x : inputs) Layer(x, weights).Resolve();
  const std::vector<float> first = Layer(inputs.back(), weights).values();
  for (int run = 0; run < 300; ++run) {
    if (run % 100 == 99) WaitForBackgroundCompiler();
    ASSERT_EQ(Layer(inputs.back(), weights).values(), first);
  }
  const Counters counters;
  Layer(inputs.back(), weights).Resolve();
  EXPECT_LT(counters[KEEN_COUNTER_INTERPRETED_LAUNCHES], counters[KEEN_COUNTER_LAUNCHES]);
}

#if !defined(__SANITIZE_THREAD__)
TEST_P(ChangingShapes, AChildCompilesWhateverItsParentWasCompiling) {
  const Handle weights = Numbers({300, GetParam() == "auto" ? 100 : 104}, random);
  const auto run_until = [&](KEEN_Counter counter) {
    const Counters counters;
    for (int64_t length = 200; length < 700 && counters[counter] <= 0; ++length)
      context.Run("Exp", {Layer(Numbers({length, 300}, random), weights)}).Resolve();
  };
  run_until(KEEN_COUNTER_PENDING_COMPILATIONS);
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    const Counters counters;
    run_until(KEEN_COUNTER_FAILED_COMPILATIONS);
    WaitForBackgroundCompiler();
    _exit(static_cast<int>(counters[KEEN_COUNTER_FAILED_COMPILATIONS]));
  }
  int status = -1;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
}
#endif

}  // namespace
}  // namespace keen::test
