// Takes out of a step list what is the same in every run of it.
#ifndef KEEN_LIB_GRAPH_FUNCTIONS_HOISTING_H_
#define KEEN_LIB_GRAPH_FUNCTIONS_HOISTING_H_

#include "lib/graph/functions/step_list.h"

namespace keen {

// Three lists, which all take the arguments of the one that they were made from.
struct HoistedLists {
  // Gives the handles of the variables that are only read.
  StepList handles;
  std::vector<DType> dtypes;  // that those are read as
  // Also takes their values, and gives what is worth keeping.
  StepList invariant;
  // Also takes their values, and then what has been kept. It gives the original results.
  StepList rest;
};

// If so, no read of a variable is hoisted out of it.
bool MayWriteVariables(const StepList& list);

// `arguments` are those of one run, of which the ones that are not null are the same in every run.
// Their shapes decide what is worth keeping. Fails if a variable cannot be read.
absl::StatusOr<HoistedLists> Hoist(const CallSite& site, const StepList& list,
                                   HandleSpan arguments);

}  // namespace keen

#endif  // KEEN_LIB_GRAPH_FUNCTIONS_HOISTING_H_
