// From the tensors of a fusion to the scalars of a Kernel.
#ifndef KEEN_LIB_COMPILER_KERNEL_LOWER_FUSION_H_
#define KEEN_LIB_COMPILER_KERNEL_LOWER_FUSION_H_

#include <optional>

#include "absl/status/statusor.h"
#include "dialects/keen/transforms/strided_view.h"
#include "lib/compiler/kernel/kernel.h"
#include "lib/ir/program.h"

namespace keen::compiler {

// `fusion` is the body of a fusion, whose primitives have passed Verify. INVALID_ARGUMENT unless it
// is of a kind that keen-fuse makes.
absl::StatusOr<Kernel> LowerFusion(const Program& fusion);

// What a kernel's indices no longer show plainly, of a fusion that LowerFusion takes.

// How its dot reads the left operand, if it has one.
std::optional<ir::StridedView> LeftOperandOf(const Program& fusion);

struct ZeroPadding {
  Dims from;
  Dims to;
  Dims offsets;
};
// Nothing unless all that it does is to put zeros around its input.
std::optional<ZeroPadding> ZeroPaddingOf(const Program& fusion);

}  // namespace keen::compiler

#endif  // KEEN_LIB_COMPILER_KERNEL_LOWER_FUSION_H_
