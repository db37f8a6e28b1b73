// Ops that read elements at computed indices.
#include "lib/ops/families.h"
#include "lib/ops/value_checks.h"

namespace keen::ops {
namespace {

// The number of leading axes that `params` and `indices` share.
int BatchRank(int64_t batch_dims, Value params, Value indices, int axis) {
  Require(batch_dims >= -indices.rank() && batch_dims <= indices.rank(), "batch_dims is ",
          batch_dims, "; expected ", -indices.rank(), " to ", indices.rank());
  const int rank = static_cast<int>(batch_dims < 0 ? batch_dims + indices.rank() : batch_dims);
  Require(rank <= axis, "axis ", axis, " is one of the ", rank, " batch axes");
  Require(params.shape().first(rank) == indices.shape().first(rank), "params ", params.shape(),
          " and indices ", indices.shape(), " differ in their ", rank, " batch axes");
  return rank;
}

// [batch..., outer..., n, inner...] at [batch..., picks...] is [batch..., outer..., picks...,
// inner...].
void Gather(OpContext& op) {
  const Value params = op.input(0);
  Value indices = op.input(1);
  RequireRank("params", params.shape(), 1, kMaxRank);
  const int axis = NormalizeAxis(op.constant(2).OfRank(0).Int(), params.rank());
  const int batch_rank = BatchRank(op.attr<int64_t>("batch_dims"), params, indices, axis);
  const DimSpan leading = params.shape().first(axis);
  const DimSpan picks = indices.shape().subspan(batch_rank);
  const DimSpan inner = params.shape().subspan(axis + 1);
  const Dims shape = Join({leading, picks, inner});
  if (ProductOfSizes(shape) == 0)
    return op.Return(op.builder().Constant({params.dtype(), shape}, 0));
  Require(params.size(axis) > 0, "axis ", axis, " of params ", params.shape(),
          " is empty, so every index is out of range");
  CheckIndices(op, 1, params.size(axis));

  // With the picks on one axis, both tensors have the rank of `params`.
  const int64_t count = ElementCount(picks);
  if (!kIndexTypes.Contains(indices.dtype())) indices = Convert(indices, DType::kI32);
  indices = Reshape(
      indices,
      Join(
          {leading.first(batch_rank), Dims(axis - batch_rank, 1), {count}, Dims(inner.size(), 1)}));
  indices = Broadcast(indices, Join({leading, {count}, inner}));
  op.Return(Reshape(TakeAlongAxis(params, indices, axis), shape));
}

}  // namespace

void DefineGatherOps(OpRegistry& registry) {
  registry.Define("GatherV2")
      .Attr("batch_dims", int64_t{0})
      .Type("Tparams")
      .Lacks("Tparams", kHandleTypes)
      .Type("Tindices", kIndexTypes | DType::kI16)
      .Type("Taxis", kIndexTypes)
      .Input("params: Tparams")
      .Input("indices: Tindices")
      .ConstantInput("axis: Taxis")
      .Output("output: Tparams")
      .Expand(Gather);
}

}  // namespace keen::ops
