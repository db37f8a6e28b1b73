#include "lib/host_ops/sharding/shard_op.h"

#include "lib/ops/builder/complex.h"
#include "lib/runtime/context/context.h"
#include "lib/runtime/eager/backward_call.h"
#include "lib/runtime/eager/transfer.h"
#include "lib/runtime/trace/thread_state.h"

namespace keen {
namespace {

absl::Status Shard(HostCall& call) {
  KEEN_ASSIGN_OR_RETURN(const Layout layout, LayoutAttr(call.signature, call.inputs[0]->type));
  return call.Return(Reshard(call, *call.inputs[0], layout));
}

}  // namespace

absl::StatusOr<Tensor> Reshard(const HostCall& call, const Tensor& tensor, const Layout& layout) {
  if (tensor.type.element_count() == 0) return tensor;
  Trace& trace = call.site.trace != nullptr ? *call.site.trace : ThreadState::Current().trace;
  return RecordAlone(trace, call.context().max_threads(), tensor,
                     {.opcode = Opcode::kShard, .axes = layout.sharding}, layout.mesh);
}

absl::StatusOr<Layout> LayoutAttr(const Signature& signature, const TensorType& type) {
  KEEN_ASSIGN_OR_RETURN(const DeviceMesh* mesh,
                        DeviceMesh::WithId(signature.attr<int64_t>("mesh")));
  const auto& sharding = signature.attr<Dims>("sharding");
  if (!FitsAccelerators(type.dtype))
    return InvalidArgument("cannot split ", ToString(type), "; expected numbers or bools");
  if (sharding.size() != mesh->rank())
    return InvalidArgument("sharding is ", ToString(sharding),
                           "; expected an entry for each mesh axis");
  for (int i = 0; i < mesh->rank(); ++i) {
    if (sharding[i] >= kUnsplit && sharding[i] < type.rank()) continue;
    return InvalidArgument("mesh axis \"", mesh->names[i], "\" is to split axis ", sharding[i],
                           ", which ", ToString(type), " lacks");
  }
  return Layout{mesh, sharding};
}

absl::StatusOr<std::shared_ptr<const Shards>> ComputeShards(const Tensor& tensor) {
  if (Trace* trace = tensor.cell->pending_in()) KEEN_RETURN_IF_ERROR(trace->FlushFor(*tensor.cell));
  auto shards = std::dynamic_pointer_cast<const Shards>(tensor.cell->buffer->object());
  if (!shards || shards->type == ops::StoredType(tensor.type)) return shards;
  KEEN_ASSIGN_OR_RETURN(const Tensor reshaped, RecordAlone(ThreadState::Current().trace, 1, tensor,
                                                           {Opcode::kReshape}, nullptr));
  return ComputeShards(reshaped);
}

void DefineShardOps(OpRegistry& registry) {
  registry.Define("_Shard")
      .Type("T")
      .Attr({.name = "mesh"})
      .Attr({.name = "sharding", .is_list = true})
      .Input("input: T [...s]")
      .Output("output: T [...s]")
      .HostGradient(PassGradientThrough)
      .RunOnHost(Shard);
}

}  // namespace keen
