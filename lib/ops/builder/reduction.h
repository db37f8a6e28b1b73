// Reductions and matmuls. Sums of f16 and bf16 accumulate in a wider type.
#ifndef KEEN_LIB_OPS_BUILDER_REDUCTION_H_
#define KEEN_LIB_OPS_BUILDER_REDUCTION_H_

#include <cstdint>
#include <utility>

#include "lib/ops/builder/builder.h"

namespace keen::ops {

// One axis, or distinct ones in any order. A negative axis counts from the end.
struct Axes {
  Axes(int64_t axis) : list{axis} {}
  Axes(Dims axes) : list(std::move(axes)) {}

  Dims list;
};

enum ReducedDims : bool { kDropDims = false, kKeepDims = true };

Value Sum(Value x, const Axes& axes, ReducedDims dims = kDropDims);
Value Prod(Value x, const Axes& axes, ReducedDims dims = kDropDims);
// NaN if any element is. On bools, these are "any" and "all".
Value Max(Value x, const Axes& axes, ReducedDims dims = kDropDims);
Value Min(Value x, const Axes& axes, ReducedDims dims = kDropDims);
// Integers are summed in 64 bits, and their mean is truncated.
Value Mean(Value x, const Axes& axes, ReducedDims dims = kDropDims);

// [...,m,k] x [...,k,n], with the batch axes broadcast.
Value MatMul(Value a, Value b);

}  // namespace keen::ops

#endif  // KEEN_LIB_OPS_BUILDER_REDUCTION_H_
