// Finds the machine's NVIDIA GPUs.
#ifndef KEEN_LIB_CUDA_GPUS_H_
#define KEEN_LIB_CUDA_GPUS_H_

#include "absl/types/span.h"
#include "lib/runtime/accelerator.h"

namespace keen::cuda {

// Those that Keen can use, in CUDA's order. The first call loads the driver. Empty, with nothing
// printed, if there is no driver, or if Keen was built without the CUDA Toolkit.
absl::Span<Accelerator* const> Gpus();

}  // namespace keen::cuda

#endif  // KEEN_LIB_CUDA_GPUS_H_
