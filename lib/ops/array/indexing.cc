#include "lib/ops/array/indexing.h"

#include <algorithm>

#include "lib/ops/value_checks.h"

namespace keen::ops {
namespace {

// The number of leading axes that `params` and `indices` share.
int BatchRank(int64_t batch_dims, Value params, Value indices, int64_t axis) {
  Require(batch_dims >= -indices.rank() && batch_dims <= indices.rank(), "batch_dims is ",
          batch_dims, "; expected ", -indices.rank(), " to ", indices.rank());
  const int rank = static_cast<int>(batch_dims < 0 ? batch_dims + indices.rank() : batch_dims);
  Require(rank <= axis, "axis ", axis, " is one of the ", rank, " batch axes");
  Require(params.shape().first(rank) == indices.shape().first(rank), "params ", params.shape(),
          " and indices ", indices.shape(), " differ in their ", rank, " batch axes");
  return rank;
}

bool IgnoresBadIndices(const OpContext& op) {
  if (!op.has_attr("bad_indices_policy")) return false;
  const auto& policy = op.attr<std::string>("bad_indices_policy");
  Require(policy.empty() || policy == "DEFAULT" || policy == "ERROR" || policy == "IGNORE",
          "bad_indices_policy is \"", policy, "\"; expected DEFAULT, ERROR or IGNORE");
  return policy == "IGNORE";
}

// The slices of a tensor that some coordinates pick.
struct Picks {
  Picks(const OpContext& op, int argument, DimSpan batch, int64_t depth, DimSpan whole)
      : argument(argument), may_stray(IgnoresBadIndices(op)), count(ProductOfSizes(batch)) {
    Require(depth <= std::ssize(whole), "indices ", op.input(argument).shape(), " have ", depth,
            " coordinates each; expected at most the rank of ", whole);
    limits = whole.first(depth);
    shape = Join({batch, whole.subspan(depth)});
  }

  Value Rows(OpContext& op) const {
    if (!may_stray) CheckCoordinates(op, argument, limits);
    return RowNumbers(Reshape(op.input(argument), {count, std::ssize(limits)}), limits, may_stray);
  }

  int argument;
  bool may_stray;
  int64_t count;
  DimSpan limits;
  Dims shape;  // of all the slices
};

}  // namespace

Value AsRows(Value x, int rank) {
  return Reshape(x,
                 {ProductOfSizes(x.shape().first(rank)), ProductOfSizes(x.shape().subspan(rank))});
}

Value RowNumbers(Value coordinates, DimSpan shape, bool may_stray) {
  if (coordinates.dtype() != DType::kI64)
    coordinates = Convert(coordinates, IndexTypeFor(ProductOfSizes(shape)));
  Builder& builder = coordinates.builder();
  const Dims column = {coordinates.size(0), 1};
  Value number = builder.Constant({coordinates.dtype(), column}, 0);
  Value is_inside = builder.Constant({DType::kBool, column}, 1);
  for (int axis = 0; axis < std::ssize(shape); ++axis) {
    const Value coordinate = SliceAxis(coordinates, 1, axis, 1);
    number = axis == 0 ? coordinate : number * shape[axis] + coordinate;
    is_inside = is_inside & (coordinate >= 0) & (coordinate < shape[axis]);
  }
  return may_stray ? Select(is_inside, number, -1) : number;
}

void GatherAlong(OpContext& op, int64_t axis, int64_t batch_dims) {
  const Value params = op.input(0);
  Value indices = op.input(1);
  RequireRank("params", params.shape(), 1, kMaxRank);
  axis = NormalizeAxis(axis, params.rank());
  const int batch_rank = BatchRank(batch_dims, params, indices, axis);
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

void GatherNd(OpContext& op) {
  const Value params = op.input(0);
  const Value indices = op.input(1);
  RequireRank("params", params.shape(), 1, kMaxRank);
  RequireRank("indices", indices.shape(), 1, kMaxRank);
  const Picks picks(op, 1, indices.shape().first(indices.rank() - 1), indices.size(-1),
                    params.shape());
  if (picks.count == 0) return op.Return(op.builder().Constant({params.dtype(), picks.shape}, 0));
  Require(!params.is_empty(), "params ", params.shape(),
          " is empty, so every index is out of range");
  const Value table = AsRows(params, static_cast<int>(picks.limits.size()));
  const Value rows = picks.Rows(op);
  Value slices = TakeAlongAxis(table, Broadcast(rows, {picks.count, table.size(1)}), 0);
  if (picks.may_stray) slices = Select(rows >= 0, slices, FullLike(slices, 0));
  op.Return(Reshape(slices, picks.shape));
}

PartialShape GatheredShape(const PartialShape& params, const PartialShape& indices, Size axis,
                           int64_t batch_dims) {
  if (!params.has_rank || !indices.has_rank) return {};
  const PartialShape picks = Subshape(indices, batch_dims);
  if (!axis.is_known()) return OfRank(RankOf(params) - 1 + RankOf(picks));
  const int at = NormalizeAxis(*axis, static_cast<int>(params.sizes.size()));
  return Concatenated({Subshape(params, 0, at), picks, Subshape(params, at + 1)});
}

PartialShape GatheredNdShape(const PartialShape& params, const PartialShape& indices) {
  const Size depth = SizeAt(indices, -1);
  if (!depth.is_known()) return {};
  return Concatenated({Subshape(indices, 0, -1), Subshape(params, *depth)});
}

Value ScatterNd(OpContext& op, Value base, int indices_argument, Value updates, Combiner combiner) {
  const Value indices = op.input(indices_argument);
  RequireRank("the result", base.shape(), 1, kMaxRank);
  RequireRank("indices", indices.shape(), 1, kMaxRank);
  const bool is_vector = indices.rank() == 1;
  const Picks picks(op, indices_argument, indices.shape().first(std::max(indices.rank() - 1, 1)),
                    is_vector ? 1 : indices.size(-1), base.shape());
  RequireShape("updates", updates.shape(), picks.shape);
  if (indices.is_empty() && updates.is_empty()) return base;
  Require(!base.is_empty() && !indices.is_empty(), "cannot scatter ", updates.shape(), " into ",
          base.shape(), " at indices of shape ", indices.shape());
  if (combiner == Combiner::kAdd && base.dtype() == DType::kBool) combiner = Combiner::kMax;
  const Value table = AsRows(base, static_cast<int>(picks.limits.size()));
  return Reshape(ScatterAlongAxis(table, picks.Rows(op),
                                  Reshape(updates, {picks.count, table.size(1)}), 0, combiner),
                 base.shape());
}

Expander Combination::AtCoordinates() const {
  return
      [*this](OpContext& op) { op.Return(ScatterNd(op, op.input(0), 1, Updates(op), combiner)); };
}

}  // namespace keen::ops
