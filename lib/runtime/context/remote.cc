#include "lib/runtime/context/remote.h"

#include "lib/runtime/context/context.h"
#include "lib/runtime/eager/transfer.h"

namespace keen {

absl::StatusOr<const RemoteValue*> RemoteValueOf(const Handle& handle) {
  if (!handle.device().is_remote) return nullptr;
  const auto* promise = handle.As<Promise>();
  if (promise == nullptr) return handle.As<RemoteValue>();
  KEEN_ASSIGN_OR_RETURN(const Handle* result, promise->AwaitHandle());
  return RemoteValueOf(*result);
}

absl::StatusOr<std::shared_ptr<RemoteTasks>> TasksFor(const Context& context,
                                                      const Device& device) {
  if (std::shared_ptr<RemoteTasks> tasks = context.remote_tasks()) return tasks;
  return InvalidArgument(device.name, " is in no cluster that the context has joined");
}

absl::StatusOr<Ref<Handle>> CopyBetweenTasks(const CallSite& site, const Handle& value,
                                             const Device& device) {
  KEEN_ASSIGN_OR_RETURN(const RemoteValue* source, RemoteValueOf(value));
  if (source != nullptr && &value.device() == &device) return source->NewHandle();
  if (device.is_remote) {
    KEEN_ASSIGN_OR_RETURN(const auto tasks, TasksFor(*site.context, device));
    return tasks->CopyTo(device, value);
  }
  Tensor copy;
  if (source != nullptr) {
    KEEN_ASSIGN_OR_RETURN(copy, source->Fetch());
  } else {
    // A queued op that was meant for another task may have left its result here.
    KEEN_ASSIGN_OR_RETURN(const Tensor* local, value.Await());
    copy = *local;
  }
  KEEN_RETURN_IF_ERROR(MoveTo(site, device, Transfer::kResident, copy));
  return MakeRef<Handle>(std::move(copy));
}

}  // namespace keen
