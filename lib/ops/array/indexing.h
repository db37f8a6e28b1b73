// The expansions that address a tensor by indices, shared by the ops on tensors and on variables.
#ifndef KEEN_LIB_OPS_ARRAY_INDEXING_H_
#define KEEN_LIB_OPS_ARRAY_INDEXING_H_

#include "lib/ops/families.h"

namespace keen::ops {

// The shape of `x` as a matrix, whose rows are numbered by its first `rank` axes.
Value AsRows(Value x, int rank);

// The number of the element of `shape` that each row of the matrix `coordinates` names, as a
// column. With `may_stray`, that is -1 for coordinates out of range.
Value RowNumbers(Value coordinates, DimSpan shape, bool may_stray = false);

// Reads input 0 at the indices of input 1. [batch..., outer..., n, inner...] at [batch...,
// picks...] is [batch..., outer..., picks..., inner...].
void GatherAlong(OpContext& op, int64_t axis, int64_t batch_dims);

// Reads input 0 at the coordinates along the last axis of input 1.
void GatherNd(OpContext& op);

// The shapes of the results of those two.
PartialShape GatheredShape(const PartialShape& params, const PartialShape& indices, Size axis,
                           int64_t batch_dims);
PartialShape GatheredNdShape(const PartialShape& params, const PartialShape& indices);

// `base`, with `updates` combined into it at the coordinates along the last axis of an input. If
// that is a vector, which only the ops on variables allow, it has indices into the first axis.
Value ScatterNd(OpContext& op, Value base, int indices_argument, Value updates, Combiner combiner);

// The ways to combine input 2 into input 0, by the names that end those of their ops.
struct Combination {
  const char* name;
  DTypeSet dtypes;
  Combiner combiner;
  bool negates = false;

  Value Updates(const OpContext& op) const { return negates ? -op.input(2) : op.input(2); }
  // The expansion of an op whose input 1 has coordinates.
  Expander AtCoordinates() const;
};

inline constexpr Combination kCombinations[] = {
    {"Update", kMovableTypes, Combiner::kReplace},
    {"Add", kNumberTypes | DType::kBool, Combiner::kAdd},
    {"Sub", kNumberTypes, Combiner::kAdd, true},
    {"Max", kRealTypes, Combiner::kMax},
    {"Min", kRealTypes, Combiner::kMin},
};

}  // namespace keen::ops

#endif  // KEEN_LIB_OPS_ARRAY_INDEXING_H_
