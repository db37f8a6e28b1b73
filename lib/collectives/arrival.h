// What the members of a collective bring to it, and what is said when that does not fit.
#ifndef KEEN_LIB_COLLECTIVES_ARRIVAL_H_
#define KEEN_LIB_COLLECTIVES_ARRIVAL_H_

#include <string>
#include <vector>

#include "lib/collectives/transport.h"

namespace keen {

struct Arrival {
  const Device* device;
  int64_t twin;  // see Replica
  std::optional<int64_t> rank;
  std::string purpose;
  TensorType type;
  const Tensor* value;  // may be null; valid until its member has left
};

// Puts them in the members' order. Fails unless they agree on purpose and type, and then blames one
// that differs from the majority.
absl::Status OrderAndCheck(std::vector<Arrival>& arrivals);

// DEADLINE_EXCEEDED. `group` has the members' devices, or nothing if they are not known.
absl::Status TimedOut(const Member& member, absl::Span<const Arrival> arrivals,
                      std::vector<const Device*> group);

}  // namespace keen

#endif  // KEEN_LIB_COLLECTIVES_ARRIVAL_H_
