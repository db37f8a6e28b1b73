// Lets attention leave out the keys at the end of a row that a mask removes.
#ifndef KEEN_COMPILER_STAGES_MASK_REACH_H_
#define KEEN_COMPILER_STAGES_MASK_REACH_H_

#include <optional>

#include "lib/compiler/stages/expansion.h"
#include "lib/compiler/stages/tiling.h"

namespace keen::compiler {

// `links` are the stages of `tiling`. If they are masked attention, this limits them, and returns
// the launches that find the limits. The buffers of those are the arguments of the first stage and
// then of the last, and their last temporary is the pipeline's limit buffer.
//
// A key is left out only if no finite score that the queries and keys could give would lift its
// weight above zero, and the values are finite. So the result keeps its bits.
std::optional<Expansion> LimitToMask(absl::Span<const Link> links, const PlannedKernel& scores,
                                     Tiling& tiling);

}  // namespace keen::compiler

#endif  // KEEN_COMPILER_STAGES_MASK_REACH_H_
