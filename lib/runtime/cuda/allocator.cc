#include "lib/runtime/cuda/allocator.h"

#include <algorithm>

#include "lib/support/options.h"
#include "lib/support/statistics.h"

namespace keen::cuda {
namespace {

// For less, it is not worth asking the driver what other programs have left.
constexpr size_t kLargeBytes = size_t{64} << 20;

}  // namespace

class Allocator::Owned : public PoolMemory {
 public:
  Owned(Allocator& allocator, CUdeviceptr address, size_t size)
      : PoolMemory(allocator.owner_, ToPointer(address), size), allocator_(allocator) {
    Count(KEEN_COUNTER_GPU_LIVE_BYTES, static_cast<int64_t>(size));
  }

  // Nothing can be done about a failure, as at exit, when the driver may have shut down.
  ~Owned() override {
    if (size == 0) return;
    if (const Queue::Scope scope(allocator_.queue_); scope.status().ok())
      driver.MemFreeAsync.call(AddressOf(*this), allocator_.queue_.stream());
    allocator_.in_use_ -= size;
    Count(KEEN_COUNTER_GPU_LIVE_BYTES, -static_cast<int64_t>(size));
  }

 private:
  Allocator& allocator_;
};

class Allocator::Borrowed : public DeviceMemory {
 public:
  Borrowed(Accelerator& owner, void* address, size_t size, Buffer::Deallocator deallocator,
           void* argument)
      : DeviceMemory(owner, address, size), deallocator_(deallocator), argument_(argument) {}

  ~Borrowed() override {
    owner.Synchronize().IgnoreError();
    if (deallocator_ != nullptr) deallocator_(address, size, argument_);
  }

 private:
  const Buffer::Deallocator deallocator_;
  void* const argument_;
};

size_t Allocator::limit() const {
  const auto option = static_cast<size_t>(CurrentOptions().gpu_memory_bytes);
  return std::min(option > 0 ? option : SIZE_MAX, lowest_limit_.load());
}

std::shared_ptr<void> Allocator::AddLimit(size_t bytes) {
  std::unique_lock<std::mutex> lock(limits_mutex_);
  const auto added = limits_.insert(bytes);
  lowest_limit_ = *limits_.begin();
  lock.unlock();
  return {this, [added](Allocator* self) {
            const std::scoped_lock own_lock(self->limits_mutex_);
            self->limits_.erase(added);
            self->lowest_limit_ = *self->limits_.begin();
          }};
}

absl::Status Allocator::CheckLimit(size_t size, size_t in_use) const {
  const size_t most = limit();
  if (size == 0 || (size <= most && in_use <= most - size)) return absl::OkStatus();
  return Error(absl::StatusCode::kResourceExhausted, "cannot allocate ", size, " bytes on ",
               queue_.name(), ": ", in_use, " of ", most, " are in use",
               most < total_bytes_ ? " (see KEEN_GPU_MEMORY_MB and the config's gpu_options)" : "");
}

absl::Status Allocator::CheckFreeMemory(size_t size) {
  KEEN_RETURN_IF_ERROR(CheckLimit(size, in_use_));
  if (size < kLargeBytes) return absl::OkStatus();
  const Queue::Scope scope(queue_);
  KEEN_RETURN_IF_ERROR(scope.status());
  cuuint64_t pooled = 0;
  KEEN_RETURN_IF_ERROR(queue_.Call(driver.MemPoolGetAttribute, queue_.pool(),
                                   CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT, &pooled));
  size_t available = pooled - std::min<size_t>(pooled, in_use_);
  if (size <= available) return absl::OkStatus();
  size_t free = 0;
  size_t total = 0;
  KEEN_RETURN_IF_ERROR(queue_.Call(driver.MemGetInfo, &free, &total));
  available += free;
  if (size <= available) return absl::OkStatus();
  return Error(absl::StatusCode::kResourceExhausted, "cannot allocate ", size, " bytes on ",
               queue_.name(), ": ", available, " are free");
}

absl::Status Allocator::RetryAfterTrimming(size_t size,
                                           absl::FunctionRef<absl::Status()> allocate) {
  absl::Status status = allocate();
  if (!absl::IsResourceExhausted(status)) return status;
  KEEN_RETURN_IF_ERROR(Trim());
  return WithContext(absl::StrCat("cannot allocate ", size, " bytes"), allocate());
}

absl::StatusOr<Ref<Buffer>> Allocator::Allocate(size_t size) {
  size_t in_use = in_use_;
  do {
    KEEN_RETURN_IF_ERROR(CheckLimit(size, in_use));
  } while (!in_use_.compare_exchange_weak(in_use, in_use + size));
  CUdeviceptr address = 0;
  const auto allocate = [&] {
    return queue_.Call(driver.MemAllocFromPoolAsync, &address, size, queue_.pool(),
                       queue_.stream());
  };
  if (absl::Status status = size > 0 ? RetryAfterTrimming(size, allocate) : absl::OkStatus();
      !status.ok()) {
    in_use_ -= size;
    return status;
  }
  return Buffer::Hold(std::make_shared<Owned>(*this, address, size));
}

absl::Status Allocator::Reserve(CUdeviceptr& address, size_t size) {
  if (address != 0) return absl::OkStatus();
  return RetryAfterTrimming(size, [&] { return queue_.Call(driver.MemAlloc, &address, size); });
}

absl::Status Allocator::Trim() {
  KEEN_RETURN_IF_ERROR(queue_.Synchronize());
  return queue_.Call(driver.MemPoolTrimTo, queue_.pool(), 0);
}

absl::StatusOr<Ref<Buffer>> Allocator::Borrow(void* address, size_t size,
                                              Buffer::Deallocator deallocator, void* argument) {
  // Before the scope, since the client's deallocator must find the client's context.
  Ref<Buffer> buffer =
      Buffer::Hold(std::make_shared<Borrowed>(owner_, address, size, deallocator, argument));
  buffer->AddClientWriter();
  const Queue::Scope scope(queue_);
  KEEN_RETURN_IF_ERROR(scope.status());
  // A kernel that strayed would end the context for the whole process.
  const auto is_here = [&](CUdeviceptr byte) {
    int device = -1;
    return driver.PointerGetAttribute.call(&device, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, byte) ==
               CUDA_SUCCESS &&
           device == queue_.device();
  };
  const CUdeviceptr first = AddressOf(*buffer);
  if (size == 0 || (first + size > first && is_here(first) && is_here(first + size - 1)))
    return buffer;
  return InvalidArgument("the ", size, " bytes at 0x", absl::Hex(first), " are not memory of ",
                         queue_.name());
}

}  // namespace keen::cuda
