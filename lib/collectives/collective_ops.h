// The ops by which several devices compute one value.
#ifndef KEEN_LIB_COLLECTIVES_COLLECTIVE_OPS_H_
#define KEEN_LIB_COLLECTIVES_COLLECTIVE_OPS_H_

#include "lib/collectives/transport.h"
#include "lib/ops/registry.h"

namespace keen {

void DefineCollectiveOps(OpRegistry& registry);

// What the context's collectives run on. Deleting the context aborts it.
Transport& TransportOf(Context& context);

}  // namespace keen

#endif  // KEEN_LIB_COLLECTIVES_COLLECTIVE_OPS_H_
