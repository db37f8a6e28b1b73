// Collectives and the collectives of sharded tensors, by NCCL and through the host.
#include <cmath>

#include "keen/sharding.h"
#include "tools/emulated-gpu/testing.h"
#include "unittests/runtime/gpu_api/support.h"

namespace keen::test {
namespace {

using Floats = std::vector<float>;

class GpuCollectives : public testing::Test {
 protected:
  Handle On(int gpu, const Handle& value) const { return CopyTo(context, value, Gpu(gpu)); }
  Op Member(const char* name, int gpu, const Handle& value, const char* merge = "Add",
            const char* final = "Id") const {
    Op op(context, name, {value, Scalar(2), Scalar(1), Scalar(1)});
    return op.String("merge_op", merge).String("final_op", final).On(Gpu(gpu));
  }
  Handle Shard(const Handle& value, const std::vector<const char*>& splits) const {
    const char* axis = "x";
    const int64_t size = 2;
    const KEEN_Mesh* mesh = KEEN_GetMesh(context, 1, &axis, &size, nullptr, ExpectOk());
    return Handle(KEEN_Shard(context, value, mesh, splits.data(), splits.size(), ExpectOk()));
  }
  // Since the last time that it was asked.
  int64_t NcclCalls() {
    const int64_t before = std::exchange(nccl_calls_, KeenEmuCallCount("ncclGroupEnd"));
    return nccl_calls_ - before;
  }

  const Context context;

