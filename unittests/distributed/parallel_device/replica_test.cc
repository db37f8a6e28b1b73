// How replicas run: fusion, threads, failure and cancellation.
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "unittests/c_api/support/loan.h"
#include "unittests/distributed/parallel_device/support.h"

namespace keen::test {
namespace {

int ReplicaThreads() {
  int count = 0;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    std::string name;
    std::ifstream(task.path() / "comm") >> name;
    count += name == "keen-replica" ? 1 : 0;
  }
  return count;
}

class Replicas : public ParallelTest {
 protected:
  // Guarded(ok, stalls, x) asserts `ok`, loops for as long as `stalls`, and then all-reduces `x`.
  void AddGuarded(float timeout_seconds = 0) const {
    Add(Def("Holds").In("flag", TF_BOOL).Out("flag", TF_BOOL));
    const auto text = [](const char* value) {
      Attr attr;
      attr.value.set_s(value);
      return attr;
    };
    Attr timeout;
    timeout.value.set_f(timeout_seconds);
    const Attr holds = Attr::Function("Holds");
    Add(Def("Guarded")
            .In("ok", TF_BOOL)
            .In("stalls", TF_BOOL)
            .In("x")
            .Const("one", TF_INT32, {1})
            .Const("two", TF_INT32, {2})
            .Node("guard", "Assert", {"ok", "x"}, {{"T", DTypes{TF_FLOAT}}})
            .Node("stall", "While", {"stalls"},
                  {{"T", DTypes{TF_BOOL}}, {"cond", holds}, {"body", holds}})
            .Node("sum", "CollectiveReduceV2",
                  {"x", "two:output:0", "one:output:0", "one:output:0", "^guard", "^stall"},
                  {{"T", TF_FLOAT},
                   {"merge_op", text("Add")},
                   {"final_op", text("Id")},
                   {"timeout_seconds", timeout}})
            .Out("sum:data:0"));
  }
  // The replicas that fail and stall, or -1.
  Op Guarded(int failing, int stalling) const {
    return parallel.Placed(
        "Guarded",
        {parallel.Pack({Scalar<uint8_t>(failing != 0), Scalar<uint8_t>(failing != 1)}),
         parallel.Pack({Scalar<uint8_t>(stalling == 0), Scalar<uint8_t>(stalling == 1)}), x});
  }
  void ExpectWorking() const {
    EXPECT_THAT(parallel.Values(AllReduce(parallel, x, 2).Run()), ElementsAre(5, 5));
  }
  Handle Chain(const Handle& value) const {
    return parallel.Run("Neg", {parallel.Run("AddV2", {parallel.Run("Square", {value}), value})});
  }
};
KEEN_TEST_WITH_BOTH_CALLERS(Replicas);

TEST_P(Replicas, FuseAndShareOneKernel) {
  const ScopedOption tier("KEEN_JIT", "always");
  const int64_t size = GetParam() == kSync ? 137 : 139;  // that no other test has compiled
  const Handle input = parallel.Pack({Repeat(2.0F, size), Repeat(3.0F, size)});
  const Counters counters;
  const Handles results = parallel.Unpack(Chain(input));
  EXPECT_EQ(counters.flushes(), 0);
  EXPECT_THAT(results[1], IsFilled(-12.0F, size));
  EXPECT_EQ(counters.flushes(), 2);
  EXPECT_THAT(results[0], IsFilled(-6.0F, size));
  EXPECT_EQ(counters.flushes(), 2);
  EXPECT_EQ(counters[KEEN_COUNTER_LAUNCHES], 2);
  EXPECT_LE(counters[KEEN_COUNTER_COMPILATIONS] + counters[KEEN_COUNTER_DISK_CACHE_HITS], 1);
}

TEST_P(Replicas, FuseWithTheFunctionsTheyCall) {
  const ScopedOption tier("KEEN_JIT", "always");
  Add(Unary("Squared", "Square"));
  const Counters counters;
  EXPECT_THAT(parallel.Values(Chain(parallel.Run("Squared", {parallel.Run("Neg", {x})}))),
              ElementsAre(-20, -90));
  EXPECT_EQ(counters[KEEN_COUNTER_LAUNCHES], 2);
}

TEST_P(Replicas, CutAtTheSamePlaceInEveryStep) {
  const auto step = [&] {
    const Handle sum = AllReduce(parallel, Chain(x), 2).Run();
    EXPECT_THAT(parallel.Unpack(parallel.Run("Sub", {sum, x}))[0].values(), ElementsAre(-20));
  };
  step();
  const Counters counters;
  for (int i = 0; i < 10; ++i) step();
  EXPECT_EQ(counters.flushes(), 40);
  EXPECT_EQ(counters.new_plans(), 0);
}

TEST_P(Replicas, RunWhenTheContextIsWaitedForOrTheTraceIsLong) {
  Handle value = Chain(x);
  const Counters counters;
  EXPECT_THAT(WaitForAll(context), IsOk());
  EXPECT_EQ(counters.flushes(), 2);
  for (int i = 0; i < 3000; ++i) value = parallel.Run("AddV2", {value, x});
  EXPECT_EQ(counters.flushes(), 4);  // one cut, at twice the bound
  EXPECT_THAT(parallel.Values(value), ElementsAre(5994, 8988));
}

TEST_P(Replicas, MayUseEachOthersPendingValues) {
  const Handles parts = parallel.Unpack(parallel.Run("Neg", {x}));
  const Handle swapped = parallel.Pack({parts[1], parts[0]});
  Add(Unary("Squared", "Square"));
  EXPECT_THAT(parallel.Values(parallel.Run("Squared", {swapped})), ElementsAre(9, 4));
}

TEST_P(Replicas, DoNotReadLentMemoryLater) {
  for (const int64_t size : {kSmall, kLarge}) {
    Loan loan(size, 2);
    const Handle lent = loan.AsHandle(context, ExpectOk());
    const Handle result = parallel.Run("Neg", {parallel.Pack({lent, lent})});
    loan.Fill(7);
    EXPECT_THAT(parallel.Unpack(result)[1], IsFilled(-2.0F, size));
  }
}

TEST_P(Replicas, HaveThreadsOnlyAroundOpsThatMayBlock) {
  ExpectWorking();
  ASSERT_TRUE(Eventually([] { return ReplicaThreads() == 0; }));
  const Handle pending = Chain(x);
  EXPECT_EQ(ReplicaThreads(), 0);
  EXPECT_THAT(parallel.Values(pending), ElementsAre(-6, -12));
}

#if !__has_feature(thread_sanitizer)  // which refuses threads in the child of a fork
TEST_P(Replicas, WorkInTheChildOfAFork) {
  ExpectWorking();
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    ExpectWorking();
    _exit(HasFailure() ? 1 : 0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}
#endif

TEST_P(Replicas, AnOrdinaryOpThatFailsNamesItsReplica) {
  const Handle divisor = parallel.Pack({Scalar(1), Scalar(0)});
  EXPECT_THAT(parallel.Placed("Div", {divisor, divisor}).Try(), AllOf(IsInvalid(), Says(Cpu(1))));
  ExpectWorking();
}

TEST_P(Replicas, OneThatFailsCancelsTheOthersButNotTheCallersManager) {
  AddGuarded();
  const Canceller canceller;
  for (const int failing : {0, 1}) {
    for (const int stalling : {-1, 1 - failing}) {
      EXPECT_THAT(Guarded(failing, stalling).CancelledBy(canceller).Try(),
                  AllOf(IsInvalid(), Says("assertion failed"), Says(Cpu(failing))));
      EXPECT_THAT(parallel.Values(Guarded(-1, -1).CancelledBy(canceller).Run()), ElementsAre(5, 5));
    }
  }
}

TEST_P(Replicas, OneThatStallsIsNamedByTheTimeout) {
  AddGuarded(/*timeout_seconds=*/0.02);
  for (const int stalling : {1, 0}) {
    EXPECT_THAT(Guarded(-1, stalling).Try(),
                AllOf(HasCode(TF_DEADLINE_EXCEEDED), Says("missing: " + Cpu(stalling))));
    ExpectWorking();
  }
}

TEST_P(Replicas, OneWithAWrongShapeIsNamed) {
  const Parallel three(context, {Cpu(0), Cpu(1), Cpu(2)}, 1);
  for (int odd = 0; odd < 3; ++odd) {
    Handles parts(3, Scalar(1.0F));
    const Handle right = three.Pack(parts);
    parts[odd] = Vector({1, 2});
    EXPECT_THAT(AllReduce(three, three.Pack(parts), 3).Try(),
                AllOf(IsInvalid(), Says("disagree: " + Cpu(odd) + " has f32[2]")));
    EXPECT_THAT(three.Values(AllReduce(three, right, 3).Run()), ElementsAre(3, 3, 3));
  }
}

TEST_P(Replicas, TheCallersManagerCancelsThemAll) {
  AddGuarded();
  const Canceller canceller;
  const std::jthread later([&] {
    Linger();
    canceller.Cancel();
  });
  EXPECT_THAT(Guarded(-1, 1).CancelledBy(canceller).Try(), HasCode(TF_CANCELLED));
  EXPECT_THAT(Guarded(-1, -1).CancelledBy(canceller).Try(), HasCode(TF_CANCELLED));
  ExpectWorking();
}

}  // namespace
}  // namespace keen::test
