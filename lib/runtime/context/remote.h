// Devices of other tasks, as the runtime sees them. lib/distributed/cluster implements these.
#ifndef KEEN_LIB_RUNTIME_CONTEXT_REMOTE_H_
#define KEEN_LIB_RUNTIME_CONTEXT_REMOTE_H_

#include <memory>

#include "lib/runtime/eager/call.h"

namespace keen {

// A value that another task holds. Await makes a mirror in this process, and keeps it.
class RemoteValue : public IndirectValue {
 public:
  // The value in new memory. Neither makes nor uses a mirror.
  virtual absl::StatusOr<Tensor> Fetch() const = 0;
  virtual Ref<Handle> NewHandle() const = 0;
};

// Null unless the handle's device is remote. Waits if an executor has yet to issue its op.
absl::StatusOr<const RemoteValue*> RemoteValueOf(const Handle& handle);

// The ops that have been streamed to one device.
class RemoteQueue {
 public:
  virtual ~RemoteQueue() = default;

  // Waits until they are computed, then returns and clears the first error.
  virtual absl::Status Wait() = 0;
};

// Any thread may use it.
class RemoteTasks {
 public:
  virtual ~RemoteTasks() = default;

  // Whether a composite op can run on the device's task alone. If not, it is walked here.
  virtual bool TakesWhole(const Device& device, const CallSite& site, const OpCall& call) = 0;
  virtual absl::Status Execute(const Device& device, const CallSite& site, const OpCall& call,
                               Handles& outputs) = 0;
  virtual absl::StatusOr<Ref<Handle>> CopyTo(const Device& device, const Handle& value) = 0;

  // RemoteQueue::Wait, for every device.
  virtual absl::Status Wait() = 0;
  // Fails the collectives that the tasks run for this context, now and later.
  virtual void AbortCollectives(const absl::Status& error) = 0;
};

// For a copy from or to a remote device.
absl::StatusOr<Ref<Handle>> CopyBetweenTasks(const CallSite& site, const Handle& value,
                                             const Device& device);

// The context's remote tasks. INVALID_ARGUMENT, naming `device`, if it has none.
absl::StatusOr<std::shared_ptr<RemoteTasks>> TasksFor(const Context& context, const Device& device);

}  // namespace keen

#endif  // KEEN_LIB_RUNTIME_CONTEXT_REMOTE_H_
