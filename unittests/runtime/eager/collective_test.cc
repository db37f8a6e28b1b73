#include <cmath>

#include "tensorflow/c/c_api_experimental.h"
#include "unittests/c_api/support/loan.h"
#include "unittests/runtime/eager/support.h"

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
  // A V2 op in group 1, of three.
  Op Member(const char* name, int cpu, const Handle& value) const {
    Op op(context, name, {value, Scalar(3), Scalar(1), Scalar(1)});
    return op.String("merge_op", "Add").String("final_op", "Id").On(Cpu(cpu));
  }
  Op Receiver(int cpu, const std::vector<int64_t>& shape) const {
    Op op(context, "CollectiveBcastRecvV2", {Scalar(3), Scalar(1), Scalar(1), Vector(shape)});
    return op.Type("T", TF_FLOAT).On(Cpu(cpu));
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

// The large size takes several threads, whose shares end inside the parts.
TEST_F(Collectives, EachKindMovesTheRightParts) {
  for (const int64_t part : {int64_t{0}, kSmall, kLarge}) {
    const auto ramp = [](int64_t first, int64_t count, int step = 1) {
      std::vector<float> values(count);
      for (int64_t i = 0; i < count; ++i) values[i] = static_cast<float>(first + i * step);
      return values;
    };
    InThreads(3, [&](int cpu) {
      const Handle value = Array(ramp(3 * part * cpu, 3 * part), {3, part});
      const auto expect = [&](Op op, int64_t rows, const std::vector<float>& values) {
        const Handle result = op.Run();
        EXPECT_THAT(result.dims(), ElementsAre(rows, part));
        EXPECT_TRUE(result.values() == values) << TFE_OpGetName(op, ExpectOk()) << " of " << part;
      };
      expect(Member("CollectiveReduceV2", cpu, value), 3, ramp(9 * part, 3 * part, 3));
      expect(Member("CollectiveReduceScatterV2", cpu, value), 1,
             ramp((9 + 3 * cpu) * part, part, 3));
      expect(Member("CollectiveGatherV2", cpu, value), 9, ramp(0, 9 * part));
      expect(cpu == 1 ? Member("CollectiveBcastSendV2", cpu, value) : Receiver(cpu, {3, part}), 3,
             ramp(3 * part, 3 * part));
      std::vector<float> exchanged;
      for (int from = 0; from < 3; ++from)
        std::ranges::copy(ramp((3 * from + cpu) * part, part), std::back_inserter(exchanged));
      expect(Member("CollectiveAllToAllV2", cpu, value), 3, exchanged);
    });
  }
}

TEST_F(Collectives, ReduceEveryDTypeAndKeepNaN) {
  InThreads(2, [&](int cpu) {
    const auto cast = [&](const Handle& value, TF_DataType dtype) {
      return Op(context, "Cast", {value}).Type("DstT", dtype).Run();
    };
    for (const TF_DataType dtype : {TF_HALF, TF_BFLOAT16, TF_DOUBLE, TF_INT64}) {
      const Handle value = cast(Vector({2 + 4.0F * cpu, -8}), dtype);
      const Handle mean = Collective{.final = "Div"}.On(context, cpu, value).Run();
      EXPECT_THAT(cast(mean, TF_FLOAT).values(), ElementsAre(4, -8));
    }
    const Handle value = cpu == 0 ? Vector({NAN, 1}) : Vector({1, NAN});
    EXPECT_THAT(Collective{.merge = "Max"}.On(context, cpu, value).Run().values(),
                Each(testing::IsNan()));
  });
}

TEST_F(Collectives, GatherAndBroadcastHaveOlderSpellings) {
  InThreads(2, [&](int cpu) {
    const auto run = [&](const char* name, const Handles& inputs, int64_t size) {
      Op op(context, name, inputs);
      TFE_OpSetAttrShape(op, "shape", &size, 1, ExpectOk());
      op.Int("group_size", 2).Int("group_key", 1).Int("instance_key", 1).Type("T", TF_FLOAT);
      return op.On(Cpu(cpu)).Run().values();
    };
    EXPECT_THAT(run("CollectiveGather", {Vector({cpu + 1.0F})}, 2), ElementsAre(1, 2));
    EXPECT_THAT(
        cpu == 0 ? run("CollectiveBcastRecv", {}, 1) : run("CollectiveBcastSend", {Vector({7})}, 1),
        ElementsAre(7));
  });
}

TEST_F(Collectives, ACommunicatorGivesTheOrder) {
  InThreads(2, [&](int cpu) {
    const Handles group = Op(context, "CollectiveAssignGroupV2",
                             {Array<int>({5, 4, 1, 0}, {2, 2}), Scalar(cpu), Scalar(10)})
                              .RunAll(2);
    EXPECT_THAT(group[1].values<int>(), ElementsAre(11));
    const auto member = [&](const char* name, int rank) {
      Op communicator(context, "CollectiveInitializeCommunicator",
                      {group[1], Scalar(rank), group[0]});
      return Op(context, name,
                {Vector({10.0F * cpu, 10.0F * cpu + 1}), communicator.On(Cpu(cpu)).Run(),
                 Vector<int>({})})
          .String("reduction", "Add");
    };
    EXPECT_THAT(member("CollectiveAllToAllV3", 1 - cpu).Run().values(),
                ElementsAre(11 - cpu, 1 - cpu));
    EXPECT_THAT(member("CollectiveReduceV3", 0).Try(), AllOf(IsInvalid(), Says("rank 0")));
    EXPECT_THAT(member("CollectiveReduceV3", cpu).Run().values(), ElementsAre(10, 12));
  });
}

TEST_F(Collectives, AMemberCannotWriteToAnothersResult) {
  Handles results(2);
  InThreads(2, [&](int cpu) { results[cpu] = Collective{}.On(context, cpu, one).Run(); });
  *results[0].Resolve().data() = 7;
  EXPECT_THAT(results[1].values(), ElementsAre(2));
}

TEST_F(Collectives, AWrongShapeOrRoleFailsEveryMember) {
  InThreads(3, [&](int cpu) {
    const char* const send = "CollectiveBcastSendV2";
    EXPECT_THAT(Member("CollectiveGatherV2", cpu, one).Try(), IsInvalid());
    for (const char* name : {"CollectiveAllToAllV2", "CollectiveReduceScatterV2"}) {
      EXPECT_THAT(Member(name, cpu, Repeat(1.0F, 4)).Try(), IsInvalid());
      EXPECT_THAT(Member(name, cpu, Repeat(1.0F, cpu == 0 ? 4 : 3)).Try(),
                  AllOf(IsInvalid(), Says("disagree: " + Cpu(0))));
    }
    EXPECT_THAT(Member(cpu == 2 ? send : "CollectiveReduceV2", cpu, one).Try(), IsInvalid());
    EXPECT_THAT((cpu == 0 ? Member(send, cpu, one) : Receiver(cpu, {2})).Try(), IsInvalid());
    EXPECT_THAT(Member(send, cpu, one).Try(), HasCode(TF_INTERNAL));
    EXPECT_THAT(Receiver(cpu, {}).Try(), HasCode(TF_INTERNAL));
  });
  EXPECT_THAT(Receiver(0, {-1}).Try(), IsInvalid());
  ExpectWorking({3});
}

TEST_F(Collectives, ATimeoutNamesTheMissingMembersOfAKnownGroup) {
  ExpectWorking({3});
  EXPECT_THAT(Member("CollectiveGatherV2", 1, Vector({1})).Float("timeout_seconds", 0.01).Try(),
              AllOf(HasCode(TF_DEADLINE_EXCEEDED), Says("missing: " + Cpu(0) + ", " + Cpu(2))));
  ExpectWorking({3});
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
