// The inputs of ops on ragged tensors.
#ifndef KEEN_LIB_HOST_OPS_DATA_RAGGED_H_
#define KEEN_LIB_HOST_OPS_DATA_RAGGED_H_

#include <vector>

#include "lib/host_ops/row_splits.h"

namespace keen::host_ops {

using Levels = std::vector<Dims>;  // row splits, outermost first

// The flat values, which have an axis.
HostTensor ValuesOf(const HostCall& call, int64_t position);
// The first `count` inputs, which lead down to `values`.
Levels LevelsOf(const HostCall& call, int64_t count, const HostTensor& values);

inline int64_t RowLength(const HostTensor& values) {
  return ElementCount(DimSpan(values.type.shape).subspan(1));
}

// The smallest shape that has room for every row.
Dims BoundingShape(const Levels& levels, const HostTensor& values);
// The splits of the rows along each axis of `shape` but the first.
Levels UniformLevels(DimSpan shape);

}  // namespace keen::host_ops

#endif  // KEEN_LIB_HOST_OPS_DATA_RAGGED_H_
