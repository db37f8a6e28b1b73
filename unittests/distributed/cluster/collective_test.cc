// Collectives and coordination among tasks that each have a context.
#include "unittests/distributed/cluster/support.h"

namespace keen::test {
namespace {

class TasksTest : public testing::Test {
 protected:
  static constexpr int kSize = 3;

  TasksTest() {
    cluster.config.mutable_experimental()->mutable_coordination_config()->set_service_type(
        "standalone");
    for (int i = 0; i < kSize; ++i) cluster.EnableCollectives(contexts.emplace_back(2), i);
  }

  void ExpectAllReduceWorks() const {
    InThreads(kSize, [&](int i) {
      EXPECT_THAT(AllReduce(contexts[i], Scalar(1.F + i), kSize).Run().values(), ElementsAre(6));
    });
  }

  Cluster cluster{kSize};
  std::vector<Context> contexts;
};

TEST_F(TasksTest, EveryKindGivesWhatOneProcessWould) {
  InThreads(kSize, [&](int i) {
    TFE_Context* context = contexts[i];
    const Handle x = Vector<float>({1.F + i, 10.F + i, 100.F + i});
    const auto reduce = [&](const char* op, const Handle& value, const char* merge,
                            const char* last) {
      return Member(context, op, value, kSize)
          .String("merge_op", merge)
          .String("final_op", last)
          .Run();
    };
    EXPECT_THAT(reduce("CollectiveReduceV2", x, "Add", "Div").values(), ElementsAre(2, 11, 101));
    EXPECT_THAT(reduce("CollectiveReduceV2", Scalar<int64_t>(i + 2), "Mul", "Id").values<int64_t>(),
                ElementsAre(24));
    EXPECT_THAT(
        reduce("CollectiveReduceV2", Repeat(1.0 * i, 1'000'003), "Max", "Id").values<double>(),
        Each(2));
    EXPECT_THAT(reduce("CollectiveReduceV2", Vector<float>({}), "Add", "Id").values(), IsEmpty());
    EXPECT_THAT(reduce("CollectiveReduceScatterV2", x, "Min", "Id").values(),
                ElementsAre(std::pow(10, i)));
    EXPECT_THAT(Member(context, "CollectiveGatherV2", Vector<int32_t>({i, -i}), kSize)
                    .Run()
                    .values<int32_t>(),
                ElementsAre(0, 0, 1, -1, 2, -2));
    const float first = std::pow(10, i);
    EXPECT_THAT(Member(context, "CollectiveAllToAllV2", x, kSize).Run().values(),
                ElementsAre(first, first + 1, first + 2));
    const Handle size = Scalar(kSize);
    Op broadcast =
        i == 1 ? Member(context, "CollectiveBcastSendV2", x, kSize)
               : Op(context, "CollectiveBcastRecvV2", {size, size, Scalar(1), Vector<int32_t>({3})})
                     .Type("T", TF_FLOAT);
    EXPECT_THAT(broadcast.Run().values(), ElementsAre(2, 11, 101));
  });
}

// They go from member to member in several chunks, and not through the leader.
TEST_F(TasksTest, LargeValuesOfEveryKindKeepTheirOrder) {
  constexpr int kPart = 150'001;
  // Element `i` of a vector has the value `at(i)`.
  const auto tabulate = [](int count, const std::function<int(int)>& at) {
    std::vector<int32_t> values(count);
    for (int i = 0; i < count; ++i) values[i] = at(i);
    return values;
  };
  for (const int size : {2, kSize}) {
    const int count = size * kPart;
    const auto input_of = [&](int rank, int i) { return rank * count + i; };
    const auto sum_at = [&](int i) { return size * i + count * size * (size - 1) / 2; };
    InThreads(size, [&](int rank) {
      TFE_Context* context = contexts[rank];
      const Handle x = Vector(tabulate(count, [&](int i) { return input_of(rank, i); }));
      const auto gives = [&](Op op, int length, const std::function<int(int)>& at) {
        return op.Run().values<int32_t>() == tabulate(length, at);
      };
      EXPECT_TRUE(gives(AllReduce(context, x, size), count, sum_at));
      EXPECT_TRUE(gives(Member(context, "CollectiveReduceScatterV2", x, size)
                            .String("merge_op", "Add")
                            .String("final_op", "Id"),
                        kPart, [&](int i) { return sum_at(rank * kPart + i); }));
      EXPECT_TRUE(gives(Member(context, "CollectiveGatherV2", x, size), size * count,
                        [](int i) { return i; }));
      EXPECT_TRUE(gives(Member(context, "CollectiveAllToAllV2", x, size), count,
                        [&](int i) { return input_of(i / kPart, rank * kPart + i % kPart); }));
      Op receive(context, "CollectiveBcastRecvV2",
                 {Scalar(size), Scalar(size), Scalar(1), Vector<int32_t>({count})});
      EXPECT_TRUE(gives(rank == 1 ? Member(context, "CollectiveBcastSendV2", x, size)
                                  : receive.Type("T", TF_INT32),
                        count, [&](int i) { return input_of(1, i); }));
    });
  }
}

TEST_F(TasksTest, InstancesRunSideBySide) {
  InThreads(kSize * 4, [&](int thread) {
    const int instance = thread / kSize;
    for (int round = 0; round < 10; ++round) {
      EXPECT_THAT(AllReduce(contexts[thread % kSize], Repeat(1.F * instance, 1000), kSize, instance)
                      .Run()
                      .values(),
                  Each(kSize * instance));
    }
  });
}

TEST_F(TasksTest, AGroupInOneContextLeavesTheNetworkAlone) {
  const auto reduce = [&] {
    InThreads(2, [&](int cpu) {
      EXPECT_THAT(AllReduce(contexts[1], Scalar(1.F), 2).On(cluster.Device(1, cpu)).Run().values(),
                  ElementsAre(2));
    });
  };
  reduce();
  const int64_t before = KEEN_GetCounter(KEEN_COUNTER_RPC_MESSAGES);
  reduce();
  EXPECT_EQ(KEEN_GetCounter(KEEN_COUNTER_RPC_MESSAGES), before);
}

TEST_F(TasksTest, AMemberAtTheLeaderIsNotLeftThereWhenItsGroupTurnsOutToBeInOneContext) {
  const auto reduce = [&](int cpu, int instance) {
    EXPECT_THAT(AllReduce(contexts[1], Scalar(1.F), 2, instance)
                    .On(cluster.Device(1, cpu))
                    .Float("timeout_seconds", 20)
                    .Run()
                    .values(),
                ElementsAre(2));
  };
  auto early = InBackground([&] { reduce(0, 2); });
  Linger();
  InThreads(2, [&](int cpu) { reduce(cpu, 1); });
  reduce(1, 2);
  early.get();
}

TEST_F(TasksTest, AGroupMayShrink) {
  for (const int size : {kSize, kSize - 1}) {
    InThreads(size, [&](int i) {
      Op gather(contexts[i], "CollectiveGatherV2",
                {Vector<float>({1.F * size}), Scalar(size), /*group_key=*/Scalar(7), Scalar(1)});
      EXPECT_THAT(gather.Float("timeout_seconds", 20).Run().values(),
                  std::vector<float>(size, 1.F * size));
    });
  }
}

TEST_F(TasksTest, AMismatchATimeoutOrACancelFailsOnlyWhatIsInFlight) {
  ExpectAllReduceWorks();
  InThreads(kSize, [&](int i) {
    EXPECT_THAT(AllReduce(contexts[i], Repeat(1.F, i == 1 ? 3 : 2), kSize).Try(),
                Fails(TF_INVALID_ARGUMENT, cluster.Device(1) + " has f32[3]"));
  });
  EXPECT_THAT(AllReduce(contexts[1], Scalar(1.F), kSize).Float("timeout_seconds", 0.1).Try(),
              Fails(TF_DEADLINE_EXCEEDED, "missing: " + cluster.Device(0)));
  const Canceller canceller;
  canceller.Cancel();
  EXPECT_THAT(AllReduce(contexts[2], Scalar(1.F), kSize).CancelledBy(canceller).Try(),
              HasCode(TF_CANCELLED));
  ExpectAllReduceWorks();
}

TEST_F(TasksTest, AnAbortFreesTheMemberAndStays) {
  auto waiting = InBackground([&] { return AllReduce(contexts[1], Scalar(1.F), kSize).Try(); });
  Linger();
  const Status reason;
  TF_SetStatus(reason, TF_DATA_LOSS, "enough");
  TFE_AbortCollectiveOps(contexts[1], reason);
  EXPECT_THAT(waiting.get(), Fails(TF_DATA_LOSS, "enough"));
  EXPECT_THAT(AllReduce(contexts[1], Scalar(1.F), kSize).Try(), HasCode(TF_DATA_LOSS));
}

TEST_F(TasksTest, ATaskThatHasGoneIsNamed) {
  TFE_CollectiveOpsCheckPeerHealth(contexts[0], cluster.Task(2).c_str(), 0, ExpectOk());
  contexts.pop_back();
  const Status status;
  TFE_CollectiveOpsCheckPeerHealth(contexts[0], cluster.Task(2).c_str(), 0, status);
  EXPECT_THAT(status, HasCode(TF_UNAVAILABLE));
  InThreads(2, [&](int i) {
    EXPECT_THAT(AllReduce(contexts[i], Scalar(1.F), kSize).Try(),
                Fails(TF_UNAVAILABLE, cluster.Task(2)));
  });
  cluster.EnableCollectives(contexts.emplace_back(), 2);
  ExpectAllReduceWorks();
}

TEST_F(TasksTest, NoClientsOpsAreTaken) {
  Cluster other = cluster;
  other.addresses[0] = Cluster(1).addresses[0];
  EXPECT_THAT(other.TryConnect(Context()), Fails(TF_FAILED_PRECONDITION, "collectives only"));
}

TEST_F(TasksTest, KeysAreSetOnceAwaitedAndDeletedByDirectory) {
  const auto get = [&](const char* key, int64_t timeout_ms) {
    const Buffer value;
    const Status status;
    TFE_GetConfigKeyValue(contexts[2], key, timeout_ms, value, status);
    return status.code() == TF_DEADLINE_EXCEEDED ? "unset" : value.bytes();
  };
  auto awaited = InBackground([&] { return get("/a//b", 0); });
  for (const char* key : {"a/b", "a/c/d", "ab"})
    TFE_InsertConfigKeyValue(contexts[1], key, key, ExpectOk());
  EXPECT_EQ(awaited.get(), "a/b");
  const Status status;
  TFE_InsertConfigKeyValue(contexts[0], "a/b", "again", status);
  EXPECT_THAT(status, HasCode(TF_ALREADY_EXISTS));
  TFE_DeleteConfigKeyValue(contexts[0], "a", ExpectOk());
  EXPECT_EQ(get("a/c/d", 1), "unset");
  EXPECT_EQ(get("ab", 1), "ab");
}

TEST_F(TasksTest, ABarrierWaitsForAllUntilAnErrorIsReported) {
  std::atomic<int> arrived = 0;
  InThreads(kSize, [&](int i) {
    Linger(20 * i);
    ++arrived;
    TFE_WaitAtBarrier(contexts[i], "start", 0, ExpectOk());
    EXPECT_EQ(arrived, kSize);
  });
  const Status status;
  TFE_WaitAtBarrier(contexts[0], "late", 50, status);
  EXPECT_THAT(status, Fails(TF_DEADLINE_EXCEEDED, "missing: " + cluster.Task(1)));
  TFE_ReportErrorToCluster(contexts[1], TF_DATA_LOSS, "disk on fire", ExpectOk());
  TFE_WaitAtBarrier(contexts[2], "end", 0, status);
  EXPECT_THAT(status, Fails(TF_DATA_LOSS, cluster.Task(1) + " has reported: disk on fire"));
  EXPECT_THAT(AllReduce(contexts[2], Scalar(1.F), kSize).Try(), HasCode(TF_DATA_LOSS));
}

}  // namespace
}  // namespace keen::test
