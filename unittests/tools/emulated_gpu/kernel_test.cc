// Threads that work together, and the faults of kernels.
#include <bit>

#include "unittests/tools/emulated_gpu/fixture.h"

namespace keen::emu {
namespace {

using Kernels = EmulatedGpu;

Words Tabulate(uint32_t count, const std::function<uint32_t(uint32_t)>& function) {
  Words words(count);
  for (uint32_t i = 0; i < count; ++i) words[i] = function(i);
  return words;
}

// The loop's latch and exit come before its head, as LLVM may put them.
TEST_F(Kernels, LanesReconvergeAfterALoopOfDifferentLengths) {
  EXPECT_EQ(Run(R"(mov.u32 %r0, 0; mov.u32 %r1, 0; bra.uni head;
      done: activemask.b32 %r2; popc.b32 %r2, %r2; add.u32 %r0, %r0, %r2; st.b32 [%mine], %r0; ret;
      latch: add.u32 %r1, %r1, 1; add.u32 %r0, %r0, %r1;
      head: setp.lt.u32 %p0, %r1, %t; @%p0 bra latch; bra.uni done;)",
                Words(40), 40),
            Tabulate(40, [](uint32_t t) { return t * (t + 1) / 2 + (t < 32 ? 32 : 8); }));
}

TEST_F(Kernels, CallsAndJumpTables) {
  EXPECT_EQ(
      Run(R"({ .param .b32 x; .param .b32 y; st.param.b32 [x], %t; call.uni (y), twice_if_odd, (x); ld.param.b32 %r0, [y]; }
      cases: .branchtargets low, high; shr.u32 %r1, %t, 1; brx.idx %r1, cases;
      high: add.u32 %r0, %r0, 100;
      low: st.b32 [%mine], %r0;)",
          Words(4), 4),
      (Words{0, 2, 102, 106}));
}

TEST_F(Kernels, ShufflesAndVotes) {
  const auto run = [](const std::string& code) {
    return Run(code + "; st.b32 [%mine], %r0;", Words(32), 32);
  };
  EXPECT_EQ(run("shfl.sync.bfly.b32 %r0, %t, 5, 31, -1"),
            Tabulate(32, [](uint32_t t) { return t ^ 5; }));
  EXPECT_EQ(run("shfl.sync.down.b32 %r0, %t, 2, 0x181F, -1"),
            Tabulate(32, [](uint32_t t) { return t % 8 < 6 ? t + 2 : t; }));
  EXPECT_EQ(run("shfl.sync.up.b32 %r1|%p0, %t, 3, 0, -1; selp.b32 %r0, %r1, 99, %p0"),
            Tabulate(32, [](uint32_t t) { return t < 3 ? 99 : t - 3; }));
  EXPECT_EQ(run("shfl.sync.idx.b32 %r0, %t, 1, 0x101F, -1"),
            Tabulate(32, [](uint32_t t) { return t / 16 * 16 + 1; }));
  EXPECT_EQ(run("setp.ge.u32 %p0, %t, 4; vote.sync.ballot.b32 %r0, !%p0, -1"), Words(32, 15));
}

TEST_F(Kernels, BadMemberMasksFail) {
  ExpectFault("shfl.sync.bfly.b32 %r0, %t, 1, 31, 0xFFFF;", 32, CUDA_ERROR_ILLEGAL_INSTRUCTION,
              "lane 16 is not in");
  ExpectFault("setp.lt.u32 %p0, %t, 16; @%p0 shfl.sync.bfly.b32 %r0, %t, 1, 31, -1; bar.sync 0;",
              32, CUDA_ERROR_ILLEGAL_INSTRUCTION, "never arrive");
}

std::string ExchangeThroughSharedMemory(int distance, const std::string& between,
                                        const std::string& after = "") {
  return "mov.u32 %r3, tile; mad.lo.u32 %r0, %t, 4, %r3; st.shared.b32 [%r0], %t;" + between +
         "xor.b32 %r1, %t, " + std::to_string(distance) +
         "; mad.lo.u32 %r1, %r1, 4, %r3; ld.shared.b32 %r2, [%r1]; st.b32 [%mine], %r2;" + after;
}

