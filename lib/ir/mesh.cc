#include "lib/ir/mesh.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "lib/support/status.h"

namespace keen {

absl::Status Mesh::Check() const {
  if (names.size() != sizes.size())
    return InvalidArgument("the mesh has ", names.size(), " names for ", sizes.size(), " axes");
  if (!CheckShape(sizes).ok() || device_count() < 1 || device_count() > kMaxDevices) {
    return InvalidArgument("the mesh's sizes are ", ToString(sizes), "; expected 1 to ",
                           kMaxDevices, " devices");
  }
  for (const std::string& name : names) {
    const auto is_word = [](char c) { return absl::ascii_isalnum(c) || c == '_'; };
    if (!name.empty() && std::ranges::all_of(name, is_word) && std::ranges::count(names, name) == 1)
      continue;
    return InvalidArgument("a mesh axis is called \"", name,
                           "\"; expected letters, digits and _, and no name twice");
  }
  return absl::OkStatus();
}

absl::StatusOr<Sharding> Mesh::Parse(const std::vector<std::vector<std::string>>& axes) const {
  Sharding sharding = Replicated();
  for (int64_t axis = 0; axis < axes.size(); ++axis) {
    int64_t previous = -1;
    for (const std::string& name : axes[axis]) {
      const int64_t index = std::ranges::find(names, name) - names.begin();
      if (index == rank()) {
        return InvalidArgument("the mesh has no axis \"", name, "\"; it has ",
                               absl::StrJoin(names, ", "));
      }
      if (sharding[index] != kUnsplit)
        return InvalidArgument("mesh axis \"", name, "\" is used twice");
      if (index < previous) {
        return InvalidArgument("mesh axis \"", name, "\" follows \"", names[previous],
                               "\"; expected the mesh's order");
      }
      sharding[previous = index] = axis;
    }
  }
  return sharding;
}

std::vector<std::string> Mesh::NamesSplitting(const Sharding& sharding, int64_t axis) const {
  std::vector<std::string> splitting;
  for (int i = 0; i < rank(); ++i) {
    if (sharding[i] == axis) splitting.push_back(names[i]);
  }
  return splitting;
}

int64_t Mesh::BlockCount(const Sharding& sharding, int64_t axis) const {
  int64_t count = 1;
  for (int i = 0; i < rank(); ++i) count *= sharding[i] == axis ? sizes[i] : 1;
  return count;
}

TensorType Mesh::LocalType(TensorType type, const Sharding& sharding) const {
  for (int axis = 0; axis < type.rank(); ++axis)
    type.shape[axis] = CeilDiv(type.shape[axis], BlockCount(sharding, axis));
  return type;
}

Mesh::Block Mesh::BlockOf(int64_t device, DimSpan shape, const Sharding& sharding) const {
  Block block{Dims(shape.size(), 0), Dims(shape.size())};
  const Dims strides = RowMajorStrides(sizes);
  for (int i = 0; i < rank(); ++i) {
    if (sharding[i] == kUnsplit) continue;
    block.start[sharding[i]] = block.start[sharding[i]] * sizes[i] + device / strides[i] % sizes[i];
  }
  for (int64_t axis = 0; axis < shape.size(); ++axis) {
    const int64_t size = CeilDiv(shape[axis], BlockCount(sharding, axis));
    block.start[axis] *= size;
    block.shape[axis] = std::clamp<int64_t>(shape[axis] - block.start[axis], 0, size);
  }
  return block;
}

std::vector<Dims> Mesh::Groups(const Sharding& sharding) const {
  const Dims strides = RowMajorStrides(sizes);
  std::vector<Dims> groups(BlockCount(sharding, kUnsplit));
  for (int64_t device = 0; device < device_count(); ++device) {
    int64_t group = 0;
    for (int i = 0; i < rank(); ++i) {
      if (sharding[i] == kUnsplit) group = group * sizes[i] + device / strides[i] % sizes[i];
    }
    groups[group].push_back(device);
  }
  return groups;
}

Dims MeshAxesOf(const Sharding& sharding) {
  Dims axes;
  for (int64_t i = 0; i < sharding.size(); ++i) {
    if (sharding[i] != kUnsplit) axes.push_back(i);
  }
  return axes;
}

bool IsReplicated(const Sharding& sharding) {
  return std::ranges::count(sharding, kUnsplit) == sharding.size();
}

}  // namespace keen
