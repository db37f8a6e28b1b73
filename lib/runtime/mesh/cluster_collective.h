// The collectives of a mesh that spans tasks. Each task runs the same program for its own devices,
// and has no blocks for the others.
#ifndef KEEN_LIB_RUNTIME_MESH_CLUSTER_COLLECTIVE_H_
#define KEEN_LIB_RUNTIME_MESH_CLUSTER_COLLECTIVE_H_

#include <string>

#include "absl/functional/function_ref.h"
#include "lib/runtime/mesh/shards.h"

namespace keen {

// How the tasks of a mesh reach each other. A call blocks until all of its party have made it.
class MeshLink {
 public:
  struct Party {
    absl::Span<const Device* const> tasks;  // one device of each, in order
    int own;                                // which of those is here
    std::string purpose;                    // must be the same in all
  };
  // Merges `count` elements of `a` and `b` into `result`, which may be either.
  using Combine = absl::FunctionRef<void(const void* a, const void* b, void* result, size_t count)>;

  virtual ~MeshLink() = default;

  virtual absl::StatusOr<HostTensor> AllReduce(const Party& party, const HostTensor& value,
                                               Combine combine) = 0;
  // The values of all, joined along their first axis.
  virtual absl::StatusOr<HostTensor> AllGather(const Party& party, const HostTensor& value) = 0;
};

// As sharding::RunHostCollective.
absl::StatusOr<sharding::Blocks> RunClusterCollective(const DeviceMesh& mesh,
                                                      const Primitive& collective,
                                                      const TensorType& operand_type,
                                                      sharding::Blocks operand,
                                                      const std::string& purpose);

}  // namespace keen

#endif  // KEEN_LIB_RUNTIME_MESH_CLUSTER_COLLECTIVE_H_
