// The ops by which several devices compute one value.
#ifndef KEEN_LIB_DISTRIBUTED_COLLECTIVES_COLLECTIVE_OPS_H_
#define KEEN_LIB_DISTRIBUTED_COLLECTIVES_COLLECTIVE_OPS_H_

#include "lib/distributed/collectives/transport.h"
#include "lib/ops/registry.h"

namespace keen {

void DefineCollectiveOps(OpRegistry& registry);

// Runs the context's later collectives on `transport`, or within the process if that is null.
void SetTransport(Context& context, std::shared_ptr<Transport> transport);

// Fails the context's waiting collectives and all later ones, on its remote tasks too. Deleting the
// context does that as well.
void AbortCollectives(Context& context, const absl::Status& error);

}  // namespace keen

#endif  // KEEN_LIB_DISTRIBUTED_COLLECTIVES_COLLECTIVE_OPS_H_
