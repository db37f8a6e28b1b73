// Finding GPUs, their memory, and copies.
#include <sys/wait.h>
#include <unistd.h>

#include "unittests/runtime/cuda/support.h"

namespace keen::cuda {
namespace {

constexpr size_t kMega = size_t{1} << 20;

// Each statement runs in a new process, in which the driver has not started.
class Discovery : public testing::Test {
  void SetUp() override { GTEST_FLAG_SET(death_test_style, "threadsafe"); }
};

TEST_F(Discovery, ADriverThatFailsMeansNoGpuAndPrintsNothing) {
  for (const char* function : {"cuDriverGetVersion", "cuInit", "cuDeviceGetCount"}) {
    EXPECT_EXIT(
        {
          KeenEmuFailCall(function, 1, CUDA_ERROR_STUB_LIBRARY);
          std::exit(Gpus().size());
        },
        testing::ExitedWithCode(0), "^$");
  }
}

TEST_F(Discovery, LeavesOutGpusThatAreTooOld) {
  EXPECT_EXIT(
      {
        setenv("KEEN_EMU_GPUS", "75,86", /*overwrite=*/1);
        std::exit(10 * Gpus().size() + Gpus()[0]->ordinal());
      },
      testing::ExitedWithCode(11), "^$");
}

TEST_F(Discovery, MakesNoContext) {
  EXPECT_EXIT(
      {
        for (Accelerator* gpu : Gpus()) {
          gpu->Trim();
          if (!gpu->Synchronize().ok() || !gpu->CheckFreeMemory(kMega).ok()) std::exit(1);
        }
        std::exit(Gpus().size() + 10 * KeenEmuCallCount("cuDevicePrimaryCtxRetain"));
      },
      testing::ExitedWithCode(2), "^$");
}

TEST_F(Discovery, ValuesMayLiveUntilExit) {
  EXPECT_EXIT(
      {
        static Ref<Buffer> survivor;
        survivor = On(*Gpus()[0], Ramp(kMega));
        std::exit(0);
      },
      testing::ExitedWithCode(0), "^$");
}

TEST_F(GpuTest, CopiesKeepEveryByte) {
  for (const size_t count : {size_t{0}, size_t{1}, size_t{1000}, kMega / 8, 2 * kMega + 3}) {
    const Floats values = Ramp(count, 5);
    const int64_t before = ReadCounter(KEEN_COUNTER_GPU_COPIED_BYTES);
    const Ref<Buffer> first = On(gpu, values);
    const Ref<Buffer> second = other.Upload(*gpu.Upload(*first).value()).value();
    EXPECT_EQ(&DeviceMemoryOf(*second)->owner, &other);
    EXPECT_EQ(ReadCounter(KEEN_COUNTER_GPU_LIVE_BYTES), 2 * sizeof(float) * count);
    EXPECT_TRUE(Read(second) == values) << count;
    EXPECT_EQ(ReadCounter(KEEN_COUNTER_GPU_COPIED_BYTES) - before, 3 * sizeof(float) * count);
  }
}

TEST_F(GpuTest, UploadsGoRoundABoundedRing) {
  const Ref<Buffer> source = Buffer::Allocate(3 * kMega).value();
  Buffers copies = {On(gpu, {1})};
  const Calls pinned("cuMemHostAlloc");
  for (int i = 1; i < 14; ++i) {
    std::memset(source->data(), i, source->size());
    copies.push_back(gpu.Upload(*source).value());
  }
  EXPECT_EQ(pinned.count(), 0);
  for (int i = 1; i < 14; ++i) {
    std::memset(source->data(), i, source->size());
    EXPECT_EQ(std::memcmp(Download(*copies[i]).value()->data(), source->data(), source->size()), 0);
  }
}

TEST_F(GpuTest, ASourceMayBeOverwrittenOnceAnotherGpuHasAskedForIt) {
  const auto add = gpu.Compile(Planned(Sum(8)), {}).value();
  const Ref<Buffer> x = On(gpu, Ramp(8));
  const Ref<Buffer> copy = other.Upload(*x).value();
  ASSERT_EQ(Execute(*add, {x, OnHost(Ramp(8))}, /*may_overwrite=*/true).value()[0], x);
  EXPECT_EQ(Read(x), Ramp(8, 0, 2));
  EXPECT_EQ(Read(copy), Ramp(8));
}

TEST_F(GpuTest, NothingIsQueuedAfterAWaitOrAFailedDownload) {
  const Ref<Buffer> value = On(gpu, {1});
  EXPECT_GT(KeenEmuLiveCount("queued"), 0);
  EXPECT_EQ(gpu.Synchronize(), absl::OkStatus());
  EXPECT_EQ(KeenEmuLiveCount("queued"), 0);
  KeenEmuFailCall("cuEventSynchronize", 1, CUDA_ERROR_UNKNOWN);
  EXPECT_TRUE(absl::IsInternal(Download(*value).status()));
  EXPECT_EQ(KeenEmuLiveCount("queued"), 0);
}

TEST_F(GpuTest, TheLimitRefusesAndLeavesAllUsable) {
  ASSERT_EQ(SetOption("KEEN_GPU_MEMORY_MB", "1"), absl::OkStatus());
  EXPECT_EQ(gpu.memory_bytes(), kMega);
  Ref<Buffer> most = On(gpu, Ramp(kMega / 4 - 1));
  EXPECT_EQ(gpu.CheckFreeMemory(4), absl::OkStatus());
  EXPECT_TRUE(absl::IsResourceExhausted(gpu.CheckFreeMemory(5)));
  EXPECT_TRUE(absl::IsResourceExhausted(gpu.CheckFreeMemory(SIZE_MAX)));
  EXPECT_EQ(gpu.Upload(*OnHost({1, 2})).status(),
            absl::ResourceExhaustedError(
                "cannot allocate 8 bytes on GPU:0: 1048572 of 1048576 "
                "are in use (see KEEN_GPU_MEMORY_MB and the config's gpu_options)"));
  EXPECT_THAT(Read(On(other, {1, 2})), ElementsAre(1, 2));
  most = nullptr;
  EXPECT_THAT(Read(On(gpu, {1, 2})), ElementsAre(1, 2));
}

TEST_F(GpuTest, MemoryThatOthersHaveTakenIsNotFree) {
  gpu.Trim();
  EXPECT_EQ(gpu.CheckFreeMemory(64 * kMega), absl::OkStatus());
  const Queue::Scope scope(gpu.queue);
  CUdeviceptr taken = 0;
  ASSERT_EQ(cuMemAlloc(&taken, 16 * kMega), CUDA_SUCCESS);
  EXPECT_THAT(gpu.CheckFreeMemory(gpu.memory_bytes() - kMega).message(), HasSubstr("are free"));
  EXPECT_TRUE(
      absl::IsResourceExhausted(gpu.allocator.Allocate(gpu.memory_bytes() - kMega).status()));
  EXPECT_EQ(cuMemFree(taken), CUDA_SUCCESS);
}

TEST_F(GpuTest, AFullPoolIsWaitedForTrimmedAndAskedAgain) {
  const Queue::Scope scope(gpu.queue);
  const Ref<Buffer> on_its_way = On(gpu, {1});
  const Calls trims("cuMemPoolTrimTo");
  KeenEmuFailCall("cuMemAllocFromPoolAsync", 1, CUDA_ERROR_OUT_OF_MEMORY);
  const Ref<Buffer> allocated = gpu.allocator.Allocate(4).value();
  EXPECT_EQ(trims.count(), 1);
  EXPECT_LE(KeenEmuLiveCount("queued"), 1);  // the new allocation
}

TEST_F(GpuTest, BorrowedMemoryIsCheckedAndReleasedAfterQueuedWork) {
  const Ref<Buffer> owner = On(gpu, Ramp(8));
  void* const address = DeviceMemoryOf(*owner)->address;
  std::vector<int64_t> queued;
  const auto release = [](void* /*data*/, size_t /*size*/, void* argument) {
    static_cast<std::vector<int64_t>*>(argument)->push_back(KeenEmuLiveCount("queued"));
  };
  EXPECT_TRUE(gpu.Borrow(address, 32, release, &queued).value()->client_can_write());
  EXPECT_THAT(queued, ElementsAre(0));
  EXPECT_THAT(other.Borrow(address, 32, release, &queued).status().message(),
              HasSubstr("are not memory of GPU:1"));
  EXPECT_TRUE(absl::IsInvalidArgument(gpu.Borrow(&queued, 4, release, &queued).status()));
  EXPECT_TRUE(absl::IsInvalidArgument(gpu.Borrow(address, SIZE_MAX, release, &queued).status()));
  EXPECT_EQ(queued.size(), 4);
}

TEST_F(GpuTest, AClientMayWriteToItsMemoryOnceACallHasReturned) {
  const auto add = gpu.Compile(Planned(Sum(4)), {}).value();
  const Queue::Scope scope(gpu.queue);
  CUdeviceptr memory = 0;
  ASSERT_EQ(cuMemAlloc(&memory, 32), CUDA_SUCCESS);
  const auto fill = [&](float first) {
    ASSERT_EQ(cuMemcpyHtoD(memory, Ramp(8, first).data(), 32), CUDA_SUCCESS);
    ASSERT_EQ(cuStreamSynchronize(nullptr), CUDA_SUCCESS);
  };
  // The second is not aligned for a kernel.
  for (const int offset : {0, 1}) {
    fill(0);
    const Ref<Buffer> lent =
        gpu.Borrow(ToPointer(memory + 4UL * offset), 16, nullptr, nullptr).value();
    const Ref<Buffer> sum = Execute(*add, {lent, lent}, /*may_overwrite=*/true).value()[0];
    EXPECT_NE(sum, lent);
    fill(10);
    const Ref<Buffer> copy = other.Upload(*lent).value();
    fill(20);
    EXPECT_EQ(Read(sum), Ramp(4, 2 * offset, 2));
    EXPECT_EQ(Read(copy), Ramp(4, 10 + offset));
  }
  EXPECT_EQ(cuMemFree(memory), CUDA_SUCCESS);
}

TEST_F(GpuTest, TheHostsContextIsLeftAsItWas) {
  const Ref<Buffer> opened = On(other, {1});
  for (CUcontext own : {other.queue.context(), CUcontext{}}) {
    ASSERT_EQ(cuCtxSetCurrent(own), CUDA_SUCCESS);
    EXPECT_THAT(Read(gpu.Upload(*opened).value()), ElementsAre(1));
    CUcontext current = nullptr;
    ASSERT_EQ(cuCtxGetCurrent(&current), CUDA_SUCCESS);
    EXPECT_EQ(current, own);
  }
}

TEST_F(GpuTest, AForkedChildGetsAnError) {
  Ref<Buffer> value = On(gpu, {1});
  const pid_t child = fork();
  if (child == 0) {
    const bool refuses = absl::IsFailedPrecondition(Download(*value).status()) &&
                         absl::IsFailedPrecondition(gpu.Synchronize());
    value = nullptr;
    gpu.Trim();
    _exit(refuses ? 0 : 1);
  }
  int status = -1;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
  EXPECT_THAT(Read(value), ElementsAre(1));
}

}  // namespace
}  // namespace keen::cuda
