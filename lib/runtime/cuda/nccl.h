// Collectives between the GPUs of this process by NCCL, where it is installed.
#ifndef KEEN_LIB_RUNTIME_CUDA_NCCL_H_
#define KEEN_LIB_RUNTIME_CUDA_NCCL_H_

#include <vector>

#include "lib/runtime/device/accelerator.h"

namespace keen::cuda {

// Accelerator::RunInGroup. Needs no scope.
absl::StatusOr<std::vector<Ref<Buffer>>> RunWithNccl(const GroupOp& op,
                                                     absl::Span<const Buffer* const> values);

}  // namespace keen::cuda

#endif  // KEEN_LIB_RUNTIME_CUDA_NCCL_H_
