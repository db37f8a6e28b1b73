// Fresh contexts for each test, and short ways to use them.
#ifndef KEEN_UNITTESTS_TOOLS_EMULATED_GPU_FIXTURE_H_
#define KEEN_UNITTESTS_TOOLS_EMULATED_GPU_FIXTURE_H_

#include <cuda.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "tools/emulated-gpu/testing.h"

#define EXPECT_CUDA(call) EXPECT_EQ(call, CUDA_SUCCESS) << KeenEmuLastError()

namespace keen::emu {

using Words = std::vector<uint32_t>;

// The current context is that of device 1, which is sm_90.
class EmulatedGpu : public testing::Test {
 protected:
  void SetUp() override;
  void TearDown() override;
  // Clears a sticky error, and all else.
  void Restart();

  // A module whose kernel `run(.u64 data)` has this body. It starts with the address of `data` in
  // %data, the thread's index in %t, that of its word of `data` in %mine, and registers %p, %h, %r
  // and %d of 1, 16, 32 and 64 bits. It may use `tile`, 1024 shared bytes.
  static std::string ModuleOf(const std::string& body, const std::string& target = "sm_90");
  // After the last test, ptxas must accept all these bodies.
  static CUfunction Load(const std::string& body);
  static CUresult Launch(CUfunction function, CUdeviceptr data, unsigned threads = 1,
                         CUstream stream = nullptr);
  // Runs one block on `data`, and returns that.
  static Words Run(const std::string& body, const Words& data, unsigned threads = 1);
  // Expects that one block on 1024 bytes fails so. Restarts afterwards.
  void ExpectFault(const std::string& body, unsigned threads, CUresult code,
                   const char* explanation);

  static CUdeviceptr Upload(const Words& words);
  static Words Download(CUdeviceptr address, size_t count);
  static CUstream NewStream(unsigned flags = CU_STREAM_NON_BLOCKING);

  CUcontext contexts_[2] = {};
};

}  // namespace keen::emu

#endif  // KEEN_UNITTESTS_TOOLS_EMULATED_GPU_FIXTURE_H_