 private:
  int64_t nccl_calls_ = KeenEmuCallCount("ncclGroupEnd");
};

TEST_F(GpuCollectives, NeverTouchTheHost) {
  const int64_t downloads = KeenEmuCallCount("cuMemcpyDtoHAsync");
  std::array<Handles, 2> results;
  InThreads(2, [&](int gpu) {
    const Handle value = On(gpu, gpu == 0 ? Vector({1, 2}) : Vector({10, 20}));
    Op receive(context, "CollectiveBcastRecvV2",
               {Scalar(2), Scalar(1), Scalar(1), Vector<int>({2})});
    results[gpu] = {Member("CollectiveReduceV2", gpu, value, "Add", "Div").Run(),
                    Member("CollectiveReduceScatterV2", gpu, value, "Mul").Run(),
                    Member("CollectiveGatherV2", gpu, value).Run(),
                    Member("CollectiveAllToAllV2", gpu, value).Run(),
                    gpu == 0 ? receive.Type("T", TF_FLOAT).On(Gpu(0)).Run()
                             : Member("CollectiveBcastSendV2", gpu, value).Run()};
    TFE_ContextAsyncWait(context, ExpectOk());
  });
  EXPECT_EQ(KeenEmuCallCount("cuMemcpyDtoHAsync"), downloads);
  EXPECT_EQ(NcclCalls(), 4);
  const std::vector<Floats> expected[] = {{{5.5, 11}, {10}, {1, 2, 10, 20}, {1, 10}, {10, 20}},
                                          {{5.5, 11}, {40}, {1, 2, 10, 20}, {2, 20}, {10, 20}}};
  for (const int gpu : {0, 1}) {
    for (size_t i = 0; i < results[gpu].size(); ++i) {
      EXPECT_EQ(Backing(results[gpu][i]), Gpu(gpu));
      EXPECT_EQ(results[gpu][i].values(), expected[gpu][i]);
    }
  }
}

TEST_F(GpuCollectives, IntegersAreDividedTowardsZero) {
  InThreads(2, [&](int gpu) {
    const Handle value = On(gpu, Vector<int64_t>({gpu + 1, -gpu - 1}));
    EXPECT_THAT(Member("CollectiveReduceV2", gpu, value, "Add", "Div").Run().values<int64_t>(),
                ElementsAre(1, -1));
  });
  EXPECT_EQ(NcclCalls(), 1);
}

TEST_F(GpuCollectives, MaximaOfFloatsAndMixedGroupsGoThroughTheHost) {
  InThreads(2, [&](int gpu) {
    const Handle value = On(gpu, Vector({gpu == 0 ? NAN : 1, 2.0F + gpu}));
    EXPECT_THAT(Member("CollectiveReduceV2", gpu, value, "Max").Run().values(),
                ElementsAre(testing::IsNan(), 3));
    Op mixed = Collective{.group = 2, .final = "Div"}.On(context, 0, On(0, Vector({2.0F + gpu})));
    EXPECT_THAT(mixed.On(gpu == 0 ? Cpu(0) : Gpu(0)).Run().values(), ElementsAre(2.5));
  });
  EXPECT_EQ(NcclCalls(), 0);
}

TEST_F(GpuCollectives, AGroupThatIsIncompleteOrDisagreesNeverReachesNccl) {
  EXPECT_THAT(
      Member("CollectiveReduceV2", 0, On(0, Vector({1}))).Float("timeout_seconds", 0.01F).Try(),
      HasCode(TF_DEADLINE_EXCEEDED));
  InThreads(2, [&](int gpu) {
    EXPECT_THAT(Member("CollectiveReduceV2", gpu, On(gpu, Repeat(1.0F, 1 + gpu))).Try(),
                Says("members disagree"));
  });
  EXPECT_EQ(NcclCalls(), 0);
}

TEST_F(GpuCollectives, AFailureOfNcclFailsEveryMemberOnce) {
  KeenEmuFailCall("ncclGroupStart", 1, 2 /* ncclSystemError */);
  InThreads(2, [&](int gpu) {
    Op op = Member("CollectiveReduceV2", gpu, On(gpu, Vector({3})));
    EXPECT_THAT(op.Try(), Says("ncclGroupStart failed on GPU:0"));
    EXPECT_THAT(Member("CollectiveReduceV2", gpu, On(gpu, Vector({3}))).Run().values(),
                ElementsAre(6));
  });
}

TEST_F(GpuCollectives, ShardsAreExchangedAlongEitherAxis) {
  const Handle x = Array({1, 2, 3, 4, 5, 6, 7, 8}, {2, 4});
  const Handle y = Array({1, 0, 0, 1, 1, 0, 0, 2}, {4, 2});
  for (const std::vector<const char*>& splits : {std::vector{"x", ""}, std::vector{"", "x"}}) {
    const Handle split = context.Run("Neg", {Shard(x, splits)});
    TFE_ContextAsyncWait(context, ExpectOk());
    const int64_t gathers = KeenEmuCallCount("ncclAllGather");
    EXPECT_THAT(Shard(split, {}).values(), ElementsAre(-1, -2, -3, -4, -5, -6, -7, -8));
    EXPECT_EQ(KeenEmuCallCount("ncclAllGather") - gathers, 2);

    const int64_t scatters = KeenEmuCallCount("ncclReduceScatter");
    const Handle left = Shard(x, {"", "x"});
    const Handle right = Shard(y, {"x", ""});
    const Handle product = Shard(context.Run("MatMul", {left, right}), splits);
    EXPECT_THAT(product.values(), ElementsAre(4, 10, 12, 22));
    EXPECT_EQ(KeenEmuCallCount("ncclReduceScatter") - scatters, 2);
  }
}

TEST_F(GpuCollectives, UnevenShardsAreSummedByNcclAndGatheredByTheHost) {
  const Handle split = context.Run("Neg", {Shard(Vector({1, 2, 3}), {"x"})});
  EXPECT_THAT(context.Run("Sum", {split, Scalar(0)}).values(), ElementsAre(-6));
  EXPECT_EQ(NcclCalls(), 1);
  EXPECT_THAT(Shard(split, {}).values(), ElementsAre(-1, -2, -3));
  EXPECT_EQ(NcclCalls(), 0);
}

}  // namespace
}  // namespace keen::test
