#include "test/api_checks/support.h"

namespace keen::test {
namespace {

TEST(Executor, ModeFollowsOptionsAndThread) {
  auto is_async = [](TFE_Context* context) {
    TFE_Executor* executor = TFE_ContextGetExecutorForThread(context);
    bool answer = TFE_ExecutorIsAsync(executor);
    TFE_DeleteExecutor(executor);  // only the wrapper
    return answer;
  };
  Context plain, queued(1, kAsync);
  EXPECT_FALSE(is_async(plain));
  EXPECT_TRUE(is_async(queued));
  EXPECT_TRUE(is_async(queued));
  {
    ScopedExecutor executor(plain);
    EXPECT_TRUE(is_async(plain));
    InThreads(1, [&](int) { EXPECT_FALSE(is_async(plain)); });
  }
  EXPECT_FALSE(is_async(plain));
}

TEST(Executor, AsyncChainOutlivesItsHandles) {
  Context context(1, kAsync);
  Handle x = Scalar(0.0F);
  for (int i = 0; i < 500; ++i) x = Op(context, "AddV2", {x, Scalar(1.0F)}).Run();
  EXPECT_EQ(x.dtype(), TF_FLOAT);
  EXPECT_THAT(x.values(), ElementsAre(500));
}

TEST(Executor, AsyncReportsMalformedOpsAtOnce) {
  Context context;
  ScopedExecutor executor(context);
  EXPECT_THAT(Op(context, "AddV2", {Scalar(1.0F), Scalar(1)}).Try(), IsInvalid());
  EXPECT_THAT(Op(context, "Neg", {Scalar(1.0F)}).On(Cpu(7)).Try(), IsInvalid());
  EXPECT_THAT(executor.Wait(), IsOk());
}

TEST(Executor, AsyncErrorSticksEvenIfTheResultIsDropped) {
  Context context;
  ScopedExecutor executor(context);
  EXPECT_THAT(DivideByZero(context).Try(), IsOk());
  EXPECT_THAT(executor.Wait(), IsInvalid());
  EXPECT_THAT(Op(context, "Neg", {Scalar(1.0F)}).Try(), IsInvalid());
  EXPECT_THAT(executor.Wait(), IsInvalid());
  TFE_ExecutorClearError(executor);
  EXPECT_THAT(executor.Wait(), IsOk());
  EXPECT_THAT(Op(context, "Neg", {Scalar(1.0F)}).Run().values(), ElementsAre(-1));
}

TEST(Executor, PoisonedHandleStaysPoisoned) {
  Context context;
  ScopedExecutor executor(context);
  Handle bad = DivideByZero(context).Run();
  EXPECT_THAT(TryResolve(bad), IsInvalid());
  executor.Wait();
  TFE_ExecutorClearError(executor);
  EXPECT_THAT(TryResolve(bad), IsInvalid());
  Status status;
  EXPECT_EQ(TFE_TensorHandleNumDims(bad, status), -1);
  EXPECT_THAT(status, IsInvalid());
  EXPECT_EQ(bad.dtype(), TF_INT32);
  TFE_TensorHandle* output = nullptr;
  int count = 1;
  Status used;
  TFE_Execute(Op(context, "Neg", {bad}), &output, &count, used);
  EXPECT_THAT(used.code() == TF_OK ? TryResolve(Handle(output)) : used, IsInvalid());
}

TEST(Executor, ErrorDiscardsLaterWorkAndKeepsEarlier) {
  Context context(2);
  Variable v = Assigned(Variable(context), Scalar(0.0F));
  ScopedExecutor executor(context);
  Handle gate = Collective{}.On(context, 0, Scalar(1.0F)).Run();
  v.Add(Scalar(1.0F));
  DivideByZero(context).Run();
  v.Add(Scalar(10.0F));
  Handle unrelated = Op(context, "Neg", {Scalar(1.0F)}).Run();
  InThreads(1, [&](int) { Collective{}.On(context, 1, Scalar(2.0F)).Run(); });
  EXPECT_THAT(executor.Wait(), IsInvalid());
  EXPECT_THAT(TryResolve(unrelated), IsInvalid());
  TFE_ExecutorClearError(executor);
  EXPECT_THAT(gate.values(), ElementsAre(3));
  EXPECT_THAT(v.Read().values(), ElementsAre(1));
}

TEST(Executor, InFlightLimitBlocksTheCaller) {
  Context context(2);
  std::atomic<int> issued{0};
  std::thread producer([&] {
    ScopedExecutor executor(context, Executor(2));
    Handle x = Collective{}.On(context, 0, Scalar(1.0F)).Run();
    for (issued = 1; issued < 20; ++issued) x = Op(context, "AddV2", {x, Scalar(1.0F)}).Run();
    EXPECT_THAT(x.values(), ElementsAre(22));
  });
  EXPECT_TRUE(Eventually([&] { return issued >= 1; }));
  Linger(300);
  EXPECT_LE(issued, 2);
  Collective{}.On(context, 1, Scalar(2.0F)).Run();
  producer.join();
}

TEST(Executor, ContextWaitReportsAndClears) {
  Context context(1, kAsync);
  DivideByZero(context).Run();
  EXPECT_THAT(WaitForAll(context), IsInvalid());
  EXPECT_THAT(WaitForAll(context), IsOk());
  EXPECT_THAT(Op(context, "Neg", {Scalar(1.0F)}).Run().values(), ElementsAre(-1));
}

}  // namespace
}  // namespace keen::test
