#include "unittests/tools/emulated_gpu/fixture.h"

#include <cstdio>
#include <cstdlib>

namespace keen::emu {
namespace {

std::string Preamble(const std::string& target) {
  return ".version 8.0\n.target " + target + R"(
    .address_size 64
    .global .align 4 .b8 table[8] = {1, 0, 0, 0, 2};
    .const .align 4 .f32 factors[2] = {0f3F800000, 2.5};
    .extern .shared .align 16 .b8 dynamic[];
    .func (.param .b32 result) twice_if_odd(.param .b32 x) {
      .reg .b32 %r<2>; .reg .pred %p;
      ld.param.b32 %r0, [x]; st.param.b32 [result], %r0;
      and.b32 %r1, %r0, 1; setp.eq.u32 %p, %r1, 0; @%p ret;
      add.u32 %r0, %r0, %r0; st.param.b32 [result], %r0; ret;
    }
  )";
}

std::string Entry(const std::string& name, const std::string& body) {
  return ".visible .entry " + name + R"((.param .u64 .ptr .align 1 data) {
    .reg .pred %p<4>; .reg .b16 %h<4>; .reg .b32 %r<16>, %t; .reg .b64 %d<4>, %data, %mine;
    .shared .align 16 .b8 tile[1024];
    ld.param.u64 %data, [data]; mov.u32 %t, %tid.x; mad.wide.u32 %mine, %t, 4, %data;
  )" + body +
         "\nret;\n}\n";
}

class PtxasCheck : public testing::Environment {
 public:
  void SetUp() override { setenv("KEEN_EMU_QUIET", "1", 1); }

  void TearDown() override {
    std::string text = Preamble("sm_90");
    for (size_t i = 0; i < bodies.size(); ++i) text += Entry("run" + std::to_string(i), bodies[i]);
    // NOLINTNEXTLINE(bugprone-command-processor)
    std::FILE* const ptxas = popen("'" KEEN_PTXAS "' -arch=sm_90 -O0 -w -o /dev/null -", "w");
    ASSERT_NE(ptxas, nullptr);
    std::fputs(text.c_str(), ptxas);
    EXPECT_EQ(pclose(ptxas), 0);
  }

  std::vector<std::string> bodies;
};

// NOLINTNEXTLINE(bugprone-throwing-static-initialization)
auto* const ptxas_check =
    static_cast<PtxasCheck*>(testing::AddGlobalTestEnvironment(new PtxasCheck));

}  // namespace

void EmulatedGpu::SetUp() {
  EXPECT_CUDA(cuInit(0));
  for (const int device : {0, 1}) EXPECT_CUDA(cuDevicePrimaryCtxRetain(&contexts_[device], device));
  EXPECT_CUDA(cuCtxPushCurrent(contexts_[1]));
}

void EmulatedGpu::TearDown() {
  EXPECT_CUDA(cuCtxPopCurrent(nullptr));
  for (const int device : {0, 1}) EXPECT_CUDA(cuDevicePrimaryCtxRelease(device));
}

void EmulatedGpu::Restart() {
  TearDown();
  SetUp();
}

std::string EmulatedGpu::ModuleOf(const std::string& body, const std::string& target) {
  return Preamble(target) + Entry("run", body);
}

CUfunction EmulatedGpu::Load(const std::string& body) {
  ptxas_check->bodies.push_back(body);
  CUmodule module = nullptr;
  CUfunction function = nullptr;
  EXPECT_CUDA(cuModuleLoadData(&module, ModuleOf(body).c_str()));
  if (module) EXPECT_CUDA(cuModuleGetFunction(&function, module, "run"));
  return function;
}

CUresult EmulatedGpu::Launch(CUfunction function, CUdeviceptr data, unsigned threads,
                             CUstream stream) {
  void* parameter = &data;
  return cuLaunchKernel(function, 1, 1, 1, threads, 1, 1, 0, stream, &parameter, nullptr);
}

Words EmulatedGpu::Run(const std::string& body, const Words& data, unsigned threads) {
  const CUdeviceptr address = Upload(data);
  EXPECT_CUDA(Launch(Load(body), address, threads));
  return Download(address, data.size());
}

void EmulatedGpu::ExpectFault(const std::string& body, unsigned threads, CUresult code,
                              const char* explanation) {
  SCOPED_TRACE(body);
  EXPECT_CUDA(Launch(Load(body), Upload(Words(256)), threads));
  EXPECT_EQ(cuCtxSynchronize(), code);
  EXPECT_THAT(KeenEmuLastError(), testing::HasSubstr(explanation));
  Restart();
}

CUdeviceptr EmulatedGpu::Upload(const Words& words) {
  CUdeviceptr address = 0;
  EXPECT_CUDA(cuMemAlloc(&address, words.size() * 4));
  EXPECT_CUDA(cuMemcpyHtoD(address, words.data(), words.size() * 4));
  EXPECT_CUDA(cuStreamSynchronize(nullptr));
  return address;
}

Words EmulatedGpu::Download(CUdeviceptr address, size_t count) {
  Words words(count);
  EXPECT_CUDA(cuMemcpyDtoH(words.data(), address, count * 4));
  return words;
}

CUstream EmulatedGpu::NewStream(unsigned flags) {
  CUstream stream = nullptr;
  EXPECT_CUDA(cuStreamCreate(&stream, flags));
  return stream;
}

}  // namespace keen::emu
