// Finds the machine's NVIDIA GPUs.
#ifndef KEEN_LIB_RUNTIME_CUDA_GPUS_H_
#define KEEN_LIB_RUNTIME_CUDA_GPUS_H_

#include "absl/types/span.h"
#include "lib/runtime/device/accelerator.h"

namespace keen::cuda {

// Those that Keen can use, in CUDA's order. The first call loads the driver. Empty, with nothing
// printed, if there is no driver, or if Keen was built without the CUDA Toolkit.
absl::Span<Accelerator* const> Gpus();

// Why there are no more of them: NOT_FOUND if the machine shows none, and FAILED_PRECONDITION if it
// has some that Keen cannot use. Also loads the driver.
absl::Status MissingGpus();

// Of the host's memory, what copies to and from each GPU lock for good.
inline constexpr size_t kPinnedBytesPerGpu = size_t{40} << 20;

}  // namespace keen::cuda

#endif  // KEEN_LIB_RUNTIME_CUDA_GPUS_H_
