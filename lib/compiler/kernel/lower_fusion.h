// From the tensors of a fusion to the scalars of a Kernel.
#ifndef KEEN_LIB_COMPILER_KERNEL_LOWER_FUSION_H_
#define KEEN_LIB_COMPILER_KERNEL_LOWER_FUSION_H_

#include "absl/status/statusor.h"
#include "dialects/keen/ir/ops.h"
#include "lib/compiler/kernel/kernel.h"

namespace keen::compiler {

// The fusion must be of a kind that keen-fuse makes.
absl::StatusOr<Kernel> LowerFusion(ir::FusionOp fusion);

}  // namespace keen::compiler

#endif  // KEEN_LIB_COMPILER_KERNEL_LOWER_FUSION_H_
