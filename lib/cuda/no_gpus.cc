// What stands in for this folder where the CUDA Toolkit is missing.
#include "lib/cuda/gpus.h"

namespace keen::cuda {

absl::Span<Accelerator* const> Gpus() { return {}; }

}  // namespace keen::cuda
