// The ops on TensorFlow 1's reference variables. They never run: a session puts the ops on resource
// variables in their place.
#ifndef KEEN_LIB_HOST_OPS_VARIABLES_REFERENCE_OPS_H_
#define KEEN_LIB_HOST_OPS_VARIABLES_REFERENCE_OPS_H_

#include "lib/ops/registry.h"

namespace keen {

// After the ops on resource variables, from which most are derived.
void DefineReferenceOps(OpRegistry& registry);

// The op that does the same to resources, or null if `op` is not one on references.
const OpDef* ResourceFormOf(const OpDef& op);

}  // namespace keen

#endif  // KEEN_LIB_HOST_OPS_VARIABLES_REFERENCE_OPS_H_
