// 3x3 convolutions with fewer multiplications.
#ifndef KEEN_LIB_COMPILER_STAGES_WINOGRAD_H_
#define KEEN_LIB_COMPILER_STAGES_WINOGRAD_H_

#include <optional>

#include "lib/compiler/cpu/target.h"
#include "lib/compiler/stages/expansion.h"

namespace keen::compiler {

// Nothing unless the dot is such a convolution, and this is the faster way. If `pad` is given, it
// makes the dot's left operand, and is replaced too: its arguments follow the dot's.
std::optional<Expansion> ExpandWinograd(const PlannedKernel& dot, const PlannedKernel* pad,
                                        bool rhs_is_weights, const CpuTarget& target, int threads);

}  // namespace keen::compiler

#endif  // KEEN_LIB_COMPILER_STAGES_WINOGRAD_H_
