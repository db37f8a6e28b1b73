// Finds out what a pure step gives, without recording it.
#ifndef KEEN_LIB_GRAPH_FUNCTIONS_EXPAND_STEP_H_
#define KEEN_LIB_GRAPH_FUNCTIONS_EXPAND_STEP_H_

#include "absl/container/flat_hash_map.h"
#include "lib/graph/functions/step_list.h"
#include "lib/runtime/trace/recipe.h"

namespace keen {

// What is known of the values of a list. One whose cell is null has only its type.
using KnownValues = absl::flat_hash_map<int, Tensor>;

struct ExpandedStep {
  Ref<Recipe> recipe;
  bool is_folded;  // Its checks have passed, and its results are known or are its inputs.
};

// Adds the step's outputs to `known`, which has its inputs unless they are constants. Small results
// of known values are computed, as shapes must be.
absl::StatusOr<ExpandedStep> ExpandStep(const StepList& list, const StepList::Step& step,
                                        KnownValues& known);

}  // namespace keen

#endif  // KEEN_LIB_GRAPH_FUNCTIONS_EXPAND_STEP_H_
