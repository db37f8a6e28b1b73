// Recognises the kernels that a BLAS can compute.
#ifndef KEEN_LIB_COMPILER_GPU_PLAIN_PRODUCT_H_
#define KEEN_LIB_COMPILER_GPU_PLAIN_PRODUCT_H_

#include <optional>

#include "lib/compiler/gpu/gpu_executable.h"
#include "lib/compiler/kernel/kernel.h"

namespace keen::codegen {

std::optional<PlainProduct> AsPlainProduct(const Kernel& kernel);

}  // namespace keen::codegen

#endif  // KEEN_LIB_COMPILER_GPU_PLAIN_PRODUCT_H_
