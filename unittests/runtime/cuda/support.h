// What the tests of lib/runtime/cuda share. They run on the emulated driver, whose streams run
// late.
#ifndef KEEN_UNITTESTS_RUNTIME_CUDA_SUPPORT_H_
#define KEEN_UNITTESTS_RUNTIME_CUDA_SUPPORT_H_

#include <gmock/gmock.h>

#include <vector>

#include "lib/compiler/gpu/compiler.h"
#include "lib/runtime/cuda/gpu.h"
#include "lib/runtime/cuda/gpus.h"
#include "lib/runtime/cuda/loaded_executable.h"
#include "lib/support/host_tensor.h"
#include "lib/support/options.h"
#include "lib/support/statistics.h"
#include "tools/emulated-gpu/testing.h"

namespace keen::cuda {

using Buffers = std::vector<Ref<Buffer>>;
using Floats = std::vector<float>;
using testing::ElementsAre;
using testing::HasSubstr;

inline Floats Ramp(size_t count, float first = 0, float step = 1) {
  Floats values(count);
  for (size_t i = 0; i < count; ++i) values[i] = first + step * static_cast<float>(i);
  return values;
}

inline Ref<Buffer> OnHost(const Floats& values) {
  Ref<Buffer> buffer = Buffer::Allocate(values.size() * sizeof(float)).value();
  std::ranges::copy(values, static_cast<float*>(buffer->data()));
  return buffer;
}

inline Ref<Buffer> On(Accelerator& gpu, const Floats& values) {
  return gpu.Upload(*OnHost(values)).value();
}

inline absl::StatusOr<Ref<Buffer>> Download(const Buffer& buffer) {
  const DeviceMemory& memory = *DeviceMemoryOf(buffer);
  return memory.owner.Download(memory);
}

inline Floats Read(const Ref<Buffer>& buffer) {
  const Ref<Buffer> copy = buffer->object() ? Download(*buffer).value() : buffer;
  const auto* values = static_cast<const float*>(copy->data());
  const size_t count = copy->size() / sizeof(float);
  return {values, values + count};
}

// x + y, whose result may take over x.
inline Program Sum(int64_t count) {
  const TensorType type{DType::kF32, {count}};
  return {{type, type}, {{{Opcode::kAdd, type}, {0, 1}}}, {2}};
}

inline constexpr int kComputeCapability = 80;

inline PlannedProgram Planned(const Program& program, PlanTarget target = PlanTarget::kGpu) {
  return PlanProgram(program, target).value();
}

// Enough for a plan to become a CUDA graph.
inline constexpr int kHotRuns = 5;

// Adds y to x `count` times, in as many launches, through temporaries.
inline GpuExecutable RepeatedSum(int count, int64_t size = 8) {
  GpuExecutable executable = CompileForGpu(Planned(Sum(size)), kComputeCapability).value();
  const GpuLaunch model = std::move(executable.launches.at(0));
  executable.launches.clear();
  const size_t bytes = executable.results[0].bytes;
  const size_t stride = RoundUp(bytes, kGpuAlignment);
  executable.temporaries = {{0, bytes}, {stride, bytes}};
  executable.arena_bytes = 2 * stride;
  for (int i = 0; i < count; ++i) {
    GpuLaunch launch{model.code, model.arguments, model.parameters, model.blocks};
    for (Launch::Argument& argument : launch.arguments) {
      if (argument.buffer == 0 && i > 0) {
        argument.buffer = 3 + (i - 1) % 2;
      } else if (argument.buffer == 2 && i + 1 < count) {
        argument.buffer = 3 + i % 2;
      }
    }
    executable.launches.push_back(std::move(launch));
  }
  return executable;
}

inline absl::StatusOr<Buffers> Execute(DeviceExecutable& executable, const Buffers& inputs,
                                       bool may_overwrite = false) {
  std::vector<Buffer*> pointers(inputs.size());
  std::ranges::transform(inputs, pointers.begin(), &Ref<Buffer>::get);
  Buffers outputs(1);
  KEEN_RETURN_IF_ERROR(
      executable.Run(pointers, [&](int) { return may_overwrite; }, absl::MakeSpan(outputs)));
  return outputs;
}

// One on which nothing has been started yet. Like all, it lasts for good.
inline Gpu& FreshGpu() {
  static auto* kept = new std::vector<Gpu*>;
  return *kept->emplace_back(new Gpu(0, 0, 80, Gpus()[0]->memory_bytes()));
}

// Calls of a function since this was made.
class Calls {
 public:
  explicit Calls(const char* function) : function_(function) {}
  int64_t count() const { return KeenEmuCallCount(function_) - before_; }

 private:
  const char* const function_;
  const int64_t before_ = KeenEmuCallCount(function_);
};

// Every test must give back all the memory that it takes.
class GpuTest : public testing::Test {
 protected:
  void TearDown() override {
    KeenEmuClearFailures();
    for (const char* name : {"KEEN_GPU_MEMORY_MB", "KEEN_GUARD_PAGES", "KEEN_PROFILE"})
      EXPECT_EQ(SetOption(name, ""), absl::OkStatus());
    for (Accelerator* each : Gpus())
      EXPECT_EQ(each->Synchronize(), absl::OkStatus()) << KeenEmuLastError();
    EXPECT_EQ(ReadCounter(KEEN_COUNTER_GPU_LIVE_BYTES), 0);
  }

  Gpu& gpu = static_cast<Gpu&>(*Gpus().at(0));
  Gpu& other = static_cast<Gpu&>(*Gpus().at(1));
};

}  // namespace keen::cuda

#endif  // KEEN_UNITTESTS_RUNTIME_CUDA_SUPPORT_H_
