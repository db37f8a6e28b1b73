// The plug-in's one completion queue. A thread polls it for good, which also answers the pings of
// other tasks while this one computes.
#ifndef KEEN_LIB_DISTRIBUTED_PLUGIN_GRPC_QUEUE_H_
#define KEEN_LIB_DISTRIBUTED_PLUGIN_GRPC_QUEUE_H_

#include <grpc/grpc.h>

#include <condition_variable>
#include <cstdint>
#include <mutex>

namespace keen::plugin {

// Starts gRPC and the thread on first use.
grpc_completion_queue* Queue();

// A tag of that queue.
class Event {
 public:
  virtual ~Event() = default;
  virtual void OnComplete(bool ok) = 0;

  // To be given to gRPC at once.
  void* AsTag();
};

// An event that a thread waits for. It must be complete when it is destroyed.
class Completion : public Event {
 public:
  // AsTag, for one more completion.
  void* Arm();
  void OnComplete(bool ok) override;

  // False after the timeout. A negative one is none.
  bool Wait(int64_t timeout_ms = -1);
  bool ok() const { return ok_; }

 private:
  std::mutex mutex_;
  std::condition_variable has_completed_;
  bool is_pending_ = false;
  bool ok_ = false;
};

}  // namespace keen::plugin

#endif  // KEEN_LIB_DISTRIBUTED_PLUGIN_GRPC_QUEUE_H_
