// For tests of the C API on the two GPUs of the emulated driver.
#ifndef KEEN_UNITTESTS_RUNTIME_GPU_API_SUPPORT_H_
#define KEEN_UNITTESTS_RUNTIME_GPU_API_SUPPORT_H_

#include "unittests/graph/functions/support.h"
#include "unittests/runtime/eager/support.h"

namespace keen::test {

inline std::string Gpu(int index) {
  return "/job:localhost/replica:0/task:0/device:GPU:" + std::to_string(index);
}

inline std::string Backing(const Handle& value) {
  return TFE_TensorHandleBackingDeviceName(value, ExpectOk());
}

struct GpuCounters : Counters {
  int64_t launches() const { return (*this)[KEEN_COUNTER_GPU_LAUNCHES]; }
  int64_t copied_bytes() const { return (*this)[KEEN_COUNTER_GPU_COPIED_BYTES]; }
  int64_t gpu_bytes() const { return (*this)[KEEN_COUNTER_GPU_LIVE_BYTES]; }
  // Interpreted flushes, and kernels on the CPU.
  int64_t host_work() const {
    return (*this)[KEEN_COUNTER_INTERPRETED_FLUSHES] + (*this)[KEEN_COUNTER_LAUNCHES] - launches();
  }
};

inline constexpr int64_t kLargeBytes = kLarge * sizeof(float);

}  // namespace keen::test

#endif  // KEEN_UNITTESTS_RUNTIME_GPU_API_SUPPORT_H_
