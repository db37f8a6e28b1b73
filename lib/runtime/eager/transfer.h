// Giving a tensor another device. CPUs share their memory, so between them only the name changes.
// A tensor of a CPU is in the host's memory. One of an accelerator may be there too, if it is a
// shape, was computed there or is small, and every op takes its operands from wherever they are.
#ifndef KEEN_LIB_RUNTIME_EAGER_TRANSFER_H_
#define KEEN_LIB_RUNTIME_EAGER_TRANSFER_H_

#include "lib/ir/program.h"
#include "lib/runtime/eager/call.h"
#include "lib/runtime/trace/tensor.h"

namespace keen {

enum class Transfer {
  kResident,  // A finished value is copied now.
  kLazy,      // for a value that is only passing through: the ops that read it fuse with the copy
};

// `site` may have no context.
absl::StatusOr<Tensor> TransferBetweenMemories(const CallSite& site, Tensor value,
                                               const Device& device, Transfer transfer);

// The moved value no longer shares memory that a client can write to.
inline absl::Status MoveTo(const CallSite& site, const Device& device, Transfer transfer,
                           Tensor& value) {
  if (device.accelerator != nullptr || value.device->accelerator != nullptr) [[unlikely]] {
    KEEN_ASSIGN_OR_RETURN(value, TransferBetweenMemories(site, value, device, transfer));
  }
  if (value.client_can_write()) [[unlikely]] {
    KEEN_ASSIGN_OR_RETURN(value, value.Snapshot());
  }
  value.device = &device;
  return absl::OkStatus();
}

struct DeviceMesh;

// Records one primitive whose result has the type of `tensor`.
absl::StatusOr<Tensor> RecordAlone(Trace& trace, int max_threads, const Tensor& tensor,
                                   Primitive primitive, const DeviceMesh* mesh,
                                   Accelerator* accelerator = nullptr);

}  // namespace keen

#endif  // KEEN_LIB_RUNTIME_EAGER_TRANSFER_H_
