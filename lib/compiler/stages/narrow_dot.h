// Dots in bf16 or in bytes, because their operands are so or because KEEN_PRECISION allows it.
#ifndef KEEN_LIB_COMPILER_STAGES_NARROW_DOT_H_
#define KEEN_LIB_COMPILER_STAGES_NARROW_DOT_H_

#include <optional>

#include "lib/compiler/cpu/target.h"
#include "lib/compiler/stages/expansion.h"
#include "lib/support/options.h"

namespace keen::compiler {

// Such a kernel cannot run as it is, and always has an expansion.
bool HasNarrowLhs(const Kernel& kernel);

// Nothing if the kernel is to run as it is.
std::optional<Expansion> ExpandNarrowDot(const PlannedKernel& planned, Precision precision,
                                         const CpuTarget& target);

}  // namespace keen::compiler

#endif  // KEEN_LIB_COMPILER_STAGES_NARROW_DOT_H_