TEST_F(Kernels, BarriersOrderSharedMemory) {
  EXPECT_EQ(Run(ExchangeThroughSharedMemory(255, "bar.sync 0;"), Words(256), 256),
            Tabulate(256, [](uint32_t t) { return 255 - t; }));
  EXPECT_EQ(Run(ExchangeThroughSharedMemory(1, "bar.warp.sync -1;"), Words(2), 2), (Words{1, 0}));
}

TEST_F(Kernels, AMissingBarrierFails) {
  ExpectFault(ExchangeThroughSharedMemory(1, ""), 32, CUDA_ERROR_LAUNCH_FAILED,
              "race: thread 0 reads");
  ExpectFault(ExchangeThroughSharedMemory(32, "bar.warp.sync -1;"), 64, CUDA_ERROR_LAUNCH_FAILED,
              "race");
  ExpectFault(ExchangeThroughSharedMemory(1, "bar.sync 0;", "st.shared.b32 [%r0], 0;"), 32,
              CUDA_ERROR_LAUNCH_FAILED, "race: thread 0 writes");
  ExpectFault("st.shared.b32 [tile], %t;", 2, CUDA_ERROR_LAUNCH_FAILED, "race");
}

TEST_F(Kernels, DivergentBarriersFail) {
  ExpectFault("setp.lt.u32 %p0, %t, 7; @%p0 bar.sync 0;", 32, CUDA_ERROR_LAUNCH_FAILED,
              "divergent barrier");
  ExpectFault("setp.lt.u32 %p0, %t, 32; @%p0 bar.sync 0; @!%p0 bar.sync 0;", 64,
              CUDA_ERROR_LAUNCH_FAILED, "divergent barrier");
}

TEST_F(Kernels, EveryAccessIsChecked) {
  ExpectFault("st.b32 [%mine], 1;", 257, CUDA_ERROR_ILLEGAL_ADDRESS, "warp 8");
  ExpectFault("ld.b8 %r0, [%data+-1];", 1, CUDA_ERROR_ILLEGAL_ADDRESS, "no allocation");
  ExpectFault("ld.v4.b32 {%r0, %r1, %r2, %r3}, [%data+8];", 1, CUDA_ERROR_MISALIGNED_ADDRESS,
              "16 bytes");
  ExpectFault("ld.shared.b32 %r0, [tile+1024];", 1, CUDA_ERROR_ILLEGAL_ADDRESS, "shared memory");
  ExpectFault(".local .b32 x; mov.u64 %d0, x; st.local.b32 [%d0+4], 1;", 2,
              CUDA_ERROR_ILLEGAL_ADDRESS, "local memory");
  ExpectFault("trap;", 1, CUDA_ERROR_LAUNCH_FAILED, "trap");
}

