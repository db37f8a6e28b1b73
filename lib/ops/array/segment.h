// Reducing the rows of a tensor by the segments that they belong to.
#ifndef KEEN_LIB_OPS_ARRAY_SEGMENT_H_
#define KEEN_LIB_OPS_ARRAY_SEGMENT_H_

#include "lib/ops/families.h"

namespace keen::ops {

// The shape of `ids` starts that of `data`, and in the result gives way to `count`. Rows whose id
// is out of range are dropped. Each segment starts from `initial`, and f16 and bf16 come out as
// f32.
Value ReduceSegments(Value data, Value ids, int64_t count, Combiner combiner, double initial);

// How many of the vector `ids` are in each of `count` segments, along the first of `rank` axes.
Value SegmentSizes(Value ids, int64_t count, int rank);

// The rows of `data` at a vector of indices.
Value TakeRows(Value data, Value indices);

// The shape rule of an op whose inputs are data, segment ids and the number of segments.
void UnsortedSegmentShape(ShapeContext& op);

// The dtypes that an op's signature allows for a reduction, of which it lacks the quantised ones.
inline DTypeSet SegmentTypes(Combiner combiner) {
  const bool compares = combiner == Combiner::kMax || combiner == Combiner::kMin;
  return compares ? kRealTypes : kNumberTypes | kQuantizedTypes;
}

// The ops of sparse.cc, which are gathers and segment sums.
void DefineSparseDenseOps(OpRegistry& registry);

}  // namespace keen::ops

#endif  // KEEN_LIB_OPS_ARRAY_SEGMENT_H_
