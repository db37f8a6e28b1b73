// From the tensors of a fusion to the scalars of a Kernel.
#ifndef KEEN_LIB_COMPILER_KERNEL_LOWER_FUSION_H_
#define KEEN_LIB_COMPILER_KERNEL_LOWER_FUSION_H_

#include "absl/status/statusor.h"
#include "lib/compiler/kernel/kernel.h"
#include "lib/ir/program.h"

namespace keen::compiler {

// `fusion` is the body of a fusion, whose primitives have passed Verify. INVALID_ARGUMENT unless it
// is of a kind that keen-fuse makes.
absl::StatusOr<Kernel> LowerFusion(const Program& fusion);

}  // namespace keen::compiler

#endif  // KEEN_LIB_COMPILER_KERNEL_LOWER_FUSION_H_
