// One NVIDIA GPU.
#ifndef KEEN_LIB_RUNTIME_CUDA_GPU_H_
#define KEEN_LIB_RUNTIME_CUDA_GPU_H_

#include <mutex>
#include <vector>

#include "lib/runtime/cuda/allocator.h"
#include "lib/runtime/cuda/blas.h"
#include "lib/runtime/cuda/module.h"
#include "lib/runtime/cuda/transfers.h"
#include "lib/support/lru_cache.h"

namespace keen::cuda {

// Where each run puts its launches' tables and its small host inputs, in one upload. The queue is
// in order, so all plans share one frame, and its address can stand in their graphs.
struct Frame {
  static constexpr size_t kBytes = size_t{1} << 20;

  std::mutex mutex;  // held from a run's upload to its last launch
  CUdeviceptr address = 0;
  std::vector<CUdeviceptr> words;  // on the host
};

class Gpu final : public Accelerator {
 public:
  Gpu(int ordinal, CUdevice device, int compute_capability, size_t total_bytes);

  int ordinal() const override { return ordinal_; }
  size_t memory_bytes() const override { return allocator.limit(); }
  size_t total_bytes() const override { return allocator.total_bytes(); }
  std::shared_ptr<void> LimitMemory(size_t bytes) override { return allocator.AddLimit(bytes); }
  absl::Status CheckFreeMemory(size_t bytes) override { return allocator.CheckFreeMemory(bytes); }
  PlanTarget plan_target() override {
    return blas.may_be_there() ? PlanTarget::kGpuWithBlas : PlanTarget::kGpu;
  }
  absl::StatusOr<std::unique_ptr<DeviceExecutable>> Compile(const PlannedProgram& plan,
                                                            const CompileOptions& options) override;
  absl::StatusOr<Ref<Buffer>> Download(const DeviceMemory& memory) override;
  absl::StatusOr<Ref<Buffer>> Upload(const Buffer& buffer) override;
  absl::StatusOr<Ref<Buffer>> Borrow(void* address, size_t size, Buffer::Deallocator deallocator,
                                     void* argument) override {
    return allocator.Borrow(address, size, deallocator, argument);
  }
  absl::StatusOr<std::vector<Ref<Buffer>>> RunInGroup(
      const GroupOp& op, absl::Span<const Buffer* const> values) override;
  absl::Status Synchronize() override;
  void Trim() override;

  // Needs a scope.
  absl::StatusOr<std::shared_ptr<Module>> FindModule(const std::shared_ptr<const PtxKernel>& code);

  Queue queue;
  Allocator allocator;
  Uploader uploader;
  Blas blas;
  Frame frame;

 private:
  absl::Status CopyFrom(const DeviceMemory& source, CUdeviceptr target);

  const int ordinal_;
  const int compute_capability_;
  Downloader downloader_;
  LruCache<const PtxKernel*, Module> modules_;
};

}  // namespace keen::cuda

#endif  // KEEN_LIB_RUNTIME_CUDA_GPU_H_
