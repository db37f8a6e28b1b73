// Replaces the calls in a step list by the steps of the functions that they call.
#ifndef KEEN_LIB_GRAPH_FUNCTIONS_INLINING_H_
#define KEEN_LIB_GRAPH_FUNCTIONS_INLINING_H_

#include "lib/graph/functions/step_list.h"

namespace keen {

// For arguments whose resources are on the site's default device. Identity steps go too. A call
// stays if it is placed elsewhere or recurses, or if anything is wrong with it, so that running it
// gives the error.
StepList Inlined(const CallSite& site, const StepList& list);

}  // namespace keen

#endif  // KEEN_LIB_GRAPH_FUNCTIONS_INLINING_H_
