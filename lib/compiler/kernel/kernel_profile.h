// What a profile says of a kernel.
#ifndef KEEN_LIB_COMPILER_KERNEL_KERNEL_PROFILE_H_
#define KEEN_LIB_COMPILER_KERNEL_KERNEL_PROFILE_H_

#include "dialects/keen/ir/ops.h"
#include "lib/compiler/kernel/kernel.h"
#include "lib/exec/executable.h"

namespace keen::compiler {

// `kernel` is made from `fusion`, whose ops have the names of TensorFlow's as their locations.
LaunchProfile ProfileOf(ir::FusionOp fusion, const Kernel& kernel);

}  // namespace keen::compiler

#endif  // KEEN_LIB_COMPILER_KERNEL_KERNEL_PROFILE_H_
