// The random ops. For the same seeds they draw the same bits as TensorFlow's.
#ifndef KEEN_LIB_HOST_OPS_RANDOM_RANDOM_OPS_H_
#define KEEN_LIB_HOST_OPS_RANDOM_RANDOM_OPS_H_

#include "lib/ops/registry.h"

namespace keen {

void DefineStatelessRandomOps(OpRegistry& registry);
// These run the stateless ones.
void DefineStatefulRandomOps(OpRegistry& registry);
void DefineParametricRandomOps(OpRegistry& registry);
void DefineTruncatedNormalOps(OpRegistry& registry);
void DefineCandidateOps(OpRegistry& registry);
void DefineDistortedBoxOps(OpRegistry& registry);

}  // namespace keen

#endif  // KEEN_LIB_HOST_OPS_RANDOM_RANDOM_OPS_H_
