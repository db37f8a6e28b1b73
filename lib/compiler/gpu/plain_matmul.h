// Recognises the kernels that a BLAS can compute.
#ifndef KEEN_LIB_COMPILER_GPU_PLAIN_MATMUL_H_
#define KEEN_LIB_COMPILER_GPU_PLAIN_MATMUL_H_

#include <optional>

#include "lib/compiler/kernel/kernel.h"
#include "lib/exec/gpu_executable.h"

namespace keen::compiler {

std::optional<PlainMatmul> AsPlainMatmul(const Kernel& kernel);

}  // namespace keen::compiler

#endif  // KEEN_LIB_COMPILER_GPU_PLAIN_MATMUL_H_
