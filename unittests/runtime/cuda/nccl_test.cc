#include "unittests/runtime/cuda/support.h"

namespace keen::cuda {
namespace {

class GroupTest : public GpuTest {
 protected:
  // The ranks are not in the order of the GPUs.
  absl::StatusOr<Buffers> Meet(GroupOp::Kind kind, GroupOp::Merge merge = {},
                               DType dtype = DType::kF32) {
    return gpu.RunInGroup({kind, dtype, merge},
                          {On(other, {1, 2, 3, 4}).get(), On(gpu, {10, 20, 30, 40}).get()});
  }
  std::vector<Floats> Results(GroupOp::Kind kind, GroupOp::Merge merge = {},
                              DType dtype = DType::kF32) {
    const Buffers results = Meet(kind, merge, dtype).value();
    EXPECT_EQ(&DeviceMemoryOf(*results.at(0))->owner, &other);
    return {Read(results.at(0)), Read(results.at(1))};
  }
};

using enum GroupOp::Kind;
using enum GroupOp::Merge;

TEST_F(GroupTest, EachKindGivesEachMemberItsResult) {
  EXPECT_THAT(Results(kAllReduce), testing::Each(ElementsAre(11, 22, 33, 44)));
  EXPECT_THAT(Results(kReduceScatter, kMul), ElementsAre(Floats{10, 40}, Floats{90, 160}));
  EXPECT_THAT(Results(kAllGather), testing::Each(ElementsAre(1, 2, 3, 4, 10, 20, 30, 40)));
  EXPECT_THAT(Results(kAllToAll), ElementsAre(Floats{1, 2, 10, 20}, Floats{3, 4, 30, 40}));
  // Positive floats are ordered as their bits are.
  EXPECT_THAT(Results(kAllReduce, kMin, DType::kI32), testing::Each(Ramp(4, 1)));
  EXPECT_THAT(Results(kAllReduce, kMax, DType::kI32), testing::Each(Ramp(4, 10, 10)));
}

TEST_F(GroupTest, LeavesToTheHostWhatNcclCannotDoAlike) {
  EXPECT_THAT(Meet(kAllReduce, kMax).value(), testing::IsEmpty());
  EXPECT_THAT(Meet(kAllReduce, kAdd, DType::kI16).value(), testing::IsEmpty());
  const Ref<Buffer> value = On(gpu, {1});
  for (const Ref<Buffer>& second : {On(gpu, {2}), OnHost({2})}) {
    EXPECT_THAT(gpu.RunInGroup({kAllReduce, DType::kF32}, {value.get(), second.get()}).value(),
                testing::IsEmpty());
  }
}

TEST_F(GroupTest, AFailureSparesEarlierAndLaterCollectives) {
  const auto add = gpu.Compile(Planned(Sum(1)), {}).value();
  for (const int nth : {1, 2}) {
    const int64_t kernels = KeenEmuKernelCount(0);
    ASSERT_EQ(Execute(*add, {OnHost({1}), OnHost({1})}).status(), absl::OkStatus());
    const Buffers earlier = Meet(kAllReduce).value();
    KeenEmuFailCall("ncclAllReduce", nth, 2 /* ncclSystemError */);
    EXPECT_THAT(Meet(kAllReduce).status().message(),
                HasSubstr(absl::StrCat("ncclAllReduce failed on GPU:", 2 - nth)));
    // What was queued before has run, so aborting the communicators has not cut it short.
    EXPECT_EQ(KeenEmuKernelCount(0) - kernels, 1);
    for (const Ref<Buffer>& result : earlier) EXPECT_EQ(Read(result), Ramp(4, 11, 11));
    EXPECT_THAT(Results(kAllReduce), testing::Each(Ramp(4, 11, 11)));
  }
}

TEST_F(GroupTest, AClientMayWriteToItsMemoryAfterwards) {
  const Ref<Buffer> mine = On(gpu, {1});
  const Ref<Buffer> theirs = On(other, {2});
  theirs->AddClientWriter();
  const Buffers sums =
      gpu.RunInGroup({kAllReduce, DType::kF32}, {mine.get(), theirs.get()}).value();
  const Queue::Scope scope(other.queue);
  ASSERT_EQ(cuMemcpyHtoD(AddressOf(*theirs), Floats{9}.data(), 4), CUDA_SUCCESS);
  ASSERT_EQ(cuStreamSynchronize(nullptr), CUDA_SUCCESS);
  EXPECT_THAT(Read(sums.at(0)), ElementsAre(3));
}

TEST_F(GroupTest, AGroupThatCannotBeConnectedIsLeftToTheHost) {
  KeenEmuFailCall("ncclCommInitAll", 1, 2 /* ncclSystemError */);
  EXPECT_THAT(
      gpu.RunInGroup({kAllReduce, DType::kF32}, {On(FreshGpu(), {1}).get(), On(other, {2}).get()})
          .value(),
      testing::IsEmpty());
}

}  // namespace
}  // namespace keen::cuda
