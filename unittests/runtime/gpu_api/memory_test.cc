// Where values are, who may write to them, and what happens when memory or the GPU fails.
#include <cuda.h>

#include <bit>

#include "tensorflow/c/eager/dlpack.h"
#include "tools/emulated-gpu/testing.h"
#include "unittests/runtime/eager/foreign_tensor.h"
#include "unittests/runtime/gpu_api/support.h"

namespace keen::test {
namespace {

// A client that has its own stream on GPU:1.
class Memory : public testing::Test {
 protected:
  Memory() {
    CUcontext primary = nullptr;
    EXPECT_EQ(cuInit(0), CUDA_SUCCESS);
    EXPECT_EQ(cuDevicePrimaryCtxRetain(&primary, 1), CUDA_SUCCESS);
    EXPECT_EQ(cuCtxPushCurrent(primary), CUDA_SUCCESS);
    EXPECT_EQ(cuStreamCreate(&stream_, CU_STREAM_NON_BLOCKING), CUDA_SUCCESS);
  }
  ~Memory() override {
    CUcontext primary = nullptr;
    EXPECT_EQ(cuStreamDestroy(stream_), CUDA_SUCCESS);
    EXPECT_EQ(cuCtxPopCurrent(&primary), CUDA_SUCCESS);
  }

  static void* Allocate(int64_t count) {
    CUdeviceptr address = 0;
    EXPECT_EQ(cuMemAlloc(&address, count * sizeof(float)), CUDA_SUCCESS);
    return std::bit_cast<void*>(address);
  }
  void Fill(void* address, int64_t count, float value) const {
    const std::vector<float> values(count, value);
    EXPECT_EQ(cuMemcpyHtoDAsync(std::bit_cast<CUdeviceptr>(address), values.data(),
                                count * sizeof(float), stream_),
              CUDA_SUCCESS);
    EXPECT_EQ(cuStreamSynchronize(stream_), CUDA_SUCCESS);
  }
  std::vector<float> Read(void* address, int64_t count) const {
    std::vector<float> values(count);
    EXPECT_EQ(cuMemcpyDtoHAsync(values.data(), std::bit_cast<CUdeviceptr>(address),
                                count * sizeof(float), stream_),
              CUDA_SUCCESS);
    EXPECT_EQ(cuStreamSynchronize(stream_), CUDA_SUCCESS);
    return values;
  }
  Handle Neg(const Handle& x) const { return Op(context, "Neg", {x}).On("/GPU:1").Run(); }
  Op Ones(int count) const { return Op(context, "Fill", {Vector<int>({count}), Scalar(1.0F)}); }

  const Context context;

