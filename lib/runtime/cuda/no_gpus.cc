// What stands in for this folder where the CUDA Toolkit is missing.
#include "lib/runtime/cuda/gpus.h"

namespace keen::cuda {

absl::Span<Accelerator* const> Gpus() { return {}; }

absl::Status MissingGpus() {
  return absl::NotFoundError("Keen was built without the CUDA Toolkit");
}

}  // namespace keen::cuda
