#include "lib/runtime/mesh/device_collective.h"

#include <algorithm>

#include "lib/runtime/device/residence.h"

namespace keen {
namespace {

GroupOp OpFor(const Primitive& collective) {
  using enum GroupOp::Kind;
  using enum GroupOp::Merge;
  const Opcode opcode = collective.opcode;
  return {opcode == Opcode::kAllGather       ? kAllGather
          : opcode == Opcode::kReduceScatter ? kReduceScatter
                                             : kAllReduce,
          collective.type.dtype,
          opcode == Opcode::kAllReduceMax    ? kMax
          : opcode == Opcode::kAllReduceMin  ? kMin
          : opcode == Opcode::kAllReduceProd ? kMul
                                             : kAdd};
}

Program SwapFirstAxes(DType dtype, int64_t first, int64_t second, int64_t rest) {
  return {{{dtype, {first, second, rest}}},
          {{{Opcode::kTranspose, {dtype, {second, first, rest}}, {1, 0, 2}}, {0}}},
          {1}};
}

}  // namespace

DeviceCollective::DeviceCollective(const DeviceMesh& mesh, const Primitive& collective,
                                   const TensorType& operand_type)
    : mesh_(mesh), op_(OpFor(collective)) {
  if (std::ranges::count(mesh.devices, nullptr, &Device::accelerator) != 0) return;
  std::vector<Dims> groups = sharding::GroupsOf(mesh, collective);
  if (op_.kind != GroupOp::Kind::kAllReduce) {
    const bool gathers = op_.kind == GroupOp::Kind::kAllGather;
    const DimSpan whole = gathers ? collective.type.shape : operand_type.shape;
    const DimSpan block = gathers ? operand_type.shape : collective.type.shape;
    const int64_t members = std::ssize(groups[0]);
    // One axis must be split, and evenly.
    const auto axis = std::ranges::mismatch(whole, block).in1 - whole.begin();
    if (axis == whole.size() || whole[axis] != members * block[axis] ||
        mesh.BlockCount(collective.axes, axis) != members) {
      return;
    }
    const int64_t lines = ElementCount(block.first(axis));
    const int64_t length = ElementCount(block.subspan(axis));
    if (lines > 1) {
      reorder_.emplace(gathers ? SwapFirstAxes(op_.dtype, members, lines, length)
                               : SwapFirstAxes(op_.dtype, lines, members, length));
    }
  }
  groups_ = std::move(groups);
}

absl::Status DeviceCollective::Reorder(sharding::Blocks& blocks, int max_threads) {
  for (size_t i = 0; reorder_ && i < blocks.size(); ++i) {
    const Ref<Buffer> block = std::move(blocks[i]);
    KEEN_RETURN_IF_ERROR(
        reorder_->RunAt(mesh_.devices[i]->accelerator, {{block.get()},
                                                        /*may_overwrite=*/[](int) { return false; },
                                                        max_threads,
                                                        absl::MakeSpan(&blocks[i], 1)}));
  }
  return absl::OkStatus();
}

absl::StatusOr<sharding::Blocks> DeviceCollective::Run(sharding::Blocks blocks, int max_threads) {
  if (groups_.empty()) return sharding::Blocks();
  if (op_.kind == GroupOp::Kind::kReduceScatter) KEEN_RETURN_IF_ERROR(Reorder(blocks, max_threads));
  for (const Dims& group : groups_) {
    std::vector<const Buffer*> values;
    for (const int64_t device : group) {
      if (LocationOf(*blocks[device]) != mesh_.devices[device]->accelerator)
        return sharding::Blocks();
      values.push_back(blocks[device].get());
    }
    KEEN_ASSIGN_OR_RETURN(sharding::Blocks results, RunInGroup(op_, values));
    if (results.empty()) return results;
    for (size_t i = 0; i < group.size(); ++i) blocks[group[i]] = std::move(results[i]);
  }
  if (op_.kind == GroupOp::Kind::kAllGather) KEEN_RETURN_IF_ERROR(Reorder(blocks, max_threads));
  return blocks;
}

}  // namespace keen