 private:
  CUstream stream_ = nullptr;
};

TEST_F(Memory, ACopyIsResidentAndResolveGivesAnother) {
  const GpuCounters counters;
  Handle x = CopyTo(context, Repeat(1.0F, kLarge), "GPU:1");
  EXPECT_THAT(counters.gpu_bytes(), AllOf(testing::Ge(kLargeBytes), testing::Lt(2 * kLargeBytes)));
  EXPECT_EQ(counters.live_bytes(), 0);
  x.Resolve().data()[0] = 5;
  EXPECT_THAT(x, IsFilled(1.0F, kLarge));
  x = CopyTo(context, CopyTo(context, Neg(x), "GPU:0"), "CPU:0");
  EXPECT_EQ(counters.flushes(), 0);
  EXPECT_THAT(x, IsFilled(-1.0F, kLarge));
  EXPECT_EQ(counters.gpu_bytes(), 0);
}

TEST_F(Memory, AHostValueThatIsReadAgainIsKeptOnTheGpuUntilItChanges) {
  const Handle x = Repeat(1.0F, kLarge);
  const auto step = [&] {
    Handle y = Neg(x);
    TFE_ContextAsyncWait(context, ExpectOk());
    return y;
  };
  for (int i = 0; i < 3; ++i) step();
  const GpuCounters counters;
  step();
  EXPECT_EQ(counters.copied_bytes(), 0);
  std::fill_n(x.Resolve().data(), kLarge, 2);
  for (int i = 0; i < 4; ++i) EXPECT_THAT(step(), IsFilled(-2.0F, kLarge));
  TFE_ContextClearCaches(context);
  EXPECT_LE(counters.gpu_bytes(), -kLargeBytes);
}

TEST_F(Memory, UploadedIndicesAreCheckedWithoutTheGpu) {
  const Handle table = CopyTo(context, Vector({1, 2}), "GPU:0");
  const Handle indices = CopyTo(context, Repeat(2, 100), "GPU:0");
  const GpuCounters counters;
  EXPECT_THAT(context.Try("GatherV2", {table, indices, Scalar(0)}), IsInvalid());
  EXPECT_EQ(counters.copied_bytes(), 0);
}

TEST_F(Memory, AWriteThroughADevicePointerChangesOnlyLaterOps) {
  for (const int64_t count : {kSmall, kLarge}) {
    const Handle x = Neg(Repeat(1.0F, count));
    TFE_ContextAsyncWait(context, ExpectOk());
    const Handle before = Neg(x);
    void* address = TFE_TensorHandleDevicePointer(x, ExpectOk());
    EXPECT_THAT(Read(address, count), Each(-1));
    Fill(address, count, 2);
    const Handle between = Neg(x);
    Fill(address, count, 3);
    EXPECT_THAT(before, IsFilled(1.0F, count));
    EXPECT_THAT(between, IsFilled(-2.0F, count));
    EXPECT_EQ(TFE_TensorHandleDevicePointer(x, ExpectOk()), address);
  }
}

TEST_F(Memory, ADevicePointerIsInTheBackingDevicesMemory) {
  const Handle passed = Op(context, "Identity", {Vector({1, 2})}).On("/GPU:1").Run();
  EXPECT_EQ(Backing(passed), Gpu(1));
  EXPECT_THAT(Read(TFE_TensorHandleDevicePointer(passed, ExpectOk()), 2), ElementsAre(1, 2));
  const Handle shape = Op(context, "Shape", {passed}).On("/GPU:1").Run();
  EXPECT_EQ(Backing(shape), Cpu(0));
  EXPECT_EQ(*static_cast<int*>(TFE_TensorHandleDevicePointer(shape, ExpectOk())), 2);
}

TEST_F(Memory, LentMemoryIsNeverReadLater) {
  const auto release = [](void* address, size_t /*length*/, void* count) {
    EXPECT_EQ(cuMemFree(std::bit_cast<CUdeviceptr>(address)), CUDA_SUCCESS);
    ++*static_cast<int*>(count);
  };
  for (const int64_t count : {kSmall, kLarge}) {
    void* address = Allocate(count);
    Fill(address, count, 1);
    int releases = 0;
    Handle x(TFE_NewTensorHandleFromDeviceMemory(context, "GPU:1", TF_FLOAT, &count, 1, address,
                                                 count * sizeof(float), release, &releases,
                                                 ExpectOk()));
    const Variable variable(context);
    variable.Assign(x);
    const Handles results = {Neg(x), context.Run("Neg", {x}),
                             Op(context, "Neg", {x}).On("/CPU:0").Run()};
    Fill(address, count, 2);
    EXPECT_THAT(results, Each(IsFilled(-1.0F, count)));
    EXPECT_THAT(variable.Read(), IsFilled(1.0F, count));
    EXPECT_THAT(x, IsFilled(2.0F, count));
    x.reset();
    EXPECT_EQ(releases, 1);
  }
}

TEST_F(Memory, DLPackSharesDeviceMemoryBothWays) {
  auto* managed =
      static_cast<Managed*>(tensorflow::TFE_HandleToDLPack(Neg(Vector({1, 2})), ExpectOk()));
  EXPECT_EQ(managed->device_type, 2);
  EXPECT_EQ(managed->device_id, 1);
  EXPECT_THAT(Read(managed->data, 2), ElementsAre(-1, -2));

  const Status status;
  managed->device_id = 2;
  EXPECT_FALSE(tensorflow::TFE_HandleFromDLPack(managed, status, context));
  EXPECT_THAT(status, Fails(TF_INVALID_ARGUMENT, "CUDA device 2"));
  managed->device_id = 1;
  Handle x(tensorflow::TFE_HandleFromDLPack(managed, ExpectOk(), context));
  EXPECT_EQ(x.device(), Gpu(1));
  EXPECT_EQ(TFE_TensorHandleDevicePointer(x, ExpectOk()), managed->data);
  EXPECT_THAT(Neg(x).values(), ElementsAre(1, 2));
  const GpuCounters counters;
  x.reset();
  EXPECT_LT(counters.gpu_bytes(), 0);
}

TEST_F(Memory, AnOpThatCannotFitFailsWhenIssued) {
  const ScopedOption limit("KEEN_GPU_MEMORY_MB", "1");
  EXPECT_THAT(Ones(1 << 19).Try(), HasCode(TF_RESOURCE_EXHAUSTED));
  EXPECT_THAT(Ones(1 << 19).On("/CPU:0").Try(), IsOk());
  EXPECT_THAT(Ones(3).Run(), IsFilled(1.0F, 3));
}

TEST_F(Memory, AFailedStageStaysPendingAndEarlierOnesAreNotRepeated) {
  const Variable total(context, Variable::kAnonymous, "/GPU:0");
  total.Assign(Vector({1, 2}));
  total.Add(Vector({1, 1}));
  const Handle y = Neg(total.Read());
  const Status status;
  KeenEmuFailCall("cuLaunchKernel", 2, CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES);
  TFE_ContextAsyncWait(context, status);
  EXPECT_THAT(status, AllOf(testing::Not(IsOk()), Says("cuLaunchKernel")));
  EXPECT_THAT(y.values(), ElementsAre(-2, -3));
  EXPECT_THAT(total.Read().values(), ElementsAre(2, 3));
}

TEST_F(Memory, AWaitReportsTheGpusFailure) {
  const Handle y = Neg(Vector({1, 2}));
  const Status status;
  KeenEmuFailCall("cuStreamSynchronize", 1, CUDA_ERROR_ILLEGAL_ADDRESS);
  TFE_ContextAsyncWait(context, status);
  EXPECT_THAT(status, AllOf(HasCode(TF_INTERNAL), Says("ILLEGAL_ADDRESS")));
}

}  // namespace
}  // namespace keen::test