// The fragments are laid out by the formulas of the PTX ISA's "Matrix Fragments for mma.m16n8k16".
TEST_F(Kernels, MatrixProductsFollowTheFragmentLayout) {
  const auto a = [](int row, int k) { return (row * 5 + k * 3 + row * k) % 7; };
  const auto b = [](int k, int column) { return (k * k + column * 3 + k * column) % 5; };
  const uint32_t halves[] = {0, 0x3C00, 0x4000, 0x4200, 0x4400, 0x4500, 0x4600};
  for (const std::string type : {"f16", "bf16"}) {
    const auto bits = [&](int value) {
      return type == "f16" ? halves[value]
                           : std::bit_cast<uint32_t>(static_cast<float>(value)) >> 16;
    };
    Words data(size_t{32} * 12), expected;
    for (size_t lane = 0; lane < 32; ++lane) {
      const int group = lane >> 2, thread = lane % 4;
      for (int i = 0; i < 8; ++i) {
        const int row = i < 2 || (i >= 4 && i < 6) ? group : group + 8;
        data[lane * 12 + 4 + i / 2] |= bits(a(row, thread * 2 + (i & 1) + (i >= 4 ? 8 : 0)))
                                       << i % 2 * 16;
      }
      for (int i = 0; i < 4; ++i) {
        data[lane * 12 + 8 + i / 2] |= bits(b(thread * 2 + (i & 1) + (i >= 2 ? 8 : 0), group))
                                       << i % 2 * 16;
        float sum = lane * 4 + i;
        data[lane * 12 + i] = std::bit_cast<uint32_t>(sum);
        for (int k = 0; k < 16; ++k)
          sum += a(i < 2 ? group : group + 8, k) * b(k, thread * 2 + (i & 1));
        expected.push_back(std::bit_cast<uint32_t>(sum));
      }
    }
    std::string body = R"(mad.wide.u32 %d0, %t, 48, %data;
        ld.v4.b32 {%r0, %r1, %r2, %r3}, [%d0]; ld.v4.b32 {%r4, %r5, %r6, %r7}, [%d0+16]; ld.v2.b32 {%r8, %r9}, [%d0+32];
        mma.sync.aligned.m16n8k16.row.col.f32.)";
    body.append(type).append(".").append(type).append(R"(.f32
            {%r0, %r1, %r2, %r3}, {%r4, %r5, %r6, %r7}, {%r8, %r9}, {%r0, %r1, %r2, %r3};
        mad.wide.u32 %d0, %t, 16, %data; st.v4.b32 [%d0], {%r0, %r1, %r2, %r3};)");
    Words result = Run(body, data, 32);
    result.resize(expected.size());
    EXPECT_EQ(result, expected) << type;
  }
}

TEST_F(Kernels, LaunchesHaveThreeDimensionsAndTheRealLimits) {
  CUfunction function = Load(R"(mov.u32 %r0, %ctaid.z; mov.u32 %r1, %nctaid.y; mov.u32 %r2, %tid.y;
      mad.lo.u32 %r0, %r0, %r1, %r2; st.shared.b32 [dynamic+4], 0; red.global.add.u32 [%data], %r0;)");
  CUdeviceptr data = Upload({0});
  void* parameter = &data;
  const auto launch = [&](unsigned grid_y, unsigned block_y, unsigned shared) {
    return cuLaunchKernel(function, 1, grid_y, 2, 2, block_y, 1, shared, nullptr, &parameter,
                          nullptr);
  };
  EXPECT_CUDA(launch(3, 2, 8));
  EXPECT_EQ(Download(data, 1), Words{48});
  EXPECT_EQ(launch(0, 1, 8), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(launch(65536, 1, 8), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(launch(1, 513, 8), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(launch(1, 1, 48 << 10), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(
      cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 227 << 10),
      CUDA_ERROR_INVALID_VALUE);
  EXPECT_CUDA(
      cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 226 << 10));
  EXPECT_CUDA(launch(1, 1, 226 << 10));
}

TEST_F(Kernels, TheLogSaysWhyAModuleDoesNotLoad) {
  const auto log_of = [](const std::string& text) {
    char log[256] = "";
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void* values[] = {log, std::bit_cast<void*>(sizeof log)};
    CUmodule module = nullptr;
    EXPECT_EQ(cuModuleLoadDataEx(&module, text.c_str(), 2, options, values), CUDA_ERROR_INVALID_PTX)
        << text;
    return std::string(log);
  };
  for (const auto& [body, subject] : {std::pair{"frob.u32 %r0, 1;", "frob.u32"},
                                      {"add.odd.u32 %r0, 1, 1;", "add.odd.u32"},
                                      {"add.u32 %r0, 1;", "add.u32"},
                                      {"mov.u32 %r16, 1;", "%r16"},
                                      {"bra nowhere;", "nowhere"},
                                      {".shared .b8 more[49152];", "too much shared"}}) {
    EXPECT_THAT(log_of(ModuleOf(body)), testing::HasSubstr(subject));
  }
  EXPECT_THAT(log_of(ModuleOf("", "sm_100")), testing::HasSubstr("sm_100"));
  const std::string whole = ModuleOf("");
  for (size_t size = whole.find(".entry") + 1; size < whole.rfind('}'); ++size)
    EXPECT_NE(log_of(whole.substr(0, size)), "");
  EXPECT_EQ(KeenEmuLiveCount("modules"), 0);
}

}  // namespace
}  // namespace keen::emu
