// Saying how a tensor is split.
#ifndef KEEN_LIB_HOST_OPS_SHARDING_SHARD_OP_H_
#define KEEN_LIB_HOST_OPS_SHARDING_SHARD_OP_H_

#include "lib/runtime/eager/dispatch.h"
#include "lib/runtime/mesh/shards.h"

namespace keen {

// Records that the value is to have `layout`, as a step of a host op.
absl::StatusOr<Tensor> Reshard(const HostCall& call, const Tensor& tensor, const Layout& layout);

// The layout in the attributes `mesh` and `sharding`, for a tensor of `type`.
absl::StatusOr<Layout> LayoutAttr(const Signature& signature, const TensorType& type);

// The shards of `tensor` in its own shape, which are computed first. Null if it is not sharded.
absl::StatusOr<std::shared_ptr<const Shards>> ComputeShards(const Tensor& tensor);

// _Shard, whose gradient passes through unchanged.
void DefineShardOps(OpRegistry& registry);

}  // namespace keen

#endif  // KEEN_LIB_HOST_OPS_SHARDING_SHARD_OP_H_
