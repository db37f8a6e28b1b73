#include <atomic>
#include <latch>
#include <set>

#include "unittests/runtime/eager/support.h"

namespace keen::test {
namespace {

class Cancellation : public testing::Test {
 protected:
  // The callback's token, or -1 if it was refused.
  TFE_CancellationToken Register(std::function<void()>& action) const {
    const TFE_CancelCallback callback{
        [](void* function) { (*static_cast<std::function<void()>*>(function))(); }, &action};
    const TFE_CancellationToken token = TFE_CancellationManagerGetToken(manager);
    return TFE_CancellationManagerRegisterCallback(manager, token, &callback, "test") ? token : -1;
  }

  int calls = 0;
  std::function<void()> count = [this] { ++calls; };
  Canceller manager;
};

TEST_F(Cancellation, RunsEachCallbackOnce) {
  const std::array tokens = {Register(count), Register(count), Register(count), Register(count)};
  EXPECT_EQ(std::set(tokens.begin(), tokens.end()).size(), tokens.size());
  EXPECT_TRUE(TFE_CancellationManagerDeregisterCallback(manager, tokens[0]));
  EXPECT_TRUE(TFE_CancellationManagerTryDeregisterCallback(manager, tokens[1]));
  EXPECT_FALSE(TFE_CancellationManagerIsCancelled(manager));
  manager.Cancel();
  EXPECT_EQ(calls, 2);
  EXPECT_TRUE(TFE_CancellationManagerIsCancelled(manager));
  EXPECT_FALSE(TFE_CancellationManagerIsCancelling(manager));
  EXPECT_EQ(Register(count), -1);
  EXPECT_FALSE(TFE_CancellationManagerDeregisterCallback(manager, tokens[2]));
  EXPECT_FALSE(TFE_CancellationManagerTryDeregisterCallback(manager, tokens[3]));
  manager.Cancel();
  manager.reset();
  EXPECT_EQ(calls, 2);
}

TEST_F(Cancellation, DeletingTheManagerRunsItsCallbacks) {
  Register(count);
  manager.reset();
  EXPECT_EQ(calls, 1);
}

TEST_F(Cancellation, ACallbackMayUseAndDeleteItsManager) {
  std::function<void()> reenter = [&] {
    EXPECT_TRUE(TFE_CancellationManagerIsCancelling(manager));
    EXPECT_FALSE(TFE_CancellationManagerIsCancelled(manager));
    EXPECT_FALSE(TFE_CancellationManagerDeregisterCallback(manager, 0));
    manager.Cancel();
    manager.reset();
  };
  Register(reenter);
  Register(count);
  manager.Cancel();
  EXPECT_EQ(calls, 1);
}

TEST_F(Cancellation, DeregisteringWaitsForARunningCallback) {
  std::latch has_started(1);
  std::atomic<bool> has_finished = false;
  std::function<void()> slow = [&] {
    has_started.count_down();
    Linger();
    has_finished = true;
  };
  const TFE_CancellationToken token = Register(slow);
  const std::jthread canceller([&] { manager.Cancel(); });
  has_started.wait();
  EXPECT_FALSE(TFE_CancellationManagerDeregisterCallback(manager, token));
  EXPECT_TRUE(has_finished);
}

TEST_F(Cancellation, SparesPlainOps) {
  const Context context;
  manager.Cancel();
  EXPECT_THAT(Op(context, "Neg", {Scalar(1.0F)}).CancelledBy(manager).Run().values(),
              ElementsAre(-1));
}

TEST_F(Cancellation, ReachesAQueuedOp) {
  const Context context(2);
  const ScopedExecutor executor(context);
  const Handle waiting = Collective{}.On(context, 0, Scalar(1.0F)).CancelledBy(manager).Run();
  manager.Cancel();
  manager.reset();
  EXPECT_THAT(TryResolve(waiting), HasCode(TF_CANCELLED));
  EXPECT_THAT(executor.Wait(), HasCode(TF_CANCELLED));
  TFE_ExecutorClearError(executor);
  Gate gate(context);
  gate.Open();
  EXPECT_THAT(gate.value().values(), ElementsAre(3));
}

}  // namespace
}  // namespace keen::test
