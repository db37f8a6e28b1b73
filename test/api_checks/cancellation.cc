#include "test/api_checks/support.h"

namespace keen::test {
namespace {

TEST(Cancellation, CallbacksRunOnceUnlessRemoved) {
  Canceller m;
  int kept = 0, removed = 0;
  auto count = [](void* n) { ++*static_cast<int*>(n); };
  TFE_CancelCallback a{count, &kept}, b{count, &removed};
  TFE_CancellationToken first = TFE_CancellationManagerGetToken(m),
                        second = TFE_CancellationManagerGetToken(m);
  EXPECT_NE(first, second);
  EXPECT_FALSE(TFE_CancellationManagerIsCancelled(m));
  EXPECT_TRUE(TFE_CancellationManagerRegisterCallback(m, first, &a, "a"));
  EXPECT_TRUE(TFE_CancellationManagerRegisterCallback(m, second, &b, "b"));
  EXPECT_TRUE(TFE_CancellationManagerDeregisterCallback(m, second));
  m.Cancel();
  m.Cancel();
  EXPECT_EQ(kept, 1);
  EXPECT_EQ(removed, 0);
  EXPECT_TRUE(TFE_CancellationManagerIsCancelled(m));
  EXPECT_FALSE(TFE_CancellationManagerIsCancelling(m));
  EXPECT_FALSE(
      TFE_CancellationManagerRegisterCallback(m, TFE_CancellationManagerGetToken(m), &b, "late"));
  EXPECT_EQ(removed, 0);
  EXPECT_FALSE(TFE_CancellationManagerDeregisterCallback(m, first));
}

TEST(Cancellation, CancelledManagerStopsAFunction) {
  Context context;
  AddFunctions(context, {"twice"});
  Canceller m;
  EXPECT_THAT(Op(context, "Twice", {Scalar(1.0F)}).CancelledBy(m).Try(), IsOk());
  m.Cancel();
  EXPECT_THAT(Op(context, "Twice", {Scalar(1.0F)}).CancelledBy(m).Try(), HasCode(TF_CANCELLED));
  EXPECT_THAT(Op(context, "Twice", {Scalar(1.0F)}).Try(), IsOk());
}

TEST(Cancellation, InterruptsALongLoop) {
  Context context;
  AddFunctions(context, {"loop_cond", "loop_body"});
  Canceller m;
  std::thread later([&] {
    Linger(300);
    m.Cancel();
  });
  // Counts through every int32, far longer than the wait above.
  EXPECT_THAT(Op(context, "While")
                  .InputList({Scalar(1), Scalar(0), Scalar(1.0F)})
                  .Function("cond", "LoopGoesOn")
                  .Function("body", "LoopStep")
                  .CancelledBy(m)
                  .Try(3),
              HasCode(TF_CANCELLED));
  later.join();
  EXPECT_THAT(Op(context, "Neg", {Scalar(1.0F)}).Try(), IsOk());
}

}  // namespace
}  // namespace keen::test
