// What a profile says of a kernel.
#ifndef KEEN_LIB_COMPILER_KERNEL_KERNEL_PROFILE_H_
#define KEEN_LIB_COMPILER_KERNEL_KERNEL_PROFILE_H_

#include "lib/compiler/kernel/kernel.h"
#include "lib/exec/executable.h"
#include "lib/ir/program.h"

namespace keen::compiler {

// `kernel` is made from `fusion`.
LaunchProfile ProfileOf(const Program& fusion, const Kernel& kernel);
// Without its bytes.
LaunchProfile ProfileOf(std::string name, const Kernel& kernel);

}  // namespace keen::compiler

#endif  // KEEN_LIB_COMPILER_KERNEL_KERNEL_PROFILE_H_
