// Workers that are killed or stopped. A hang is the failure that these look for.
#include <csignal>

#include "unittests/distributed/cluster/support.h"

namespace keen::test {
namespace {

class FailureTest : public testing::Test {
 protected:
  explicit FailureTest(const char* timeout_ms = "60000")
      : timeout("KEEN_CLUSTER_TIMEOUT_MS", timeout_ms) {
    for (const int task : {1, 2}) cluster.Spawn(task);
    EXPECT_THAT(cluster.TryConnect(context, 60'000), IsOk());
    Variable(context, "kept", cluster.Device(1)).Assign(Scalar(7.F));
    ExpectAllReduceWorks();
  }

  Handles StartAllReduce(const Handle& value, const std::vector<int>& tasks) const {
    Handles results;
    for (const int task : tasks)
      results.push_back(AllReduce(context, value, 2).On(cluster.Device(task)).Run());
    return results;
  }
  void ExpectAllReduceWorks() const {
    for (const Handle& sum : StartAllReduce(Scalar(1.F), {1, 2}))
      EXPECT_THAT(sum.values(), ElementsAre(2));
  }

  // Kills task 2 while `call` runs, and then replaces it.
  void KillDuring(const std::function<Status()>& call) {
    auto outcome = InBackground(call);
    Linger(200);
    cluster.processes[2]->End(SIGKILL);
    EXPECT_THAT(outcome.get(), Fails(TF_UNAVAILABLE, cluster.Task(2)));
    EXPECT_THAT(WaitForAll(context), Fails(TF_UNAVAILABLE, cluster.Task(2)));
    EXPECT_FALSE(TFE_ContextCheckAlive(context, cluster.Task(2).c_str(), ExpectOk()));

    cluster.Spawn(2);
    EXPECT_THAT(cluster.Update(context), IsOk());
    EXPECT_THAT(Variable(context, "kept", cluster.Device(1)).Read().values(), ElementsAre(7));
    ExpectAllReduceWorks();
  }

  const ScopedOption timeout;
  Cluster cluster{3};
  const Context context;
};

Status UntilItFails(const std::function<Status()>& call) {
  while (true) {
    if (Status status = call(); status.code() != TF_OK) return status;
  }
}

TEST_F(FailureTest, KilledInAnOp) {
  for (const Def& def : EndlessLoop()) AddFunction(context, def);
  const Handle never = Op(context, "While")
                           .InputList({Scalar(1.F)})
                           .Function("cond", "Always")
                           .Function("body", "Same")
                           .On(cluster.Device(2))
                           .Run();
  KillDuring([&] { return TryResolve(never); });
}

TEST_F(FailureTest, KilledInTransfers) {
  const Handle large = Repeat(1.F, 8'000'000);
  KillDuring([&] {
    return UntilItFails([&] {
      Status status;
      CopyTo(context, large, cluster.Device(2), status);
      return status;
    });
  });
  const Handle there = CopyTo(context, large, cluster.Device(2));
  KillDuring([&] { return UntilItFails([&] { return TryResolve(there); }); });
}

TEST_F(FailureTest, KilledBeforeItComesToAnAllReduce) {
  KillDuring([&] { return TryResolve(StartAllReduce(Scalar(1.F), {1})[0]); });
}

TEST_F(FailureTest, KilledWhileAnAllReduceMovesData) {
  const Handle large = Repeat(1.F, 8'000'000);
  StartAllReduce(large, {1, 2});
  EXPECT_THAT(WaitForAll(context), IsOk());
  KillDuring([&] {
    return UntilItFails([&] {
      const Handle sum = StartAllReduce(large, {1})[0];
      AllReduce(context, large, 2).On(cluster.Device(2)).Try();
      Status status;
      TFE_TensorHandleGetStatus(sum, status);
      return status;
    });
  });
}

struct StoppedTest : FailureTest {
  StoppedTest() : FailureTest("2000") {}
};

TEST_F(StoppedTest, EveryCallerTimesOut) {
  const Handle there = CopyTo(context, Scalar(1.F), cluster.Device(2));
  EXPECT_THAT(WaitForAll(context), IsOk());
  cluster.processes[2]->Signal(SIGSTOP);
  Linger();
  const Handle sum = StartAllReduce(Scalar(1.F), {1})[0];
  const Handle large = Repeat(1.F, 30'000'000);
  InThreads(3, [&](int caller) {
    Status status;
    if (caller == 0) CopyTo(context, large, cluster.Device(2), status);
    if (caller > 0) status = TryResolve(caller == 1 ? there : sum);
    EXPECT_THAT(status, Fails(TF_DEADLINE_EXCEEDED, cluster.Task(2))) << caller;
  });
  cluster.processes[2]->End(SIGKILL);
}

}  // namespace
}  // namespace keen::test
