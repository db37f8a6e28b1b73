// Copies between the host and a GPU, through pinned memory and on streams of their own.
#ifndef KEEN_LIB_RUNTIME_CUDA_TRANSFERS_H_
#define KEEN_LIB_RUNTIME_CUDA_TRANSFERS_H_

#include <array>
#include <mutex>

#include "lib/runtime/cuda/allocator.h"

namespace keen::cuda {

// Large copies go into a ring on the GPU while earlier kernels still run, and from there to their
// place in the queue's order. So the target may be memory that those kernels use.
class Uploader {
 public:
  Uploader(Queue& queue, Allocator& allocator) : queue_(queue), allocator_(allocator) {}

  // Has read `source` when it returns. Blocks only while the ring is full.
  absl::Status Copy(CUdeviceptr target, const void* source, size_t size);

 private:
  static constexpr size_t kSegments = 8;

  absl::Status Start();
  absl::Status NextSegment();
  // Returns how much it has copied.
  absl::StatusOr<size_t> CopySome(CUdeviceptr target, const char* source, size_t size);

  Queue& queue_;
  Allocator& allocator_;
  std::mutex mutex_;
  CUstream stream_ = nullptr;
  Event has_arrived_;
  void* host_ring_ = nullptr;
  CUdeviceptr device_ring_ = 0;
  std::array<Event, kSegments> is_consumed_;
  size_t segment_ = 0;
  size_t used_ = 0;  // of that segment
};

class Downloader {
 public:
  explicit Downloader(Queue& queue) : queue_(queue) {}

  // Blocks until the work that is queued now is done, but holds up none that comes later.
  absl::Status Copy(void* target, CUdeviceptr source, size_t size);

 private:
  absl::Status Start();
  absl::Status CopyPieces(char* target, CUdeviceptr source, size_t size);

  Queue& queue_;
  std::mutex mutex_;
  CUstream stream_ = nullptr;
  Event is_computed_;
  // The host empties one half while the GPU fills the other.
  void* double_buffer_ = nullptr;
  std::array<Event, 2> is_filled_;
};

// Is ordered in both queues, so the source may be freed or overwritten next. Needs no scope, but
// both queues must be open. Neither GPU is granted access to the other's pool: after
// cuMemPoolSetAccess, some drivers have lost the writes of such copies (CUDA.jl, pull request
// 3112).
absl::Status CopyBetweenGpus(Queue& to, CUdeviceptr target, Queue& from, CUdeviceptr source,
                             size_t size);

}  // namespace keen::cuda

#endif  // KEEN_LIB_RUNTIME_CUDA_TRANSFERS_H_
