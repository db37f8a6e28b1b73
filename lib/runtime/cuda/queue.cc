#include "lib/runtime/cuda/queue.h"

#include <limits>

namespace keen::cuda {
namespace {

constinit thread_local const Queue* current = nullptr;

}  // namespace

Queue::Scope::Scope(Queue& queue) : outer_(current) { status_ = Enter(queue); }

Queue::Scope::~Scope() {
  if (!has_pushed_) return;
  CUcontext popped = nullptr;
  driver.CtxPopCurrent.call(&popped);
  current = outer_;
}

absl::Status Queue::Scope::Enter(Queue& queue) {
  if (current == &queue) return absl::OkStatus();
  if (HasForked()) {
    return Error(absl::StatusCode::kFailedPrecondition, queue.name_,
                 " cannot be used in a process that was forked after the CUDA driver had started");
  }
  std::unique_lock opening(queue.opening_, std::defer_lock);
  if (!queue.is_open()) opening.lock();
  if (queue.context_ == nullptr)
    KEEN_RETURN_IF_ERROR(queue.Call(driver.DevicePrimaryCtxRetain, &queue.context_, queue.device_));
  KEEN_RETURN_IF_ERROR(queue.Call(driver.CtxPushCurrent, queue.context_));
  has_pushed_ = true;
  current = &queue;
  return queue.is_open() ? absl::OkStatus() : queue.CreateStreamAndPool();
}

// The pool is Keen's own, as the settings of the default one would be the host's too.
absl::Status Queue::CreateStreamAndPool() {
  KEEN_RETURN_IF_ERROR(Create(stream_));
  CUmemPoolProps properties{};
  properties.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  properties.location.id = device_;
  if (pool_ == nullptr) KEEN_RETURN_IF_ERROR(Call(driver.MemPoolCreate, &pool_, &properties));
  // Or else every wait would give the free memory back.
  cuuint64_t kept = std::numeric_limits<cuuint64_t>::max();
  KEEN_RETURN_IF_ERROR(
      Call(driver.MemPoolSetAttribute, pool_, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &kept));
  is_open_.store(true, std::memory_order_release);
  return absl::OkStatus();
}

absl::Status Queue::Create(CUstream& stream) const {
  return stream ? absl::OkStatus() : Call(driver.StreamCreate, &stream, CU_STREAM_NON_BLOCKING);
}

absl::Status Queue::Create(Event& event, unsigned flags) const {
  if (event) return absl::OkStatus();
  CUevent created = nullptr;
  KEEN_RETURN_IF_ERROR(Call(driver.EventCreate, &created, flags));
  event.reset(created);
  return absl::OkStatus();
}

absl::Status Queue::Order(CUstream leader, const Event& event, CUstream follower) const {
  KEEN_RETURN_IF_ERROR(Call(driver.EventRecord, event.get(), leader));
  return Call(driver.StreamWaitEvent, follower, event.get(), CU_EVENT_WAIT_DEFAULT);
}

absl::Status Queue::Failure(const char* symbol, CUresult result) const {
  const char* error = nullptr;
  if (driver.GetErrorName.call(result, &error) != CUDA_SUCCESS) error = "an unknown error";
  return Error(result == CUDA_ERROR_OUT_OF_MEMORY ? absl::StatusCode::kResourceExhausted
                                                  : absl::StatusCode::kInternal,
               symbol, " failed on ", name_, " with ", error, " (", static_cast<int>(result), ")");
}

}  // namespace keen::cuda
