#include "keen/sharding.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "lib/c_api/boundary.h"
#include "lib/distributed/cluster/membership.h"
#include "lib/host_ops/sharding/shard_op.h"
#include "lib/runtime/device/residence.h"
#include "lib/runtime/eager/transfer.h"

using namespace keen;
using namespace keen::c_api;

struct KEEN_Shards {
  std::shared_ptr<const Shards> shards;
  DType dtype;
  std::vector<std::string> splits;
};

namespace {

const DeviceMesh* Unwrap(const KEEN_Mesh* mesh) {
  return reinterpret_cast<const DeviceMesh*>(mesh);
}
const KEEN_Mesh* Wrap(const DeviceMesh* mesh) { return reinterpret_cast<const KEEN_Mesh*>(mesh); }

template <typename T>
absl::Status CheckList(absl::string_view name, const T* items, int count) {
  if (count >= 0 && count <= kMaxRank && (count == 0 || items != nullptr)) return absl::OkStatus();
  return InvalidArgument(name, " is null or has ", count, " entries; expected 0 to ", kMaxRank);
}

absl::StatusOr<Handles> CallWithLayout(absl::string_view op, TFE_Context* context,
                                       TFE_TensorHandle* handle, const KEEN_Mesh* mesh,
                                       const char* const* splits, int num_splits) {
  KEEN_REQUIRE_NON_NULL(context);
  KEEN_REQUIRE_NON_NULL(handle);
  KEEN_REQUIRE_NON_NULL(mesh);
  KEEN_RETURN_IF_ERROR(CheckList("splits", splits, num_splits));
  std::vector<std::vector<std::string>> axes(num_splits);
  for (int i = 0; i < num_splits; ++i) {
    for (absl::string_view name :
         absl::StrSplit(splits[i] != nullptr ? splits[i] : "", ',', absl::SkipWhitespace()))
      axes[i].emplace_back(absl::StripAsciiWhitespace(name));
  }
  KEEN_ASSIGN_OR_RETURN(const Sharding sharding, Unwrap(mesh)->Parse(axes));
  return CallByName({c_api::Unwrap(context)}, op, {Ref<Handle>::Share(c_api::Unwrap(handle))},
                    {{"mesh", Unwrap(mesh)->id}, {"sharding", sharding}});
}

// Where a context is in a cluster whose tasks all run the program. Null for any other.
using Place = cluster::Membership::Place;

// No more names are read than a mesh could use.
int64_t DeviceLimit(const Placement& placement, const Place* place) {
  return place != nullptr
             ? Mesh::kMaxDevices
             : std::ssize(placement.devices()) + std::ssize(placement.remote_devices());
}

absl::StatusOr<const Device*> FindDevice(const Placement& placement, const Place* place,
                                         absl::string_view name) {
  absl::StatusOr<const Device*> device = placement.FindDevice(name);
  if (device.ok() && (*device)->is_remote) {
    return Error(absl::StatusCode::kFailedPrecondition, name,
                 " is remote; a mesh spans tasks only if each runs the program, after "
                 "TFE_EnableCollectiveOps");
  }
  if (device.ok() || place == nullptr) return device;
  const cluster::Roster& roster = place->server->roster();
  const DeviceSpec spec = DeviceSpec::Parse(name).value_or(DeviceSpec());
  if (!spec.is_complete() || spec.TaskName() == roster.own_task()) return device;
  KEEN_RETURN_IF_ERROR(roster.spec()->Find(name).status());
  return &Device::Remote(spec);
}

// In a cluster whose tasks divide the count, the same share of each task's.
std::vector<const Device*> FirstDevices(const Placement& placement, const Place* place,
                                        int64_t count) {
  const auto spec = place != nullptr ? place->server->roster().spec() : nullptr;
  const bool spreads = spec && count % std::ssize(spec->tasks) == 0;
  if (spreads) count /= std::ssize(spec->tasks);
  const std::vector<const Device*>& all = placement.devices();
  // The GPUs come last.
  const auto gpus = std::ranges::find_if(all, &Device::accelerator);
  const bool takes_gpus = placement.gpu_policy().is_default && all.end() - gpus >= count;
  std::vector own = takes_gpus ? std::vector(gpus, all.end()) : std::vector(all.begin(), gpus);
  own.resize(std::min<size_t>(own.size(), count));
  if (!spreads) return own;
  std::vector<const Device*> devices;
  for (const cluster::Task& task : spec->tasks) {
    for (const Device* device : own) {
      const DeviceSpec twin{task.spec.job, task.spec.replica, task.spec.task, device->spec.type,
                            device->spec.index};
      devices.push_back(&task == &spec->self() ? device : &Device::Remote(twin));
    }
  }
  return devices;
}

}  // namespace

