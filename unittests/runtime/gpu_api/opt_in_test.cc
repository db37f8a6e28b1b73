// A program gets a GPU only if it asks for one. The driver starts once in a process, so each case
// runs in a new one.
#include "keen/sharding.h"
#include "lib/formats/protos/config.pb.h"
#include "tools/emulated-gpu/testing.h"
#include "unittests/runtime/gpu_api/support.h"

namespace keen::test {
namespace {

// Without KEEN_GPU.
void InNewProcess(const char* gpus, const std::function<void()>& body) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto run = [&] {
    setenv("KEEN_EMU_GPUS", gpus, 1);
    unsetenv("KEEN_GPU");
    KEEN_SetOption("KEEN_GPU", nullptr, ExpectOk());
    body();
    const testing::TestResult& result =
        *testing::UnitTest::GetInstance()->current_test_info()->result();
    for (int i = 0; i < result.total_part_count(); ++i) std::cerr << result.GetTestPartResult(i);
    std::_Exit(result.total_part_count());
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(0), "");
}

Op Neg(TFE_Context* context) { return {context, "Neg", {Scalar(1.0F)}}; }

TEST(OptIn, ByDefaultTheDriverIsLeftAlone) {
  InNewProcess("80,90", [] {
    const Context context;
    const Handle result = Neg(context).Run();
    EXPECT_EQ(result.device(), Cpu(0));
    EXPECT_EQ(*static_cast<float*>(TFE_TensorHandleDevicePointer(result, ExpectOk())), -1);
    const Owned<TF_DeviceList, TF_DeleteDeviceList> list(
        TFE_ContextListDevices(context, ExpectOk()));
    EXPECT_EQ(TF_DeviceListCount(list), 1);
    EXPECT_EQ(KeenEmuCallCount("cuInit"), 0);
  });
}

TEST(OptIn, AnOpOrACopyThatNamesAGpuGetsItAndOthersStayOnTheCpu) {
  InNewProcess("80,90", [] {
    const Context context;
    EXPECT_THAT(Neg(context).On("/GPU:1").Run().values(), ElementsAre(-1));
    EXPECT_EQ(KeenEmuKernelCount(1), 1);
    EXPECT_EQ(Neg(context).Run().device(), Cpu(0));
    EXPECT_EQ(Backing(CopyTo(Context(), Scalar(1.0F), "GPU:0")), Gpu(0));
  });
}

TEST(OptIn, AMeshThatNamesGpusGetsThem) {
  InNewProcess("80,90", [] {
    const Context context;
    const char* axis = "x";
    const int64_t size = 2;
    const std::array devices = {"GPU:0", "GPU:1"};
    const KEEN_Mesh* mesh = KEEN_GetMesh(context, 1, &axis, &size, devices.data(), ExpectOk());
    const Handle x(KEEN_Shard(context, Vector({1, 2}), mesh, &axis, 1, ExpectOk()));
    EXPECT_THAT(context.Run("Neg", {x}).values(), ElementsAre(-1, -2));
    EXPECT_GT(KeenEmuKernelCount(1), 0);
  });
}

TEST(OptIn, TheOptionOrTheConfigMakesAGpuTheDefault) {
  InNewProcess("80,90", [] {
    proto::ConfigProto counted;
    auto& count = *counted.add_device_count();
    count.set_key("GPU");
    count.set_value(1);
    proto::ConfigProto listed;
    listed.mutable_gpu_options()->set_visible_device_list("1");
    for (const proto::ConfigProto& config : {counted, listed})
      EXPECT_EQ(Neg(Context(config.SerializeAsString(), ExpectOk())).Run().device(), Gpu(0));
    const ScopedOption option("KEEN_GPU", "1");
    EXPECT_EQ(Neg(Context()).Run().device(), Gpu(0));
  });
}

TEST(OptIn, AGpuThatIsTooOldSaysSoWhenItIsAskedFor) {
  InNewProcess("75", [] {
    const char* reason = "compute capability sm_75; expected sm_80";
    const Context context;
    EXPECT_THAT(Neg(context).Try(), IsOk());
    EXPECT_THAT(Neg(context).On("/GPU:0").Try(), Fails(TF_INVALID_ARGUMENT, reason));
    const ScopedOption option("KEEN_GPU", "1");
    const Status status;
    EXPECT_FALSE(Context("", status));
    EXPECT_THAT(status, Fails(TF_FAILED_PRECONDITION, reason));
  });
}

TEST(OptIn, WithoutAnyGpuTheOptionLeavesOpsOnTheCpu) {
  InNewProcess("", [] {
    const ScopedOption option("KEEN_GPU", "1");
    const Context context;
    EXPECT_EQ(Neg(context).Run().device(), Cpu(0));
    EXPECT_THAT(Neg(context).On("/GPU:0").Try(), Fails(TF_INVALID_ARGUMENT, "finds no GPU"));
  });
}

TEST(OptIn, AnOldNcclIsNotUsed) {
  InNewProcess("80,90", [] {
    setenv("KEEN_EMU_NCCL_VERSION", "22205", 1);
    const Context context;
    InThreads(2, [&](int gpu) {
      const Handle value = CopyTo(context, Scalar(1.0F + gpu), Gpu(gpu));
      EXPECT_THAT(Collective().On(context, 0, value).On(Gpu(gpu)).Run().values(), ElementsAre(3));
    });
    EXPECT_EQ(KeenEmuCallCount("ncclGroupEnd"), 0);
    EXPECT_THAT(CopyTo(context, Neg(context).On(Gpu(0)).Run(), Gpu(1)).values(), ElementsAre(-1));
    EXPECT_EQ(KeenEmuCallCount("cuMemPoolSetAccess"), 0);
  });
}

TEST(GpuOptions, AMemoryFractionHoldsWhileItsContextLives) {
  const auto fill = [](TFE_Context* context) {
    return Op(context, "Fill", {Vector<int>({5 << 18}), Scalar(1.0F)}).Try();
  };
  proto::ConfigProto config;
  config.mutable_gpu_options()->set_per_process_gpu_memory_fraction(4.0 / 4096);
  EXPECT_THAT(fill(Context(config.SerializeAsString(), ExpectOk())),
              Fails(TF_RESOURCE_EXHAUSTED, "of 4194304"));
  EXPECT_THAT(fill(Context()), IsOk());
}

TEST(GpuOptions, ABoundThatCannotBeKeptIsRefused) {
  const auto outcome = [](const std::function<void(proto::GPUOptions&)>& set) {
    proto::ConfigProto config;
    set(*config.mutable_gpu_options());
    const Status status;
    EXPECT_FALSE(Context(config.SerializeAsString(), status));
    return status;
  };
  EXPECT_THAT(outcome([](auto& options) { options.set_per_process_gpu_memory_fraction(2); }),
              Fails(TF_UNIMPLEMENTED, "fraction of 2"));
  EXPECT_THAT(outcome([](auto& options) { options.set_per_process_gpu_memory_fraction(-1); }),
              IsInvalid());
  EXPECT_THAT(outcome([](auto& options) {
                options.mutable_experimental()->set_gpu_host_mem_limit_in_mb(1);
              }),
              Fails(TF_UNIMPLEMENTED, "gpu_host_mem_limit_in_mb"));
  EXPECT_THAT(outcome([](auto& options) {
                options.mutable_experimental()->set_kernel_tracker_max_pending(1);
              }),
              Fails(TF_UNIMPLEMENTED, "kernel_tracker_max_pending"));
}

}  // namespace
}  // namespace keen::test
