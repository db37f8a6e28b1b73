#include "lib/runtime/mesh/shards.h"

#include <deque>
#include <map>
#include <tuple>

#include "lib/runtime/device/residence.h"
#include "lib/runtime/mesh/cluster_collective.h"
#include "lib/support/mutex.h"

namespace keen {
namespace {

struct Meshes {
  static Meshes& Get() {
    static auto* meshes = new Meshes;
    return *meshes;
  }

  Mutex mutex;
  std::deque<DeviceMesh> by_id;
  std::map<int64_t, std::weak_ptr<MeshLink>> links;
  std::map<std::tuple<std::vector<std::string>, Dims, std::vector<const Device*>>, int64_t> ids;
};

}  // namespace

absl::StatusOr<const DeviceMesh*> DeviceMesh::Of(Mesh mesh, std::vector<const Device*> devices,
                                                 std::weak_ptr<MeshLink> link) {
  KEEN_RETURN_IF_ERROR(mesh.Check());
  std::vector<const Device*> sorted = devices;
  std::ranges::sort(sorted);
  if (const auto twice = std::ranges::adjacent_find(sorted); twice != sorted.end())
    return InvalidArgument((*twice)->name, " is in the mesh twice");
  if (devices.size() != mesh.device_count()) {
    return InvalidArgument("a mesh of ", ToString(mesh.sizes), " needs ", mesh.device_count(),
                           " devices, and there are ", devices.size());
  }
  const int64_t first_local =
      std::ranges::find(devices, false, &Device::is_remote) - devices.begin();
  if (first_local == devices.size()) return InvalidArgument("the mesh has no device of this task");
  const bool spans_tasks = std::ranges::any_of(devices, &Device::is_remote);
  Meshes& meshes = Meshes::Get();
  const std::scoped_lock lock(meshes.mutex);
  const auto [entry, is_new] =
      meshes.ids.try_emplace({mesh.names, mesh.sizes, devices}, meshes.by_id.size());
  if (is_new)
    meshes.by_id.push_back(
        {std::move(mesh), std::move(devices), entry->second, first_local, spans_tasks});
  if (spans_tasks) meshes.links[entry->second] = std::move(link);
  return &meshes.by_id[entry->second];
}

absl::StatusOr<std::shared_ptr<MeshLink>> DeviceMesh::Link() const {
  Meshes& meshes = Meshes::Get();
  const std::scoped_lock lock(meshes.mutex);
  if (std::shared_ptr<MeshLink> link = meshes.links[id].lock()) return link;
  return absl::FailedPreconditionError("the mesh spans a cluster that its context has left");
}

absl::StatusOr<const DeviceMesh*> DeviceMesh::WithId(int64_t id) {
  Meshes& meshes = Meshes::Get();
  const std::scoped_lock lock(meshes.mutex);
  if (id >= 0 && id < meshes.by_id.size()) return &meshes.by_id[id];
  return InvalidArgument("this process has no mesh number ", id);
}

absl::StatusOr<sharding::Blocks> BlocksOnHost(const sharding::Blocks& blocks) {
  sharding::Blocks copies(blocks.size());
  for (size_t i = 0; i < blocks.size(); ++i) {
    if (!blocks[i]) continue;
    KEEN_ASSIGN_OR_RETURN(copies[i], i > 0 && blocks[i] == blocks[i - 1]
                                         ? copies[i - 1]
                                         : ReadableOnHost(*blocks[i]));
  }
  return copies;
}

absl::StatusOr<Ref<Buffer>> Shards::Assemble() const {
  KEEN_ASSIGN_OR_RETURN(const sharding::Blocks readable, BlocksOnHost(blocks));
  if (const DeviceMesh& mesh = *layout.mesh; mesh.spans_tasks) {
    const Primitive gather{.opcode = Opcode::kAllGather, .type = type, .axes = layout.sharding};
    KEEN_ASSIGN_OR_RETURN(
        const sharding::Blocks wholes,
        RunClusterCollective(mesh, gather, mesh.LocalType(type, layout.sharding), readable,
                             absl::StrCat("reading a value split as ", ToString(layout.sharding))));
    return wholes[mesh.first_local];
  }
  KEEN_ASSIGN_OR_RETURN(HostTensor whole,
                        sharding::Assemble(*layout.mesh, type, layout.sharding, readable));
  return std::move(whole.buffer);
}

}  // namespace keen