const KEEN_Mesh* KEEN_GetMesh(TFE_Context* context, int rank, const char* const* axis_names,
                              const int64_t* sizes, const char* const* device_names,
                              TF_Status* status) {
  return Guard<const KEEN_Mesh*>(status, nullptr, [&]() -> absl::StatusOr<const KEEN_Mesh*> {
    KEEN_REQUIRE_NON_NULL(context);
    KEEN_RETURN_IF_ERROR(CheckList("axis_names", axis_names, rank));
    KEEN_RETURN_IF_ERROR(CheckList("sizes", sizes, rank));
    Mesh mesh{{}, Dims(sizes, sizes + rank)};
    for (int i = 0; i < rank; ++i)
      mesh.names.emplace_back(axis_names[i] != nullptr ? axis_names[i] : "");
    KEEN_RETURN_IF_ERROR(mesh.Check());
    const Placement& placement = Unwrap(context)->placement();
    std::shared_ptr<const Place> place = cluster::Membership::Of(*Unwrap(context)).place();
    if (place && place->client) place = nullptr;
    std::vector<const Device*> devices;
    if (device_names == nullptr)
      devices = FirstDevices(placement, place.get(), mesh.device_count());
    // The limit may grow with a name, if that is the first of a GPU.
    for (int64_t i = 0; device_names != nullptr &&
                        i < std::min(mesh.device_count(), DeviceLimit(placement, place.get()));
         ++i) {
      KEEN_ASSIGN_OR_RETURN(
          devices.emplace_back(),
          FindDevice(placement, place.get(), device_names[i] != nullptr ? device_names[i] : ""));
    }
    KEEN_ASSIGN_OR_RETURN(
        const DeviceMesh* made,
        DeviceMesh::Of(std::move(mesh), std::move(devices), place ? place->collectives : nullptr));
    return Wrap(made);
  });
}

int KEEN_MeshRank(const KEEN_Mesh* mesh) { return mesh != nullptr ? Unwrap(mesh)->rank() : -1; }

const char* KEEN_MeshAxisName(const KEEN_Mesh* mesh, int axis) {
  return axis >= 0 && axis < KEEN_MeshRank(mesh) ? Unwrap(mesh)->names[axis].c_str() : nullptr;
}

int64_t KEEN_MeshAxisSize(const KEEN_Mesh* mesh, int axis) {
  return axis >= 0 && axis < KEEN_MeshRank(mesh) ? Unwrap(mesh)->sizes[axis] : -1;
}

int64_t KEEN_MeshDeviceCount(const KEEN_Mesh* mesh) {
  return mesh != nullptr ? Unwrap(mesh)->device_count() : -1;
}

TFE_TensorHandle* KEEN_Shard(TFE_Context* context, TFE_TensorHandle* handle, const KEEN_Mesh* mesh,
                             const char* const* splits, int num_splits, TF_Status* status) {
  return Guard<TFE_TensorHandle*>(status, nullptr, [&]() -> absl::StatusOr<TFE_TensorHandle*> {
    KEEN_ASSIGN_OR_RETURN(Handles results,
                          CallWithLayout("_Shard", context, handle, mesh, splits, num_splits));
    return Wrap(results.at(0).release());
  });
}

void KEEN_ShardVariable(TFE_Context* context, TFE_TensorHandle* variable, const KEEN_Mesh* mesh,
                        const char* const* splits, int num_splits, TF_Status* status) {
  Guard(status, [&] {
    return CallWithLayout("_ShardVariable", context, variable, mesh, splits, num_splits).status();
  });
}

KEEN_Shards* KEEN_GetShards(TFE_TensorHandle* handle, TF_Status* status) {
  return Guard<KEEN_Shards*>(status, nullptr, [&]() -> absl::StatusOr<KEEN_Shards*> {
    KEEN_REQUIRE_NON_NULL(handle);
    KEEN_ASSIGN_OR_RETURN(const Tensor* tensor, Unwrap(handle)->Await());
    KEEN_ASSIGN_OR_RETURN(std::shared_ptr<const Shards> shards, ComputeShards(*tensor));
    if (!shards) return nullptr;
    std::vector<std::string> splits;
    splits.reserve(tensor->type.rank());
    for (int axis = 0; axis < tensor->type.rank(); ++axis)
      splits.push_back(
          absl::StrJoin(shards->layout.mesh->NamesSplitting(shards->layout.sharding, axis), ","));
    return new KEEN_Shards{std::move(shards), tensor->type.dtype, std::move(splits)};
  });
}

void KEEN_DeleteShards(KEEN_Shards* shards) { delete shards; }

const KEEN_Mesh* KEEN_ShardsMesh(const KEEN_Shards* shards) {
  return shards != nullptr ? Wrap(shards->shards->layout.mesh) : nullptr;
}

const char* KEEN_ShardsSplit(const KEEN_Shards* shards, int axis) {
  return shards != nullptr && axis >= 0 && axis < shards->splits.size()
             ? shards->splits[axis].c_str()
             : nullptr;
}

TFE_TensorHandle* KEEN_ShardsGet(const KEEN_Shards* shards, int64_t device_index,
                                 TF_Status* status) {
  return Guard<TFE_TensorHandle*>(status, nullptr, [&]() -> absl::StatusOr<TFE_TensorHandle*> {
    KEEN_REQUIRE_NON_NULL(shards);
    const Shards& value = *shards->shards;
    const auto& [mesh, sharding] = value.layout;
    if (device_index < 0 || device_index >= mesh->device_count())
      return InvalidArgument("device_index is ", device_index, ", but the mesh has ",
                             mesh->device_count(), " devices");
    if (mesh->devices[device_index]->is_remote)
      return InvalidArgument(mesh->devices[device_index]->name, " is another task's");
    sharding::Blocks blocks = value.blocks;
    KEEN_ASSIGN_OR_RETURN(blocks[device_index], ReadableOnHost(*blocks[device_index]));
    KEEN_ASSIGN_OR_RETURN(
        HostTensor part, sharding::PartOnDevice(*mesh, value.type, sharding, blocks, device_index));
    // A complex tensor is stored with a last axis of 2.
    part.type.dtype = shards->dtype;
    part.type.shape.resize(shards->splits.size());
    Tensor tensor = Tensor::FromHost(std::move(part), Device::Host());
    KEEN_RETURN_IF_ERROR(MoveTo({}, *mesh->devices[device_index], Transfer::kResident, tensor));
    return Wrap(new Handle(std::move(tensor)));
  });
}
