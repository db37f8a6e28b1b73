#include "lib/runtime/cuda/gpu.h"

#include "lib/compiler/gpu/compiler.h"
#include "lib/runtime/cuda/gpus.h"
#include "lib/runtime/cuda/loaded_executable.h"
#include "lib/runtime/cuda/nccl.h"
#include "lib/support/profile.h"
#include "lib/support/statistics.h"

namespace keen::cuda {
namespace {

constexpr int kOldestComputeCapability = 80;
// Beside those that executables hold.
constexpr size_t kMaxCachedModules = 1024;

absl::StatusOr<Gpu*> Open(int ordinal) {
  CUdevice device = 0;
  size_t bytes = 0;
  const auto unusable = [&](const auto&... reason) {
    return Error(absl::StatusCode::kFailedPrecondition, "CUDA's device ", ordinal, " ", reason...);
  };
  if (driver.DeviceGet.call(&device, ordinal) != CUDA_SUCCESS ||
      driver.DeviceTotalMem.call(&bytes, device) != CUDA_SUCCESS)
    return unusable("does not answer");
  const auto attribute = [&](CUdevice_attribute name) {
    int value = 0;
    return driver.DeviceGetAttribute.call(&value, name, device) == CUDA_SUCCESS ? value : 0;
  };
  const int capability = 10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                         attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  if (capability < kOldestComputeCapability) {
    return unusable("has the compute capability sm_", capability, "; expected sm_",
                    kOldestComputeCapability, " or later");
  }
  if (attribute(CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED) == 0)
    return unusable("has no memory pools");
  if (attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_MODE) == CU_COMPUTEMODE_PROHIBITED)
    return unusable("is in the compute mode \"prohibited\"");
  return new Gpu(ordinal, device, capability, bytes);
}

struct Inventory {
  static const Inventory& Get() {
    static const auto* inventory = new Inventory;
    return *inventory;
  }

  Inventory() : missing(StartDriver()) {
    int count = 0;
    if (!missing.ok() || driver.DeviceGetCount.call(&count) != CUDA_SUCCESS) return;
    for (int ordinal = 0; ordinal < count; ++ordinal) {
      const absl::StatusOr<Gpu*> gpu = Open(ordinal);
      if (gpu.ok()) gpus.push_back(*gpu);
      missing.Update(gpu.status());
    }
  }

  absl::Status missing;
  std::vector<Accelerator*> gpus;
};

}  // namespace

absl::Span<Accelerator* const> Gpus() { return Inventory::Get().gpus; }

absl::Status MissingGpus() { return Inventory::Get().missing; }

Gpu::Gpu(int ordinal, CUdevice device, int compute_capability, size_t total_bytes)
    : queue(ordinal, device),
      allocator(*this, queue, total_bytes),
      uploader(queue, allocator),
      blas(queue),
      ordinal_(ordinal),
      compute_capability_(compute_capability),
      downloader_(queue),
      modules_(kMaxCachedModules) {}

absl::StatusOr<std::unique_ptr<DeviceExecutable>> Gpu::Compile(const PlannedProgram& plan,
                                                               const CompileOptions& options) {
  KEEN_ASSIGN_OR_RETURN(GpuExecutable executable,
                        CompileForGpu(plan, compute_capability_, options));
  return Load(*this, std::move(executable));
}

absl::StatusOr<std::shared_ptr<Module>> Gpu::FindModule(
    const std::shared_ptr<const PtxKernel>& code) {
  if (std::shared_ptr<Module> module = modules_.Find(code.get())) return module;
  const auto module = std::make_shared<Module>(queue, code);
  absl::Status status = module->Load();
  if (absl::IsResourceExhausted(status) && allocator.Trim().ok()) status = module->Load();
  KEEN_RETURN_IF_ERROR(status);
  return modules_.Insert(code.get(), module, 1);
}

absl::StatusOr<Ref<Buffer>> Gpu::Download(const DeviceMemory& memory) {
  if (&memory.owner != this) return memory.owner.Download(memory);
  ProfileSpan span("copy", "download");
  if (span) span.Add("bytes", memory.size);
  const Queue::Scope scope(queue);
  KEEN_RETURN_IF_ERROR(scope.status());
  KEEN_ASSIGN_OR_RETURN(Ref<Buffer> copy, Buffer::Allocate(memory.size));
  KEEN_RETURN_IF_ERROR(downloader_.Copy(copy->data(), AddressOf(memory), memory.size));
  Count(KEEN_COUNTER_GPU_COPIED_BYTES, static_cast<int64_t>(memory.size));
  return copy;
}

absl::Status Gpu::CopyFrom(const DeviceMemory& source, CUdeviceptr target) {
  auto& other = static_cast<Gpu&>(source.owner);
  if (&other == this)
    return queue.Call(driver.MemcpyDtoDAsync, target, AddressOf(source), source.size,
                      queue.stream());
  return CopyBetweenGpus(queue, target, other.queue, AddressOf(source), source.size);
}

absl::StatusOr<Ref<Buffer>> Gpu::Upload(const Buffer& buffer) {
  const DeviceMemory* source = DeviceMemoryOf(buffer);
  const size_t size = source != nullptr ? source->size : buffer.size();
  ProfileSpan span("copy", "upload");
  if (span) span.Add("bytes", size);
  const Queue::Scope scope(queue);
  KEEN_RETURN_IF_ERROR(scope.status());
  KEEN_ASSIGN_OR_RETURN(Ref<Buffer> copy, allocator.Allocate(size));
  if (size == 0) return copy;
  KEEN_RETURN_IF_ERROR(source != nullptr ? CopyFrom(*source, AddressOf(*copy))
                                         : uploader.Copy(AddressOf(*copy), buffer.data(), size));
  // The client may write to its memory as soon as this returns.
  if (source != nullptr && buffer.client_can_write()) KEEN_RETURN_IF_ERROR(queue.Synchronize());
  if (source == nullptr || &source->owner != this)
    Count(KEEN_COUNTER_GPU_COPIED_BYTES, static_cast<int64_t>(size));
  return copy;
}

absl::StatusOr<std::vector<Ref<Buffer>>> Gpu::RunInGroup(const GroupOp& op,
                                                         absl::Span<const Buffer* const> values) {
  return RunWithNccl(op, values);
}

absl::Status Gpu::Synchronize() {
  if (!queue.is_open()) return absl::OkStatus();
  const Queue::Scope scope(queue);
  return scope.status().ok() ? queue.Synchronize() : scope.status();
}

void Gpu::Trim() {
  if (!queue.is_open()) return;
  const Queue::Scope scope(queue);
  if (!scope.status().ok()) return;
  modules_.Clear();
  allocator.Trim().IgnoreError();
}

}  // namespace keen::cuda
