// How the data of each collective moves between its members.
#ifndef KEEN_LIB_DISTRIBUTED_CLUSTER_GROUPS_ALGORITHMS_H_
#define KEEN_LIB_DISTRIBUTED_CLUSTER_GROUPS_ALGORITHMS_H_

#include <optional>

#include "lib/distributed/cluster/groups/links.h"
#include "lib/runtime/mesh/cluster_collective.h"

namespace keen::cluster {

// One member's part.
struct Collective {
  enum Kind : uint8_t { kAllReduce, kAllGather, kAllToAll, kBroadcast };

  Kind kind;
  absl::Span<const char> input;  // empty for a member that receives a broadcast
  absl::Span<char> output;
  size_t element_bytes;
  int root;                                  // of a broadcast
  std::optional<MeshLink::Combine> combine;  // of a reduction
};

// All members get the same bits from a reduction, whatever the timing.
absl::Status RunOnLinks(const Collective& collective, Links& links);

// For a member that has been given the `inputs` of all, by rank.
absl::Status RunOnInputs(const Collective& collective, absl::string_view inputs, int rank,
                         int size);

}  // namespace keen::cluster

#endif  // KEEN_LIB_DISTRIBUTED_CLUSTER_GROUPS_ALGORITHMS_H_
