// The transport between the devices of one process.
#ifndef KEEN_LIB_DISTRIBUTED_COLLECTIVES_LOCAL_TRANSPORT_H_
#define KEEN_LIB_DISTRIBUTED_COLLECTIVES_LOCAL_TRANSPORT_H_

#include <memory>

#include "lib/distributed/collectives/transport.h"

namespace keen {

std::unique_ptr<Transport> MakeLocalTransport();

}  // namespace keen

#endif  // KEEN_LIB_DISTRIBUTED_COLLECTIVES_LOCAL_TRANSPORT_H_
