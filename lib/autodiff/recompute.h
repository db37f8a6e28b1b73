// Gradient checkpointing: KEEN_Recompute.
//
// Tapes record a block's calls as they record any, so no gradient changes. Beside them a log notes
// how each value was made. When the block ends, the values that only the tapes and the log hold are
// dropped, and a backward pass makes them again from the log (replay.h).
#ifndef KEEN_LIB_AUTODIFF_RECOMPUTE_H_
#define KEEN_LIB_AUTODIFF_RECOMPUTE_H_

#include "absl/functional/function_ref.h"
#include "lib/runtime/eager/dispatch.h"

namespace keen {

// Calls `body` once, as a block if one of the thread's tapes records on `context`.
absl::Status Recompute(Context& context, absl::FunctionRef<absl::Status()> body);

// For a random op that has just given the result of the stateless op `name` on `inputs`. A block
// can then repeat the draw, and need not keep it.
void NoteDraw(const HostCall& call, absl::string_view name, TensorRefs inputs);

}  // namespace keen

#endif  // KEEN_LIB_AUTODIFF_RECOMPUTE_H_
