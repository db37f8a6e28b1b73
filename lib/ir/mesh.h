// Grids of devices, and how a tensor is split over one.
#ifndef KEEN_LIB_IR_MESH_H_
#define KEEN_LIB_IR_MESH_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/support/tensor_type.h"

namespace keen {

inline constexpr int64_t kUnsplit = -1;

// For each axis of a mesh, the axis of the tensor that it splits, or kUnsplit if the devices along
// it hold the same. A tensor's axis of size n that is split k ways has blocks of ceil(n / k), so
// the last may be short or empty. Mesh axes that split the same axis count in the mesh's order.
using Sharding = Dims;

// Devices are numbered in row-major order.
struct Mesh {
  static constexpr int64_t kMaxDevices = 1 << 20;

  // A part of a tensor.
  struct Block {
    Dims start;
    Dims shape;
  };

  // Names are distinct identifiers, and sizes positive.
  absl::Status Check() const;

  int rank() const { return static_cast<int>(sizes.size()); }
  int64_t device_count() const { return ElementCount(sizes); }
  Sharding Replicated() const { return Sharding(rank(), kUnsplit); }

  // From and to the names of the mesh axes that split each axis of a tensor.
  absl::StatusOr<Sharding> Parse(const std::vector<std::vector<std::string>>& axes) const;
  std::vector<std::string> NamesSplitting(const Sharding& sharding, int64_t axis) const;

  int64_t BlockCount(const Sharding& sharding, int64_t axis) const;
  // What each device stores: a whole block, of which any part beyond the tensor means nothing.
  TensorType LocalType(TensorType type, const Sharding& sharding) const;
  // The part of a device's block that is inside the tensor. If there is none, `start` is outside.
  Block BlockOf(int64_t device, DimSpan shape, const Sharding& sharding) const;

  // The sets of devices that differ only along the mesh axes that `sharding` uses, each in order.
  std::vector<Dims> Groups(const Sharding& sharding) const;

  std::vector<std::string> names;
  Dims sizes;
};

bool IsReplicated(const Sharding& sharding);

// Those that split something.
Dims MeshAxesOf(const Sharding& sharding);

}  // namespace keen

#endif  // KEEN_LIB_IR_MESH_H_
