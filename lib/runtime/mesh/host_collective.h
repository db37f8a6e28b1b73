// The collectives of a partitioned program, between devices that share their memory.
#ifndef KEEN_LIB_RUNTIME_MESH_HOST_COLLECTIVE_H_
#define KEEN_LIB_RUNTIME_MESH_HOST_COLLECTIVE_H_

#include <vector>

#include "lib/ir/mesh.h"
#include "lib/ir/program.h"
#include "lib/support/host_tensor.h"

namespace keen::sharding {

// A block for each device. Devices whose blocks are equal may share one.
using Blocks = std::vector<Ref<Buffer>>;

// The sets of devices that communicate among themselves, each in order.
std::vector<Dims> GroupsOf(const Mesh& mesh, const Primitive& collective);

// Reductions combine in the order of the devices, whatever the number of threads.
absl::StatusOr<Blocks> RunHostCollective(const Mesh& mesh, const Primitive& collective,
                                         const TensorType& operand_type, const Blocks& operand);

// The two steps of that for one group: gathering or reducing its blocks, and giving some devices
// their results.
absl::StatusOr<HostTensor> Merge(const Mesh& mesh, const Primitive& collective,
                                 const TensorType& operand_type, const Blocks& operand,
                                 const Dims& group);
absl::Status HandOut(const Mesh& mesh, const Primitive& collective, const HostTensor& merged,
                     const Dims& devices, Blocks& results);

// One step of a reduction. `result` may be `a` or `b`.
void CombineElements(Opcode opcode, DType dtype, const void* a, const void* b, void* result,
                     size_t count);

// The block of each device, in new memory.
absl::StatusOr<Blocks> Split(const Mesh& mesh, const HostTensor& whole, const Sharding& sharding);

// The whole tensor, and the part of it that one device holds, each in new memory.
absl::StatusOr<HostTensor> Assemble(const Mesh& mesh, const TensorType& type,
                                    const Sharding& sharding, const Blocks& blocks);
absl::StatusOr<HostTensor> PartOnDevice(const Mesh& mesh, const TensorType& type,
                                        const Sharding& sharding, const Blocks& blocks,
                                        int64_t device);

}  // namespace keen::sharding

#endif  // KEEN_LIB_RUNTIME_MESH_HOST_COLLECTIVE_H_
