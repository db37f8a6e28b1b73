// A collective of a sharded plan, directly between the accelerators of its mesh.
#ifndef KEEN_LIB_RUNTIME_MESH_DEVICE_COLLECTIVE_H_
#define KEEN_LIB_RUNTIME_MESH_DEVICE_COLLECTIVE_H_

#include <optional>

#include "lib/runtime/mesh/shards.h"
#include "lib/runtime/plan/plan_cache.h"

namespace keen {

class DeviceCollective {
 public:
  DeviceCollective(const DeviceMesh& mesh, const Primitive& collective,
                   const TensorType& operand_type);

  // As sharding::RunHostCollective, but it returns no blocks if they have to go through the host.
  absl::StatusOr<sharding::Blocks> Run(sharding::Blocks blocks, int max_threads);

 private:
  absl::Status Reorder(sharding::Blocks& blocks, int max_threads);

  const DeviceMesh& mesh_;
  std::vector<Dims> groups_;  // none if it is not for accelerators
  GroupOp op_;
  // Between the whole tensor and its blocks in a row, unless those are the same.
  std::optional<ProgramPlan> reorder_;
};

}  // namespace keen

#endif  // KEEN_LIB_RUNTIME_MESH_DEVICE_COLLECTIVE_H_
