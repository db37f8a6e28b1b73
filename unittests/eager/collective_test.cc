#include <cmath>

#include "tensorflow/c/c_api_experimental.h"
#include "unittests/c_api/support/loan.h"
#include "unittests/eager/support.h"

namespace keen::test {
namespace {

class Collectives : public testing::Test {
 protected:
  void ExpectWorking(const Collective& collective = {}) const {
    InThreads(collective.size, [&](int cpu) {
      EXPECT_THAT(collective.On(context, cpu, Scalar(1.0F)).Run().values(),
                  ElementsAre(collective.size));
    });
  }
  void Abort(TF_Code code) const {
    const Status reason;
    TF_SetStatus(reason, code, "a peer left");
    TFE_AbortCollectiveOps(context, reason);
    EXPECT_THAT(reason, HasCode(code));
  }

  const Context context{12};
  const Handle one = Scalar(1.0F);
};

TEST_F(Collectives, MergeAndFinishOnEachMembersDevice) {
  InThreads(3, [&](int cpu) {
    const auto reduce = [&](const char* merge, const char* final = "Id") {
      const Collective collective{.size = 3, .merge = merge, .final = final};
      const Handle result = collective.On(context, cpu, Vector<int>({cpu + 1, -cpu * cpu})).Run();
      EXPECT_EQ(result.device(), Cpu(cpu));
      return result.values<int>();
    };
    EXPECT_THAT(reduce("Add"), ElementsAre(6, -5));
    EXPECT_THAT(reduce("Mul"), ElementsAre(6, 0));
    EXPECT_THAT(reduce("Max"), ElementsAre(3, 0));
    EXPECT_THAT(reduce("Min"), ElementsAre(1, -4));
    EXPECT_THAT(reduce("Add", "Div"), ElementsAre(2, -1));
  });
}

TEST_F(Collectives, AddInTheOrderOfDeviceNames) {
  // (1e8 - 1e8) + 1 is the only order that keeps the 1.
  InThreads(3, [&](int i) {
    if (i == 1) Linger();
    const float value = std::array{1e8F, -1e8F, 1.0F}[i];
    EXPECT_THAT(Collective{3}.On(context, std::array{1, 2, 10}[i], Scalar(value)).Run().values(),
                ElementsAre(1));
  });
}

TEST_F(Collectives, TakeTheirKeysAsAttributesToo) {
  InThreads(2, [&](int cpu) {
    Op op(context, "CollectiveReduce", {Scalar(cpu + 1.0)});
    TFE_OpSetAttrIntList(op, "subdiv_offsets", nullptr, 0);
    op.Int("group_size", 2).Int("group_key", 1).Int("instance_key", 1).On(Cpu(cpu));
    EXPECT_THAT(op.String("merge_op", "Add").String("final_op", "Div").Run().values<double>(),
                ElementsAre(1.5));
  });
}

TEST_F(Collectives, AGroupOfOneGivesACopy) {
  Loan loan(kLarge, 2);
  const Handle result = Collective{1}.On(context, 0, loan.AsHandle(context, ExpectOk())).Run();
  loan.Fill(7);
  EXPECT_THAT(result, IsFilled(2.0F, kLarge));
}

TEST_F(Collectives, RefuseBadArguments) {
  EXPECT_THAT(Collective{0}.On(context, 0, one).Try(), IsInvalid());
  EXPECT_THAT(Collective{.merge = "Xor"}.On(context, 0, one).Try(), IsInvalid());
  Op op(context, "CollectiveReduceV2", {one, Scalar(1), Vector<int>({1}), Scalar(1)});
  EXPECT_THAT(op.String("merge_op", "Add").String("final_op", "Id").Try(),
              AllOf(IsInvalid(), Says("group_key")));
}

TEST_F(Collectives, ADisagreementFailsEveryMemberAndNothingElse) {
  const auto expect_failure = [&](TF_Code code, const Handle& odd, const char* merge) {
    InThreads(3, [&](int cpu) {
      const Collective collective{.size = 3, .merge = cpu == 1 ? merge : "Add"};
      EXPECT_THAT(collective.On(context, cpu, cpu == 1 ? odd : one).Try(),
                  AllOf(HasCode(code), Says(Cpu(1))));
    });
    ExpectWorking({3});
  };
  expect_failure(TF_INVALID_ARGUMENT, Vector({1}), "Add");
  expect_failure(TF_INTERNAL, Scalar(1), "Add");
  expect_failure(TF_INVALID_ARGUMENT, one, "Max");
}

TEST_F(Collectives, AGroupKeepsItsSizeAndMembers) {
  InThreads(2, [&](int cpu) {
    EXPECT_THAT(Collective{2 + cpu}.On(context, cpu, one).Try(), HasCode(TF_INTERNAL));
  });
  ExpectWorking();
  EXPECT_THAT(Collective{3}.On(context, 0, one).Try(), HasCode(TF_INTERNAL));
  EXPECT_THAT(Collective{}.On(context, 2, one).Try(), HasCode(TF_INTERNAL));
  ExpectWorking({.size = 3, .group = 2});
}

TEST_F(Collectives, ADeviceNeverMeetsItself) {
  InThreads(4, [&](int i) {
    EXPECT_THAT(Collective{}.On(context, i % 2, Scalar(i % 2 + 1.0F)).Run().values(),
                ElementsAre(3));
  });
}

TEST_F(Collectives, ATimeoutFailsOnlyItsOwnCall) {
  EXPECT_THAT(Collective{}.On(context, 0, one).Float("timeout_seconds", 0.01).Try(),
              AllOf(HasCode(TF_DEADLINE_EXCEEDED), Says(Cpu(0))));
  InThreads(2, [&](int cpu) {
    if (cpu == 1) Linger();
    EXPECT_THAT(Collective{}.On(context, cpu, one).Float("timeout_seconds", INFINITY).Try(),
                IsOk());
  });
}

TEST_F(Collectives, CancellingFailsOnlyWhatWaits) {
  const Canceller canceller;
  const std::jthread later([&] {
    Linger();
    canceller.Cancel();
  });
  for (const int size : {2, 2, 1})
    EXPECT_THAT(Collective{size}.On(context, 0, one).CancelledBy(canceller).Try(),
                HasCode(TF_CANCELLED));
  ExpectWorking();
}

TEST_F(Collectives, AnAbortStaysInItsContext) {
  std::jthread later([&] {
    Linger();
    Abort(TF_UNAVAILABLE);
  });
  const auto is_aborted = AllOf(HasCode(TF_UNAVAILABLE), Says("a peer left"));
  EXPECT_THAT(Collective{}.On(context, 0, one).Try(), is_aborted);
  later.join();
  Abort(TF_INTERNAL);
  EXPECT_THAT(Collective{1}.On(context, 0, one).Try(), is_aborted);
  EXPECT_THAT(context.Try("Neg", {one}), IsOk());
  EXPECT_THAT(Collective{1}.On(Context(), 0, one).Try(), IsOk());
}

TEST_F(Collectives, AnAbortWithoutAnErrorIsAborted) {
  Abort(TF_OK);
  EXPECT_THAT(Collective{}.On(context, 0, one).Try(), HasCode(TF_ABORTED));
}

TEST_F(Collectives, DeletingTheContextCancelsThem) {
  Context doomed(2, kAsync);
  const Handle waiting = Collective{}.On(doomed, 0, one).Run();
  const Executor executor;
  TFE_ContextSetExecutorForThread(doomed, executor);
  const Handle on_own_executor = Collective{.instance = 2}.On(doomed, 0, one).Run();
  Linger();
  doomed.reset();
  EXPECT_THAT(TryResolve(waiting), HasCode(TF_CANCELLED));
  EXPECT_THAT(TryResolve(on_own_executor), HasCode(TF_CANCELLED));
}

}  // namespace
}  // namespace keen::test
