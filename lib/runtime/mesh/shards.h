// Values that are split over the devices of a mesh. Such a value's buffer holds no bytes, only
// this.
#ifndef KEEN_LIB_RUNTIME_MESH_SHARDS_H_
#define KEEN_LIB_RUNTIME_MESH_SHARDS_H_

#include <vector>

#include "lib/runtime/device/device.h"
#include "lib/runtime/mesh/host_collective.h"

namespace keen {

class MeshLink;

// Like devices, these are never destroyed, and equal ones are the same object.
struct DeviceMesh : Mesh {
  // If some of the devices are remote, `link` is the way to them from now on.
  static absl::StatusOr<const DeviceMesh*> Of(Mesh mesh, std::vector<const Device*> devices,
                                              std::weak_ptr<MeshLink> link = {});
  // INVALID_ARGUMENT if there is none.
  static absl::StatusOr<const DeviceMesh*> WithId(int64_t id);

  // FAILED_PRECONDITION once the context has left its cluster.
  absl::StatusOr<std::shared_ptr<MeshLink>> Link() const;

  std::vector<const Device*> devices;
  int64_t id = 0;
  int64_t first_local = 0;  // the index of a device
  bool spans_tasks = false;
};

struct Layout {
  const DeviceMesh* mesh;
  Sharding sharding;
};

class Shards : public HostObject {
 public:
  Shards(Layout layout, TensorType type, sharding::Blocks blocks)
      : layout(std::move(layout)), type(std::move(type)), blocks(std::move(blocks)) {}

  // The whole value, in new memory. If other tasks have parts of it, they must do the same.
  absl::StatusOr<Ref<Buffer>> Assemble() const;

  const Layout layout;
  const TensorType type;          // as it was computed; a tensor may see it in another shape
  const sharding::Blocks blocks;  // null for remote devices
};

// The blocks where the host can read them.
absl::StatusOr<sharding::Blocks> BlocksOnHost(const sharding::Blocks& blocks);

// Null unless the buffer is a sharded value's.
inline const Shards* ShardsOf(const Buffer& buffer) {
  return buffer.object() ? dynamic_cast<const Shards*>(buffer.object().get()) : nullptr;
}

}  // namespace keen

#endif  // KEEN_LIB_RUNTIME_MESH_SHARDS_H_
