// What stands in for nccl.cc where NCCL's header is missing, which the CUDA Toolkit does not bring.
#include "lib/runtime/cuda/nccl.h"

namespace keen::cuda {

absl::StatusOr<std::vector<Ref<Buffer>>> RunWithNccl(const GroupOp& /*op*/,
                                                     absl::Span<const Buffer* const> /*values*/) {
  return std::vector<Ref<Buffer>>();
}

}  // namespace keen::cuda
