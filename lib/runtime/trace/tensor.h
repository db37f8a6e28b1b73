// A value as clients see it: its type is known at once, its contents perhaps later.
#ifndef KEEN_LIB_RUNTIME_TRACE_TENSOR_H_
#define KEEN_LIB_RUNTIME_TRACE_TENSOR_H_

#include <atomic>

#include "absl/container/inlined_vector.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "lib/runtime/device/device.h"
#include "lib/support/host_tensor.h"
#include "lib/support/small_blocks.h"

namespace keen {

class Trace;

// The bytes of a value. Tensors that differ only by a reshape share one. A pending cell that only
// its trace refers to is never stored.
struct Cell : RefCounted<Cell>, InSmallBlock {
  explicit Cell(Ref<Buffer> finished) : buffer(std::move(finished)) {}
  // Has two references: the trace's and its caller's.
  Cell(Trace* owner, int slot_index) : RefCounted(2), trace(owner), slot(slot_index) {}

  // Null once `buffer` is set, after which neither changes. Traces are never destroyed.
  Trace* pending_in() const { return trace.load(std::memory_order_acquire); }

  std::atomic<Trace*> trace = nullptr;
  int slot = 0;
  bool is_constant = false;  // Later calls use it again, so a client only ever gets a copy.
  Ref<Buffer> buffer;
};

struct Tensor {
  static Tensor FromHost(HostTensor value, const Device& device) {
    return {std::move(value.type), MakeRef<Cell>(std::move(value.buffer)), &device};
  }

  // The values for the runtime's own use, aligned for their dtype. Runs only what they depend on.
  absl::StatusOr<HostTensor> Evaluate() const;

  // Where the bytes are or will be computed. Null for the host.
  Accelerator* location() const;
  // Whose memory a client is shown: that of `device`, or the host's for what is kept there.
  const Device& backing_device() const;

  // This tensor, or a copy if a client could still change it.
  absl::StatusOr<Tensor> Snapshot() const;
  bool client_can_write() const {
    return cell->pending_in() == nullptr && cell->buffer->client_can_write();
  }

  TensorType type;
  Ref<Cell> cell;
  const Device* device = nullptr;
};

using Tensors = absl::InlinedVector<Tensor, 2>;
using TensorRefs = absl::Span<const Tensor* const>;

inline bool IsObjectType(DType dtype) {
  return dtype == DType::kResource || dtype == DType::kVariant;
}
inline bool FitsAccelerators(DType dtype) {
  return (kMachineTypes | kComplexTypes).Contains(dtype);
}

// Such a value is kept and computed on the host if it can be, so that shapes, axes and loop
// counters never wait for an accelerator.
inline constexpr int64_t kMaxShapeLikeElements = 16;
inline bool IsShapeLike(const TensorType& type) {
  return type.dtype == DType::kI32 && type.rank() <= 1 &&
         type.element_count() <= kMaxShapeLikeElements;
}

// Whether typed loads of `dtype` may be used on the buffer. Only borrowed memory can fail this.
inline bool IsAlignedFor(const Buffer& buffer, DType dtype) {
  const size_t width = ByteWidth(dtype);
  return width == 0 || reinterpret_cast<uintptr_t>(buffer.data()) % std::min<size_t>(width, 8) == 0;
}

}  // namespace keen

#endif  // KEEN_LIB_RUNTIME_TRACE_TENSOR_H_
