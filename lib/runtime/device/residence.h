// Where the bytes of a finished value are, and copying them elsewhere. A null accelerator stands
// for the host. No function here reads memory that a client can write after it has returned.
#ifndef KEEN_LIB_RUNTIME_DEVICE_RESIDENCE_H_
#define KEEN_LIB_RUNTIME_DEVICE_RESIDENCE_H_

#include "absl/functional/function_ref.h"
#include "lib/runtime/device/accelerator.h"

namespace keen {

inline Accelerator* LocationOf(const Buffer& buffer) {
  const DeviceMemory* memory = DeviceMemoryOf(buffer);
  return memory != nullptr ? &memory->owner : nullptr;
}

inline size_t ByteSize(const Buffer& buffer) {
  const DeviceMemory* memory = DeviceMemoryOf(buffer);
  return memory != nullptr ? memory->size : buffer.size();
}

inline void* PointerTo(const Buffer& buffer) {
  const DeviceMemory* memory = DeviceMemoryOf(buffer);
  return memory != nullptr ? memory->address : buffer.data();
}

// RESOURCE_EXHAUSTED if that much more cannot be had there.
absl::Status CheckFreeMemoryAt(Accelerator* place, size_t bytes);

// A copy in new memory.
absl::StatusOr<Ref<Buffer>> CopyTo(Accelerator* place, const Buffer& buffer);

// Accelerator::RunInGroup, for values that are all on accelerators.
absl::StatusOr<std::vector<Ref<Buffer>>> RunInGroup(const GroupOp& op,
                                                    absl::Span<const Buffer* const> values);

// A mirror is a copy elsewhere that is only read. It is found until its original is written or
// freed, and spares copying what is used again and again, such as the constants of a function.

// What stands for the buffer's present contents: the buffer lets go of it when it is written or
// freed. Null while a client can write to the buffer.
Ref<Buffer> PresentVersionOf(Buffer& buffer);

// The buffer, a mirror or a copy: something on the host to read.
absl::StatusOr<Ref<Buffer>> ReadableOnHost(Buffer& buffer);
// The buffer's mirror there, which is made once it has been asked for a few times. Else null.
Ref<Buffer> MirrorOn(Accelerator& accelerator, Buffer& buffer);
// Gives a small buffer of an accelerator its mirror on the host now, as a copy of `contents`.
absl::Status MirrorOnHost(Buffer& buffer, const Buffer& contents);
void ForgetMirrors();
// Calls `attempt`, and once more without the mirrors if memory was short.
absl::Status RetryWithoutMirrors(absl::FunctionRef<absl::Status()> attempt);

}  // namespace keen

#endif  // KEEN_LIB_RUNTIME_DEVICE_RESIDENCE_H_
