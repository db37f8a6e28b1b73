// Running compiled programs.
#include <fstream>
#include <sstream>
#include <thread>

#include "lib/runtime/cuda/loaded_executable.h"
#include "unittests/runtime/cuda/support.h"

namespace keen::cuda {
namespace {

using RunTest = GpuTest;

TEST_F(RunTest, TakesInputsFromAnywhere) {
  for (const int64_t size : {0, 3, 5000}) {
    const auto add = gpu.Compile(Planned(Sum(size)), {}).value();
    for (const Ref<Buffer>& x : {OnHost(Ramp(size)), On(gpu, Ramp(size)), On(other, Ramp(size))}) {
      const Ref<Buffer> y = OnHost(Ramp(size, 1));
      const Ref<Buffer> sum = Execute(*add, {x, y}).value()[0];
      std::memset(y->data(), 0, y->size());
      EXPECT_EQ(&DeviceMemoryOf(*sum)->owner, &gpu);
      EXPECT_EQ(Read(sum), Ramp(size, 1, 2));
      EXPECT_EQ(Read(x), Ramp(size));
    }
  }
}

TEST_F(RunTest, NeverReadsWhatAFailedRunHasOverwritten) {
  // x + y in the place of x, and then a kernel that reads that.
  Program program = Sum(8);
  const ValueId mirrored =
      program.Append({{Opcode::kSlice, program.inputs[0], {}, {7}, {-1}}, {2}});
  program.results.push_back(program.Append({{Opcode::kNeg, program.inputs[0]}, {mirrored}}));
  const auto executable = gpu.Compile(Planned(program), {}).value();
  for (const int failing_launch : {1, 2}) {
    const Ref<Buffer> x = On(gpu, Ramp(8));
    const Ref<Buffer> y = OnHost(Ramp(8));
    Buffers outputs(2);
    const auto run = [&] {
      return executable->Run({x.get(), y.get()}, [](int) { return true; }, absl::MakeSpan(outputs));
    };
    KeenEmuFailCall("cuLaunchKernel", failing_launch, CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES);
    EXPECT_TRUE(absl::IsInternal(run()));
    EXPECT_EQ(run().code(),
              failing_launch == 1 ? absl::StatusCode::kOk : absl::StatusCode::kDataLoss);
  }
}

TEST_F(RunTest, OverwritesOnlyItsOwnGpusMemory) {
  const auto add = gpu.Compile(Planned(Sum(8)), {}).value();
  for (const Ref<Buffer>& x : {OnHost(Ramp(8)), On(other, Ramp(8)), On(gpu, Ramp(8))}) {
    const Ref<Buffer> sum = Execute(*add, {x, OnHost(Ramp(8))}, /*may_overwrite=*/true).value()[0];
    EXPECT_EQ(Read(sum), Ramp(8, 0, 2));
    EXPECT_EQ(sum == x, x->object() && &DeviceMemoryOf(*x)->owner == &gpu);
  }
}

TEST_F(RunTest, AHotPlanIsOneUploadAndOneGraph) {
  const auto four = Load(gpu, RepeatedSum(4)).value();
  const auto three = Load(gpu, RepeatedSum(3)).value();
  Buffers sums = {On(gpu, Ramp(8))};
  for (int i = 0; i < 2 * kHotRuns; ++i)
    sums.push_back(Execute(i % 2 ? *three : *four, {sums.back(), OnHost(Floats(8, i))}).value()[0]);

  const int64_t launches = ReadCounter(KEEN_COUNTER_GPU_LAUNCHES);
  const int64_t graphs = ReadCounter(KEEN_COUNTER_GPU_GRAPH_LAUNCHES);
#define KEEN_CALLS(name, suffix, release) {"cu" #name, Calls("cu" #name)},
  const std::vector<std::pair<std::string, Calls>> all = {KEEN_DRIVER_FUNCTIONS(KEEN_CALLS)};
#undef KEEN_CALLS
  sums.push_back(Execute(*four, {sums.back(), OnHost(Floats(8, 100))}).value()[0]);
  std::vector<std::string> calls;
  for (const auto& [name, counter] : all) calls.insert(calls.end(), counter.count(), name);
  EXPECT_THAT(calls, ElementsAre("cuCtxPopCurrent", "cuCtxPushCurrent", "cuGraphLaunch",
                                 "cuMemAllocFromPoolAsync", "cuMemAllocFromPoolAsync",
                                 "cuMemFreeAsync", "cuMemcpyHtoDAsync"));
  EXPECT_EQ(ReadCounter(KEEN_COUNTER_GPU_LAUNCHES) - launches, 4);
  EXPECT_EQ(ReadCounter(KEEN_COUNTER_GPU_GRAPH_LAUNCHES) - graphs, 1);
  EXPECT_EQ(Read(sums.back()), Ramp(8, 4 * 20 + 3 * 25 + 400));
}

TEST_F(RunTest, ACopyOntoItselfIsLeftOut) {
  const TensorType whole{DType::kF32, {8}};
  const Program update{{whole, {DType::kF32, {2}}},
                       {{{.opcode = Opcode::kUpdateSlice, .type = whole, .offsets = {3}}, {0, 1}}},
                       {2}};
  const auto executable = gpu.Compile(Planned(update), {}).value();
  for (const bool may_overwrite : {false, true}) {
    const Calls launches("cuLaunchKernel");
    EXPECT_THAT(
        Read(Execute(*executable, {On(gpu, Ramp(8)), OnHost({-1, -2})}, may_overwrite).value()[0]),
        ElementsAre(0, 1, 2, -1, -2, 5, 6, 7));
    EXPECT_EQ(launches.count(), may_overwrite ? 1 : 2);
  }
}

TEST_F(RunTest, GuardPagesGiveEachBufferItsOwnAllocation) {
  ASSERT_EQ(SetOption("KEEN_GUARD_PAGES", "1"), absl::OkStatus());
  const auto add = Load(gpu, RepeatedSum(3, 5)).value();
  const Ref<Buffer> x = On(gpu, Ramp(5));
  const Calls allocations("cuMemAllocFromPoolAsync");
  EXPECT_EQ(Read(Execute(*add, {x, OnHost(Ramp(5))}).value()[0]), Ramp(5, 0, 4));
  EXPECT_EQ(allocations.count(), 4);
}

TEST_F(RunTest, TablesAndInputsMayOutgrowTheFrame) {
  for (const size_t words : {Frame::kBytes / 8 - 16, Frame::kBytes / 8}) {
    GpuExecutable executable = RepeatedSum(3);
    executable.launches[0].parameters.resize(words);
    const auto add = Load(gpu, std::move(executable)).value();
    for (int i = 0; i < kHotRuns; ++i)
      EXPECT_EQ(Read(Execute(*add, {OnHost(Ramp(8)), OnHost(Floats(8, i))}).value()[0]),
                Ramp(8, 3 * i));
  }
}

TEST_F(RunTest, RunningOutOfMemoryLeavesTheInputs) {
  constexpr int64_t kSize = 60'000;
  const auto add = Load(gpu, RepeatedSum(2, kSize)).value();
  const Buffers inputs = {On(gpu, Ramp(kSize)), On(gpu, Ramp(kSize))};
  Ref<Buffer> ballast = On(gpu, Ramp(kSize));
  ASSERT_EQ(SetOption("KEEN_GPU_MEMORY_MB", "1"), absl::OkStatus());
  EXPECT_TRUE(absl::IsResourceExhausted(Execute(*add, inputs, /*may_overwrite=*/true).status()));
  ballast = nullptr;
  EXPECT_TRUE(Read(Execute(*add, inputs, /*may_overwrite=*/true).value()[0]) == Ramp(kSize, 0, 3));
}

TEST_F(RunTest, ModuleThatRanOutOfMemoryHalfWayDoesNotLeak) {
  gpu.Trim();
  const int64_t before = KeenEmuLiveCount("modules");
  KeenEmuFailCall("cuModuleGetFunction", 1, CUDA_ERROR_OUT_OF_MEMORY);
  EXPECT_EQ(gpu.Compile(Planned(Sum(8)), {}).status(), absl::OkStatus());
  gpu.Trim();
  EXPECT_EQ(KeenEmuLiveCount("modules"), before);
}

TEST_F(RunTest, ModulesAreSharedAndNothingLeaks) {
  const auto live = [&] {
    gpu.Trim();
    std::vector<int64_t> counts;
    for (const char* kind : {"allocations", "events", "modules", "graphs", "graph_execs"})
      counts.push_back(KeenEmuLiveCount(kind));
    return counts;
  };
  // The results are read when their code is gone.
  const auto work = [&] {
    const Calls loads("cuModuleLoadDataEx");
    Buffers sums;
    for (const int count : {1, 3}) {
      const auto add = Load(gpu, RepeatedSum(count)).value();
      for (int i = 0; i < kHotRuns; ++i)
        sums.push_back(Execute(*add, {On(other, Ramp(8)), OnHost(Ramp(8))}).value()[0]);
    }
    EXPECT_EQ(loads.count(), 1);
    gpu.Trim();
    EXPECT_EQ(Read(sums.front()), Ramp(8, 0, 2));
    EXPECT_EQ(Read(sums.back()), Ramp(8, 0, 4));
  };
  gpu.Trim();
  work();
  other.Trim();
  const std::vector<int64_t> before = live();
  work();
  other.Trim();
  EXPECT_EQ(live(), before);
}

TEST_F(RunTest, BadPtxIsAStatus) {
  GpuExecutable executable = RepeatedSum(1);
  executable.launches[0].code = std::make_shared<PtxKernel>("nonsense");
  EXPECT_THAT(Load(gpu, std::move(executable)).status().message(),
              HasSubstr("cuModuleLoadDataEx failed on GPU:0 with CUDA_ERROR_INVALID_"));
}

TEST_F(RunTest, ThreadsShareGpusAndExecutables) {
  const std::array adds = {Load(gpu, RepeatedSum(3)).value(), Load(other, RepeatedSum(3)).value()};
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int thread = 0; thread < 4; ++thread) {
    threads.emplace_back([&, thread] {
      Ref<Buffer> sum = OnHost(Ramp(8));
      for (int i = 1; i <= 20; ++i) {
        sum =
            Execute(*adds[(thread + i / 2) % 2], {sum, OnHost(Floats(8, thread))}, true).value()[0];
        if (i % 5 == 0) EXPECT_EQ(Read(sum), Ramp(8, 3 * thread * i));
      }
    });
  }
}

TEST_F(RunTest, AProfileHasTheDevicesTime) {
  const std::string path = absl::StrCat(testing::TempDir(), "keen-gpu-profile-", getpid(), ".json");
  ASSERT_EQ(SetOption("KEEN_PROFILE", path), absl::OkStatus());
  const auto add = gpu.Compile(Planned(Sum(8)), {}).value();
  EXPECT_EQ(Read(Execute(*add, {OnHost(Ramp(8)), OnHost(Ramp(8))}).value()[0]), Ramp(8, 0, 2));
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  std::remove(path.c_str());
  EXPECT_THAT(text.str(), testing::AllOf(HasSubstr("GPU:0"), HasSubstr("device us"),
                                         HasSubstr("GB/s"), HasSubstr("download")));
}

// Uses each of the driver's functions that has a caller to report to.
absl::Status UseEverything(Gpu& gpu, Gpu& other) {
  KEEN_RETURN_IF_ERROR(gpu.CheckFreeMemory(size_t{64} << 20));
  KEEN_ASSIGN_OR_RETURN(const auto add, Load(gpu, RepeatedSum(3)));
  KEEN_RETURN_IF_ERROR(gpu.Upload(*Buffer::Allocate(size_t{128} << 10).value()).status());
  Buffers sum = {OnHost(Ramp(8))};
  for (int i = 0; i < kHotRuns; ++i) {
    KEEN_ASSIGN_OR_RETURN(sum, Execute(*add, {sum[0], OnHost(Ramp(8))}));
  }
  KEEN_ASSIGN_OR_RETURN(const Ref<Buffer> elsewhere, other.Upload(*OnHost({1})));
  KEEN_RETURN_IF_ERROR(gpu.Upload(*elsewhere).status());
  KEEN_ASSIGN_OR_RETURN(sum[0], other.Upload(*sum[0]));
  KEEN_ASSIGN_OR_RETURN(sum[0], gpu.Upload(*sum[0]));
  KEEN_ASSIGN_OR_RETURN(sum[0], Download(*sum[0]));
  EXPECT_EQ(Read(sum[0]), Ramp(8, 0, 1 + 3 * kHotRuns));
  return gpu.Synchronize();
}

TEST_F(RunTest, EveryDriverErrorIsAStatusAndPasses) {
  Gpu& fresh = FreshGpu();
  // So that what the other GPU does only once is done.
  ASSERT_EQ(UseEverything(gpu, other), absl::OkStatus());
  // In the order in which a GPU starts, as it does each of these once.
  for (const char* function : {"cuDevicePrimaryCtxRetain",
                               "cuCtxPushCurrent",
                               "cuStreamCreate",
                               "cuMemPoolCreate",
                               "cuMemPoolSetAttribute",
                               "cuMemPoolGetAttribute",
                               "cuMemGetInfo",
                               "cuModuleLoadDataEx",
                               "cuModuleGetFunction",
                               "cuMemAllocFromPoolAsync",
                               "cuEventCreate",
                               "cuMemHostAlloc",
                               "cuMemAlloc",
                               "cuMemcpyHtoDAsync",
                               "cuEventRecord",
                               "cuStreamWaitEvent",
                               "cuMemcpyDtoDAsync",
                               "cuLaunchKernel",
                               "cuGraphCreate",
                               "cuGraphAddKernelNode",
                               "cuGraphInstantiateWithFlags",
                               "cuGraphLaunch",
                               "cuMemcpyPeerAsync",
                               "cuMemcpyDtoHAsync",
                               "cuEventSynchronize",
                               "cuStreamSynchronize"}) {
    KeenEmuFailCall(function, 1, CUDA_ERROR_UNKNOWN);
    EXPECT_THAT(std::string(UseEverything(fresh, other).message()),
                testing::MatchesRegex(absl::StrCat(
                    ".*", function, "(_v2)? failed on GPU:0 with CUDA_ERROR_UNKNOWN .999.")));
    KeenEmuClearFailures();
  }
  for (const char* function : {"cuEventRecord", "cuStreamWaitEvent", "cuMemAllocFromPoolAsync"}) {
    const Calls calls(function);
    ASSERT_EQ(UseEverything(fresh, other), absl::OkStatus()) << KeenEmuLastError();
    for (int64_t nth = calls.count(); nth > 0; --nth) {
      KeenEmuFailCall(function, nth, CUDA_ERROR_UNKNOWN);
      UseEverything(fresh, other).IgnoreError();
      KeenEmuClearFailures();
      ASSERT_EQ(UseEverything(fresh, other), absl::OkStatus()) << KeenEmuLastError();
    }
  }
}

}  // namespace
}  // namespace keen::cuda
