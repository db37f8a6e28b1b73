#include "tensorflow/c/c_api_experimental.h"
#include "test/api_checks/support.h"

namespace keen::test {
namespace {

TEST(Collective, AllReduceBetweenTwoCpus) {
  Context context(2);
  InThreads(2, [&](int i) {
    Handle x = i ? Vector({3, 2}) : Vector({1, 6});
    EXPECT_THAT(Collective{.instance = 1}.On(context, i, x).Run().values(), ElementsAre(4, 8));
    EXPECT_THAT((Collective{.instance = 2, .final = "Div"}).On(context, i, x).Run().values(),
                ElementsAre(2, 4));
    EXPECT_THAT((Collective{.instance = 3, .merge = "Max"}).On(context, i, x).Run().values(),
                ElementsAre(3, 6));
    Handle again = Collective{.instance = 1}.On(context, i, x).Run();  // a key may be used again
    EXPECT_THAT(again.values(), ElementsAre(4, 8));
    EXPECT_EQ(again.device(), Cpu(i));
  });
}

TEST(Collective, GatherAndBroadcast) {
  Context context(2);
  InThreads(2, [&](int i) {
    if (i == 0) Linger(100);  // order follows device names, not arrival
    Op gather(context, "CollectiveGatherV2", {Vector({i + 1.0F}), Scalar(2), Scalar(1), Scalar(1)});
    EXPECT_THAT(gather.InputList({}).On(Cpu(i)).Run().values(), ElementsAre(1, 2));
    Op cast =
        i ? Op(context, "CollectiveBcastSendV2", {Vector({7, 8}), Scalar(2), Scalar(1), Scalar(2)})
          : Op(context, "CollectiveBcastRecvV2",
               {Scalar(2), Scalar(1), Scalar(2), Vector<int>({2})});
    EXPECT_THAT(cast.Type("T", TF_FLOAT).On(Cpu(i)).Run().values(), ElementsAre(7, 8));
  });
}

TEST(Collective, AMemberThatDropsItsResultStillTakesPart) {
  Context context(2);
  std::thread other([&] { Collective{}.On(context, 1, Scalar(1.0F)).Run(); });
  EXPECT_THAT(Collective{}.On(context, 0, Scalar(2.0F)).Run().values(), ElementsAre(3));
  other.join();
}

TEST(Collective, TimeoutEndsALonelyWait) {
  Context context(2);
  EXPECT_THAT(Collective{}.On(context, 0, Scalar(1.0F)).Float("timeout_seconds", 0.3F).Try(),
              HasCode(TF_DEADLINE_EXCEEDED));
  EXPECT_THAT(Op(context, "Neg", {Scalar(1.0F)}).Try(), IsOk());
}

TEST(Collective, AbortFailsWaitingAndLaterOps) {
  Context context(2);
  std::thread later([&] {
    Linger(300);
    Status why;
    TF_SetStatus(why, TF_UNAVAILABLE, "peer went home");
    TFE_AbortCollectiveOps(context, why);
  });
  Status status = Collective{}.On(context, 0, Scalar(1.0F)).Try();
  later.join();
  EXPECT_THAT(status, HasCode(TF_UNAVAILABLE));
  EXPECT_THAT(status, Says("peer went home"));
  EXPECT_THAT((Collective{.group = 2, .instance = 2}).On(context, 0, Scalar(1.0F)).Try(),
              HasCode(TF_UNAVAILABLE));
  Context fresh(2);
  InThreads(2, [&](int i) { EXPECT_THAT(Collective{}.On(fresh, i, Scalar(1.0F)).Try(), IsOk()); });
}

}  // namespace
}  // namespace keen::test
