// The driver API, and the mistakes that it must not let pass.
#include <thread>

#include "unittests/tools/emulated_gpu/fixture.h"

namespace keen::emu {
namespace {

using Driver = EmulatedGpu;

constexpr char kIncrement[] = "red.global.add.u32 [%data], 1;";

void Order(CUstream first, CUstream second) {
  CUevent event = nullptr;
  EXPECT_CUDA(cuEventCreate(&event, CU_EVENT_DISABLE_TIMING));
  EXPECT_CUDA(cuEventRecord(event, first));
  EXPECT_CUDA(cuStreamWaitEvent(second, event, 0));
  EXPECT_CUDA(cuEventDestroy(event));
}

TEST_F(Driver, PresentsTwoArchitectures) {
  int count = 0, major = 0;
  EXPECT_CUDA(cuDeviceGetCount(&count));
  EXPECT_EQ(count, 2);
  EXPECT_CUDA(cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 0));
  EXPECT_EQ(major, 8);
  CUmodule module = nullptr;
  EXPECT_CUDA(cuCtxSetCurrent(contexts_[0]));
  EXPECT_EQ(cuModuleLoadData(&module, ModuleOf("", "sm_90").c_str()), CUDA_ERROR_INVALID_PTX);
  EXPECT_CUDA(cuModuleLoadData(&module, ModuleOf("", "sm_80").c_str()));
}

TEST_F(Driver, EachThreadNeedsItsOwnCurrentContext) {
  CUfunction increment = Load(kIncrement);
  const CUdeviceptr data = Upload({0});
  std::vector<std::thread> threads(4);
  for (std::thread& thread : threads) {
    thread = std::thread([&] {
      EXPECT_EQ(Launch(increment, data), CUDA_ERROR_INVALID_CONTEXT);
      EXPECT_CUDA(cuCtxSetCurrent(contexts_[0]));
      EXPECT_EQ(Launch(increment, data), CUDA_ERROR_INVALID_HANDLE);
      EXPECT_CUDA(cuCtxSetCurrent(contexts_[1]));
      for (int i = 0; i < 50; ++i) EXPECT_CUDA(Launch(increment, data));
      EXPECT_CUDA(cuCtxSynchronize());
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(Download(data, 1), Words{200});
}

TEST_F(Driver, DeviceMemoryIsNotTheHostsAndStartsAsGarbage) {
  CUdeviceptr data = 0;
  EXPECT_CUDA(cuMemAlloc(&data, 6));
  EXPECT_GT(data, 1ULL << 48);
  EXPECT_NE(Download(data, 1), Words{0});
  char bytes[8];
  EXPECT_EQ(cuMemcpyDtoH(bytes, data, 7), CUDA_ERROR_INVALID_VALUE);
  EXPECT_CUDA(Launch(Load(kIncrement), reinterpret_cast<uintptr_t>(&data)));
  EXPECT_EQ(cuCtxSynchronize(), CUDA_ERROR_ILLEGAL_ADDRESS);
}

TEST_F(Driver, AFaultSticksToItsContext) {
  CUdeviceptr data = Upload({0});
  EXPECT_CUDA(cuMemFree(data));
  EXPECT_EQ(cuMemFree(data), CUDA_ERROR_INVALID_VALUE);
  EXPECT_CUDA(Launch(Load(kIncrement), data));
  EXPECT_EQ(cuCtxSynchronize(), CUDA_ERROR_ILLEGAL_ADDRESS);
  EXPECT_EQ(cuMemAlloc(&data, 4), CUDA_ERROR_ILLEGAL_ADDRESS);
  EXPECT_CUDA(cuCtxSetCurrent(contexts_[0]));
  EXPECT_CUDA(cuMemAlloc(&data, 4));
}

TEST_F(Driver, KernelsNeedPeerAccessAndCopiesDoNot) {
  for (const bool has_access : {true, false}) {
    EXPECT_CUDA(cuCtxSetCurrent(contexts_[0]));
    const CUdeviceptr there = Upload({7});
    EXPECT_CUDA(cuCtxSetCurrent(contexts_[1]));
    const CUdeviceptr here = Upload({0});
    EXPECT_CUDA(cuMemcpyPeerAsync(here, contexts_[1], there, contexts_[0], 4, nullptr));
    EXPECT_EQ(Download(here, 1), Words{7});
    if (has_access) EXPECT_CUDA(cuCtxEnablePeerAccess(contexts_[0], 0));
    EXPECT_CUDA(Launch(Load(kIncrement), there));
    EXPECT_EQ(cuCtxSynchronize(), has_access ? CUDA_SUCCESS : CUDA_ERROR_ILLEGAL_ADDRESS);
    Restart();
  }
}

TEST_F(Driver, AMissingWaitShows) {
  CUstream producer = NewStream(), consumer = NewStream();
  const CUdeviceptr data = Upload({0});
  uint32_t seen = 9;
  EXPECT_CUDA(cuMemsetD32Async(data, 1, 1, producer));
  EXPECT_CUDA(cuMemcpyDtoHAsync(&seen, data, 4, consumer));
  EXPECT_EQ(seen, 0);
  Order(producer, consumer);
  EXPECT_CUDA(cuMemsetD32Async(data, 2, 1, producer));
  EXPECT_CUDA(cuMemcpyDtoHAsync(&seen, data, 4, consumer));
  EXPECT_EQ(seen, 1);
  EXPECT_EQ(cuStreamQuery(producer), CUDA_ERROR_NOT_READY);
  while (cuStreamQuery(producer) == CUDA_ERROR_NOT_READY) continue;
  EXPECT_EQ(Download(data, 1), Words{2});
}

TEST_F(Driver, TheLegacyStreamWaitsForBlockingStreams) {
  const CUdeviceptr data = Upload({0});
  EXPECT_CUDA(cuMemsetD32Async(data, 1, 1, NewStream(CU_STREAM_DEFAULT)));
  EXPECT_EQ(Download(data, 1), Words{1});
}

TEST_F(Driver, PinnedMemoryIsReadAndWrittenLate) {
  void* memory = nullptr;
  EXPECT_CUDA(cuMemHostAlloc(&memory, 8, 0));
  auto* const pinned = static_cast<uint32_t*>(memory);
  CUstream stream = NewStream();
  const CUdeviceptr data = Upload({0});
  pinned[0] = pinned[1] = 1;
  EXPECT_CUDA(cuMemcpyHtoDAsync(data, &pinned[0], 4, stream));
  EXPECT_CUDA(cuMemcpyDtoHAsync(&pinned[1], data, 4, stream));
  pinned[0] = 2;
  EXPECT_EQ(pinned[1], 1);
  EXPECT_CUDA(cuStreamSynchronize(stream));
  EXPECT_EQ(pinned[1], 2);
  EXPECT_CUDA(cuMemcpyHtoDAsync(data, pinned, 4, stream));
  EXPECT_CUDA(cuMemFreeHost(memory));
  EXPECT_EQ(cuStreamSynchronize(stream), CUDA_ERROR_ILLEGAL_ADDRESS);
}

TEST_F(Driver, PoolMemoryLivesInStreamOrder) {
  enum Mistake : uint8_t { kNone, kUseBeforeAllocation, kUseAfterFree };
  for (const Mistake mistake : {kNone, kUseBeforeAllocation, kUseAfterFree}) {
    CUstream owner = NewStream(), user = NewStream();
    CUdeviceptr data = 0;
    EXPECT_CUDA(cuMemAllocAsync(&data, 4, owner));
    if (mistake != kUseBeforeAllocation) Order(owner, user);
    EXPECT_CUDA(Launch(Load(kIncrement), data, 1, user));
    if (mistake != kUseAfterFree) Order(user, owner);
    EXPECT_CUDA(cuMemFreeAsync(data, owner));
    if (mistake == kUseBeforeAllocation) cuStreamSynchronize(user);
    EXPECT_EQ(cuCtxSynchronize(), mistake == kNone ? CUDA_SUCCESS : CUDA_ERROR_ILLEGAL_ADDRESS);
    Restart();
  }
}

TEST_F(Driver, APoolKeepsMemoryUntilItIsTrimmed) {
  CUmemPoolProps properties{.allocType = CU_MEM_ALLOCATION_TYPE_PINNED,
                            .location = {CU_MEM_LOCATION_TYPE_DEVICE, 1}};
  CUmemoryPool pool = nullptr;
  cuuint64_t threshold = -1;
  EXPECT_CUDA(cuMemPoolCreate(&pool, &properties));
  EXPECT_CUDA(cuMemPoolSetAttribute(pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &threshold));
  size_t free = 0, total = 0;
  EXPECT_CUDA(cuMemGetInfo(&free, &total));
  CUdeviceptr data = 0;
  EXPECT_CUDA(cuMemAllocFromPoolAsync(&data, free, pool, nullptr));
  EXPECT_EQ(KeenEmuLiveCount("allocated_bytes"), free);
  EXPECT_CUDA(cuMemFreeAsync(data, nullptr));
  EXPECT_CUDA(cuCtxSynchronize());
  EXPECT_EQ(cuMemAlloc(&data, 4), CUDA_ERROR_OUT_OF_MEMORY);
  EXPECT_CUDA(cuMemPoolTrimTo(pool, 0));
  EXPECT_CUDA(cuMemAlloc(&data, 4));
  EXPECT_CUDA(cuMemPoolDestroy(pool));
}

TEST_F(Driver, ACapturedGraphRunsOnlyWhenLaunched) {
  CUstream stream = NewStream();
  CUfunction increment = Load(kIncrement);
  const CUdeviceptr data = Upload({0});
  const int64_t kernels = KeenEmuKernelCount(1);
  CUgraph graph = nullptr;
  CUgraphExec executable = nullptr;
  EXPECT_CUDA(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  EXPECT_CUDA(cuMemsetD32Async(data, 5, 1, stream));
  EXPECT_CUDA(Launch(increment, data, 1, stream));
  EXPECT_CUDA(cuStreamEndCapture(stream, &graph));
  EXPECT_CUDA(cuGraphInstantiate(&executable, graph, 0));
  EXPECT_CUDA(cuGraphDestroy(graph));
  for (int i = 0; i < 2; ++i) EXPECT_CUDA(cuGraphLaunch(executable, nullptr));
  EXPECT_CUDA(cuGraphExecDestroy(executable));
  EXPECT_EQ(Download(data, 1), Words{6});
  EXPECT_EQ(KeenEmuKernelCount(1), kernels + 2);
}

TEST_F(Driver, UnsafeCallsSpoilACapture) {
  CUstream stream = NewStream();
  CUdeviceptr data = 0;
  CUgraph graph = nullptr;
  EXPECT_EQ(cuStreamBeginCapture(nullptr, CU_STREAM_CAPTURE_MODE_GLOBAL),
            CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
  EXPECT_CUDA(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL));
  EXPECT_EQ(cuMemAlloc(&data, 4), CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
  EXPECT_EQ(cuStreamEndCapture(stream, &graph), CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
  EXPECT_CUDA(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_RELAXED));
  EXPECT_CUDA(cuMemAlloc(&data, 4));
  EXPECT_EQ(cuStreamSynchronize(stream), CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
  EXPECT_EQ(cuStreamEndCapture(stream, &graph), CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
}

TEST_F(Driver, AMissingEdgeOfAGraphShows) {
  for (const size_t edges : {0, 1}) {
    CUdeviceptr data = Upload({0});
    void* parameter = &data;
    CUgraph graph = nullptr;
    CUgraphNode first = nullptr, second = nullptr;
    CUgraphExec executable = nullptr;
    EXPECT_CUDA(cuGraphCreate(&graph, 0));
    CUDA_KERNEL_NODE_PARAMS launch{Load("st.b32 [%data], 5;"), 1, 1, 1, 1, 1, 1, 0, &parameter};
    EXPECT_CUDA(cuGraphAddKernelNode(&first, graph, nullptr, 0, &launch));
    launch.func = Load(kIncrement);
    EXPECT_CUDA(cuGraphAddKernelNode(&second, graph, &first, edges, &launch));
    EXPECT_CUDA(cuGraphInstantiate(&executable, graph, 0));
    EXPECT_CUDA(cuGraphLaunch(executable, nullptr));
    EXPECT_EQ(Download(data, 1)[0], 5 + edges);
  }
}

TEST_F(Driver, TestsCanFailAndCountCalls) {
  const int64_t calls = KeenEmuCallCount("cuMemAlloc"), live = KeenEmuLiveCount("allocations");
  CUdeviceptr data = 0;
  KeenEmuFailCall("cuMemAlloc_v2", 2, CUDA_ERROR_UNKNOWN);
  for (const CUresult expected : {CUDA_SUCCESS, CUDA_ERROR_UNKNOWN, CUDA_SUCCESS})
    EXPECT_EQ(cuMemAlloc(&data, 4), expected);
  EXPECT_EQ(KeenEmuCallCount("cuMemAlloc"), calls + 3);
  EXPECT_EQ(KeenEmuLiveCount("allocations"), live + 2);
  const char* name = nullptr;
  EXPECT_CUDA(cuGetErrorName(CUDA_ERROR_UNKNOWN, &name));
  EXPECT_STREQ(name, "CUDA_ERROR_UNKNOWN");
}

}  // namespace
}  // namespace keen::emu
