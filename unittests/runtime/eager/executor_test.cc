#include <atomic>

#include "unittests/runtime/eager/support.h"

namespace keen::test {
namespace {

bool IsAsync(TFE_Context* context) {
  return TFE_ExecutorIsAsync(Executor(TFE_ContextGetExecutorForThread(context)));
}

TEST(ExecutorChoice, FollowsTheOptionsAndThenTheThread) {
  const Context context;
  EXPECT_FALSE(IsAsync(context));
  {
    const ScopedExecutor executor(context);
    EXPECT_TRUE(IsAsync(context));
    EXPECT_TRUE(IsAsync(context));
    InThreads(1, [&](int) { EXPECT_FALSE(IsAsync(context)); });
  }
  EXPECT_FALSE(IsAsync(context));

  const Context queued(1, kAsync);
  InThreads(1, [&](int) { EXPECT_TRUE(IsAsync(queued)); });
  const ScopedExecutor plain(queued, Executor(TFE_NewExecutor(false, true, 1)));
  EXPECT_THAT(DivideByZero(queued).Try(), IsInvalid());
  EXPECT_THAT(plain.Wait(), IsOk());
}

class Async : public testing::Test {
 protected:
  const Context context{2};
  const Handle one = Scalar(1.0F);
  const Variable total = [&] {
    Variable variable(context);
    variable.Assign(Scalar(0.0F));
    return variable;
  }();
  const ScopedExecutor executor{context};
};

TEST_F(Async, PendingHandlesKnowTheirDTypeAndDevice) {
  Gate gate(context);
  const Handle result = Op(context, "Neg", {gate.value()}).On(Cpu(1)).Run();
  const Handle copy = CopyTo(context, result, "CPU:0");
  EXPECT_EQ(result.dtype(), TF_FLOAT);
  EXPECT_EQ(result.device(), Cpu(1));
  EXPECT_EQ(copy.device(), Cpu(0));
  const std::jthread reader([&] {
    EXPECT_THAT(result.dims(), IsEmpty());
    EXPECT_EQ(*static_cast<float*>(TFE_TensorHandleDevicePointer(copy, ExpectOk())), -3);
  });
  Linger();
  gate.Open();
}

TEST_F(Async, CopiesOfCopiesOfAPendingHandleNeedNoStack) {
  Gate gate(context);
  Handle copy = CopyTo(context, gate.value(), Cpu(1));
  for (int i = 0; i < 200000; ++i) copy = CopyTo(context, copy, Cpu(i % 2));
  gate.Open();
  EXPECT_EQ(copy.device(), Cpu(1));
  EXPECT_THAT(copy.values(), ElementsAre(3));
}

TEST_F(Async, KeepsTheOrderOfIssue) {
  Gate gate(context);
  const Handle before = total.Read();
  total.Add(gate.value());
  const Handle between = total.Read();
  total.Assign(one);
  gate.Open();
  EXPECT_THAT(total.Read().values(), ElementsAre(1));
  EXPECT_THAT(between.values(), ElementsAre(3));
  EXPECT_THAT(before.values(), ElementsAre(0));
}

TEST_F(Async, OthersRunMeanwhileAndWaitOnlyForTheirInputs) {
  Gate gate(context);
  InThreads(1, [&](int) { EXPECT_THAT(context.Run("Neg", {one}).values(), ElementsAre(-1)); });
  const ScopedExecutor second(context);
  EXPECT_THAT(context.Run("Neg", {one}).values(), ElementsAre(-1));
  const Handle queued = context.Run("Square", {gate.value()});
  const std::jthread synchronous(
      [&] { EXPECT_THAT(context.Run("Neg", {queued}).values(), ElementsAre(-9)); });
  Linger();
  gate.Open();
}

TEST_F(Async, LimitHoldsTheCallerBack) {
  std::atomic<int> issued = 0;
  const std::jthread producer([&] {
    const ScopedExecutor limited(context, Executor(3));
    Handle x = Collective{}.On(context, 0, one).Run();
    for (issued = 1; issued < 10; ++issued) x = context.Run("AddV2", {x, one});
    EXPECT_THAT(x.values(), ElementsAre(11));
  });
  EXPECT_TRUE(Eventually([&] { return issued >= 3; }));
  Linger();
  EXPECT_EQ(issued, 3);
  Collective{}.On(context, 1, one).Run();
}

TEST_F(Async, ErrorsOfTheSignatureComeAtOnceAndDoNotStick) {
  for (const bool is_queued : {false, true}) {
    Gate gate(context);
    if (!is_queued) {
      gate.Open();
      EXPECT_THAT(executor.Wait(), IsOk());
    }
    EXPECT_THAT(context.Try("AddV2", {one, Scalar(1)}), IsInvalid());
    EXPECT_THAT(context.Try("Cast", {one}), HasCode(TF_NOT_FOUND));
    EXPECT_THAT(Op(context, "Neg", {one}).On(Cpu(7)).Try(), IsInvalid());
    EXPECT_THAT(Op(context, "Neg", {one}).Try(0), IsInvalid());
  }
  EXPECT_THAT(executor.Wait(), IsOk());
}

TEST_F(Async, ErrorsOfShapesAndValuesStickUntilCleared) {
  for (Op op : {DivideByZero(context), Op(context, "AddV2", {Vector({1, 2}), Vector({1, 2, 3})})}) {
    EXPECT_THAT(op.Try(), IsOk());
    EXPECT_THAT(executor.Wait(), IsInvalid());
    EXPECT_THAT(context.Try("Neg", {one}), IsInvalid());
    EXPECT_THAT(executor.Wait(), IsInvalid());
    TFE_ExecutorClearError(executor);
    EXPECT_THAT(executor.Wait(), IsOk());
    EXPECT_THAT(context.Run("Neg", {one}).values(), ElementsAre(-1));
  }
}

TEST_F(Async, AnErrorDiscardsWhatWasQueuedAfterIt) {
  Gate gate(context);
  total.Add(one);
  DivideByZero(context).Run();
  total.Add(Scalar(10.0F));
  const Handle unrelated = context.Run("Neg", {one});
  gate.Open();
  EXPECT_THAT(executor.Wait(), IsInvalid());
  InThreads(1, [&](int) { EXPECT_THAT(total.Read().values(), ElementsAre(1)); });
  TFE_ExecutorClearError(executor);
  EXPECT_THAT(gate.value().values(), ElementsAre(3));
  EXPECT_THAT(TryResolve(unrelated), IsInvalid());
}

TEST_F(Async, PoisonLastsAndSpreads) {
  const Handle bad = DivideByZero(context).Run();
  EXPECT_THAT(executor.Wait(), IsInvalid());
  TFE_ExecutorClearError(executor);
  EXPECT_EQ(bad.dtype(), TF_INT32);
  EXPECT_EQ(bad.device(), Cpu(0));
  const auto is_the_error = AllOf(IsInvalid(), Says("Div"));
  EXPECT_THAT(TryResolve(bad), is_the_error);
  const Status of_shape;
  EXPECT_EQ(TFE_TensorHandleNumDims(bad, of_shape), -1);
  EXPECT_THAT(of_shape, is_the_error);
  const Status of_handle;
  TFE_TensorHandleGetStatus(bad, of_handle);
  EXPECT_THAT(of_handle, is_the_error);
  EXPECT_THAT(context.Try("Neg", {bad}), is_the_error);
  InThreads(1, [&](int) { EXPECT_THAT(context.Try("Neg", {bad}), is_the_error); });
  EXPECT_THAT(executor.Wait(), IsOk());
}

TEST_F(Async, ThreadsThatShareItShareItsError) {
  InThreads(1, [&](int) {
    const ScopedExecutor same(context, executor);
    DivideByZero(context).Run();
  });
  EXPECT_THAT(executor.Wait(), IsInvalid());
  EXPECT_THAT(context.Try("Neg", {one}), IsInvalid());
  const ScopedExecutor other(context);
  EXPECT_THAT(context.Try("Neg", {one}), IsOk());
}

TEST_F(Async, ContextWaitCoversEveryThreadAndClears) {
  DivideByZero(context).Run();
  InThreads(1, [&](int) { EXPECT_THAT(WaitForAll(context), IsInvalid()); });
  EXPECT_THAT(WaitForAll(context), IsOk());
  EXPECT_THAT(context.Try("Neg", {one}), IsOk());

  const Context queued(1, kAsync);
  DivideByZero(queued).Run();
  EXPECT_THAT(WaitForAll(queued), IsInvalid());
  EXPECT_THAT(WaitForAll(queued), IsOk());
}

TEST_F(Async, DeletingItFinishesItsQueue) {
  const std::jthread peer([&] {
    Linger();
    Collective{}.On(context, 1, one).Run();
  });
  {
    const ScopedExecutor brief(context);
    total.Add(Collective{}.On(context, 0, one).Run());
  }
  EXPECT_THAT(total.Read().values(), ElementsAre(2));
}

TEST_F(Async, QueuesALongChainBehindABlockedOp) {
  constexpr int kLength = 300000;
  Gate gate(context);
  Handle x = gate.value();
  Op add(context, "AddV2");
  for (int i = 0; i < kLength; ++i) x = add.Input(x).Input(one).Run();
  gate.Open();
  EXPECT_THAT(x.values(), ElementsAre(kLength + 3));
}

TEST(AsyncContext, OpsAndHandlesOutliveIt) {
  Context context(1, kAsync);
  const Handle pending = Op(context, "Neg", {Scalar(1.0F)}).Run();
  Op square(context, "Square", {pending});
  Op collective = Collective{}.On(context, 0, pending);
  context.reset();
  EXPECT_EQ(pending.device(), Cpu(0));
  EXPECT_THAT(square.Run().values(), ElementsAre(1));
  EXPECT_THAT(TryResolve(collective.Run()), HasCode(TF_CANCELLED));
}

}  // namespace
}  // namespace keen::test
