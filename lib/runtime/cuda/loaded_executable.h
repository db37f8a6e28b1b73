// Runs a compiled program on a GPU.
#ifndef KEEN_LIB_RUNTIME_CUDA_LOADED_EXECUTABLE_H_
#define KEEN_LIB_RUNTIME_CUDA_LOADED_EXECUTABLE_H_

#include <memory>

#include "lib/runtime/cuda/gpu.h"

namespace keen::cuda {

// Needs no scope.
absl::StatusOr<std::unique_ptr<DeviceExecutable>> Load(Gpu& gpu, GpuExecutable executable);

}  // namespace keen::cuda

#endif  // KEEN_LIB_RUNTIME_CUDA_LOADED_EXECUTABLE_H_
