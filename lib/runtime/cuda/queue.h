// A GPU's primary context, and the one stream that orders its kernels, allocations and frees.
#ifndef KEEN_LIB_RUNTIME_CUDA_QUEUE_H_
#define KEEN_LIB_RUNTIME_CUDA_QUEUE_H_

#include <atomic>
#include <memory>
#include <mutex>
#include <string>

#include "lib/runtime/cuda/driver.h"
#include "lib/support/status.h"

namespace keen::cuda {

struct EventDeleter {
  void operator()(CUevent event) const { driver.EventDestroy.call(event); }
};
using Event = std::unique_ptr<CUevent_st, EventDeleter>;

// Everything in this folder that takes a queue must be called in a scope of it, unless it says
// otherwise. Destructors open their own.
class Queue {
 public:
  // Makes the context current on this thread, and afterwards the one that was. The first one
  // creates the stream and the pool.
  class Scope {
   public:
    explicit Scope(Queue& queue);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

    const absl::Status& status() const { return status_; }

   private:
    absl::Status Enter(Queue& queue);

    const Queue* const outer_;
    bool has_pushed_ = false;
    absl::Status status_;
  };

  Queue(int ordinal, CUdevice device) : name_(absl::StrCat("GPU:", ordinal)), device_(device) {}

  // These need no scope.
  const std::string& name() const { return name_; }
  CUdevice device() const { return device_; }
  bool is_open() const { return is_open_.load(std::memory_order_acquire); }

  CUcontext context() const { return context_; }
  CUstream stream() const { return stream_; }
  CUmemoryPool pool() const { return pool_; }

  template <typename Pointer, typename... Arguments>
  absl::Status Call(const Function<Pointer>& function, Arguments... arguments) const {
    const CUresult result = function.call(arguments...);
    return result == CUDA_SUCCESS ? absl::OkStatus() : Failure(function.symbol, result);
  }

  // These do nothing if there is one already, so that a start that has failed can be resumed.
  absl::Status Create(CUstream& stream) const;
  absl::Status Create(Event& event, unsigned flags = CU_EVENT_DISABLE_TIMING) const;

  // Holds back later work of `follower` until what `leader` has now is done. `leader` and `event`
  // are this GPU's.
  absl::Status Order(CUstream leader, const Event& event, CUstream follower) const;
  absl::Status Synchronize() const { return Call(driver.StreamSynchronize, stream_); }

 private:
  absl::Status Failure(const char* symbol, CUresult result) const;
  absl::Status CreateStreamAndPool();

  const std::string name_;
  const CUdevice device_;
  std::mutex opening_;
  std::atomic<bool> is_open_ = false;
  CUcontext context_ = nullptr;
  CUstream stream_ = nullptr;
  CUmemoryPool pool_ = nullptr;
};

}  // namespace keen::cuda

#endif  // KEEN_LIB_RUNTIME_CUDA_QUEUE_H_
