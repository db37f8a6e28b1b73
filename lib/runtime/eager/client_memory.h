// Handing a value's memory to a client, who may write to it. No other tensor sees such a write: the
// client gets the memory itself only if nothing else in the runtime refers to it, and else a copy.
#ifndef KEEN_LIB_RUNTIME_EAGER_CLIENT_MEMORY_H_
#define KEEN_LIB_RUNTIME_EAGER_CLIENT_MEMORY_H_

#include "lib/runtime/eager/handle.h"

namespace keen {

// Both take a handle that the caller holds no further reference to, and the tensor that it stands
// for. Both flush the tensor's trace, and wait for the accelerator whose memory they give.

// The bytes at `place`, which is null for the host. The caller must undo the buffer's
// AddClientWriter when the client has lost its access.
absl::StatusOr<Ref<Buffer>> ExposeToClient(const Handle& handle, const Tensor& tensor,
                                           Accelerator* place);

// The bytes on the backing device, at an address that stays the same while the handle lives.
absl::StatusOr<void*> ExposeForGood(const Handle& handle, const Tensor& tensor);

}  // namespace keen

#endif  // KEEN_LIB_RUNTIME_EAGER_CLIENT_MEMORY_H_
