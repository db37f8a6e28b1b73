// A GPU's memory. It is taken and given back in the order of the queue, so the next kernel can
// reuse what the last one still works on.
#ifndef KEEN_LIB_RUNTIME_CUDA_ALLOCATOR_H_
#define KEEN_LIB_RUNTIME_CUDA_ALLOCATOR_H_

#include <atomic>
#include <set>

#include "lib/runtime/cuda/queue.h"
#include "lib/runtime/device/accelerator.h"
#include "lib/support/mutex.h"

namespace keen::cuda {

inline CUdeviceptr AddressOf(const DeviceMemory& memory) {
  return reinterpret_cast<CUdeviceptr>(memory.address);
}

// For a buffer that is on a GPU.
inline CUdeviceptr AddressOf(const Buffer& buffer) {
  return AddressOf(static_cast<const DeviceMemory&>(*buffer.object()));
}

inline void* ToPointer(CUdeviceptr address) {
  return reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
}

// What an allocator gives out.
class PoolMemory : public DeviceMemory {
 public:
  using DeviceMemory::DeviceMemory;

  // A plan that was overwriting it failed half way, so running that plan again would be wrong.
  std::atomic<bool> is_spoiled = false;
};

// Null unless the buffer has such memory.
inline PoolMemory* PoolMemoryOf(const Buffer& buffer) {
  return dynamic_cast<PoolMemory*>(buffer.object().get());
}

class Allocator {
 public:
  Allocator(Accelerator& owner, Queue& queue, size_t total_bytes)
      : owner_(owner), queue_(queue), total_bytes_(total_bytes) {}

  absl::StatusOr<Ref<Buffer>> Allocate(size_t size);
  // Memory outside the pool and the limit, which lasts for good. Does nothing if it has some.
  absl::Status Reserve(CUdeviceptr& address, size_t size);
  // Waits, and gives the pool's free memory back.
  absl::Status Trim();

  // These are Accelerator's, and need no scope.
  size_t limit() const;
  size_t total_bytes() const { return total_bytes_; }
  std::shared_ptr<void> AddLimit(size_t bytes);
  absl::Status CheckFreeMemory(size_t size);
  absl::StatusOr<Ref<Buffer>> Borrow(void* address, size_t size, Buffer::Deallocator deallocator,
                                     void* argument);

 private:
  class Owned;
  class Borrowed;

  absl::Status RetryAfterTrimming(size_t size, absl::FunctionRef<absl::Status()> allocate);
  absl::Status CheckLimit(size_t size, size_t in_use) const;

  Accelerator& owner_;
  Queue& queue_;
  const size_t total_bytes_;
  std::atomic<size_t> in_use_ = 0;
  Mutex limits_mutex_;
  std::multiset<size_t> limits_{total_bytes_};
  std::atomic<size_t> lowest_limit_ = total_bytes_;
};

}  // namespace keen::cuda

#endif  // KEEN_LIB_RUNTIME_CUDA_ALLOCATOR_H_
