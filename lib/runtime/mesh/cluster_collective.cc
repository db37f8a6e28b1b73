#include "lib/runtime/mesh/cluster_collective.h"

#include <algorithm>
#include <cstring>

#include "lib/support/float_mode.h"

namespace keen {
namespace {

// The devices of a group, by task.
struct Spread {
  Spread(const DeviceMesh& mesh, const Dims& group) {
    for (const int64_t index : group) {
      const Device* device = mesh.devices[index];
      const auto is_its_task = [&](const Device* other) {
        return other->spec.job == device->spec.job && other->spec.task == device->spec.task;
      };
      const size_t task = std::ranges::find_if(tasks, is_its_task) - tasks.begin();
      if (task == tasks.size()) {
        tasks.push_back(device);
        members.emplace_back();
      }
      members[task].push_back(index);
      if (!device->is_remote) own = static_cast<int>(task);
    }
  }

  std::vector<const Device*> tasks;
  std::vector<Dims> members;
  int own = -1;
};

// Gives `blocks` those of the group's other tasks.
absl::Status GatherBlocks(MeshLink& link, const MeshLink::Party& party, const Spread& spread,
                          const TensorType& type, sharding::Blocks& blocks) {
  const auto rows = std::ssize(*std::ranges::max_element(spread.members, {}, &Dims::size));
  const size_t bytes = type.byte_size();
  KEEN_ASSIGN_OR_RETURN(const HostTensor own,
                        HostTensor::Allocate({type.dtype, {rows, type.element_count()}}));
  const Dims& local = spread.members[spread.own];
  for (size_t row = 0; row < rows; ++row) {
    std::memcpy(own.data() + row * bytes, blocks[local[std::min(row, local.size() - 1)]]->data(),
                bytes);
  }
  KEEN_ASSIGN_OR_RETURN(const HostTensor all, link.AllGather(party, own));
  for (size_t task = 0; task < spread.tasks.size(); ++task) {
    for (size_t row = 0; task != spread.own && row < spread.members[task].size(); ++row) {
      KEEN_ASSIGN_OR_RETURN(Ref<Buffer> block, Buffer::Allocate(bytes));
      std::memcpy(block->data(), all.data() + (task * rows + row) * bytes, bytes);
      blocks[spread.members[task][row]] = std::move(block);
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<HostTensor> MergeSpread(const DeviceMesh& mesh, const Primitive& collective,
                                       const TensorType& type, sharding::Blocks& operand,
                                       const Dims& group, const Spread& spread,
                                       const std::string& purpose) {
  if (spread.tasks.size() == 1) return sharding::Merge(mesh, collective, type, operand, group);
  KEEN_ASSIGN_OR_RETURN(const std::shared_ptr<MeshLink> link, mesh.Link());
  const MeshLink::Party party{spread.tasks, spread.own, purpose};
  if (collective.opcode == Opcode::kAllGather) {
    KEEN_RETURN_IF_ERROR(GatherBlocks(*link, party, spread, type, operand));
    return sharding::Merge(mesh, collective, type, operand, group);
  }
  KEEN_ASSIGN_OR_RETURN(const HostTensor partial, sharding::Merge(mesh, collective, type, operand,
                                                                  spread.members[spread.own]));
  return link->AllReduce(party, partial, [&](const void* a, const void* b, void* to, size_t count) {
    const ScopedFloatMode float_mode;
    sharding::CombineElements(collective.opcode, type.dtype, a, b, to, count);
  });
}

}  // namespace

// Every task takes the groups in the same order, so none waits for another in a circle.
absl::StatusOr<sharding::Blocks> RunClusterCollective(const DeviceMesh& mesh,
                                                      const Primitive& collective,
                                                      const TensorType& operand_type,
                                                      sharding::Blocks operand,
                                                      const std::string& purpose) {
  sharding::Blocks results(operand.size());
  for (const Dims& group : sharding::GroupsOf(mesh, collective)) {
    const Spread spread(mesh, group);
    if (spread.own < 0) continue;
    KEEN_ASSIGN_OR_RETURN(const HostTensor whole, MergeSpread(mesh, collective, operand_type,
                                                              operand, group, spread, purpose));
    KEEN_RETURN_IF_ERROR(
        sharding::HandOut(mesh, collective, whole, spread.members[spread.own], results));
  }
  return results;
}

}  // namespace keen
