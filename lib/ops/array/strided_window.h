// Python's slicing, as the StridedSlice family encodes it in three vectors and five masks.
#ifndef KEEN_LIB_OPS_ARRAY_STRIDED_WINDOW_H_
#define KEEN_LIB_OPS_ARRAY_STRIDED_WINDOW_H_

#include "lib/ops/op_context.h"
#include "lib/ops/registry.h"
#include "lib/ops/shapes/shape_context.h"

namespace keen::ops {

struct StridedWindow {
  // For each axis of the sliced tensor. The stride is 1 where fewer than two elements are taken.
  Dims starts;
  Dims sizes;
  Dims strides;
  // The sizes, with new axes and without those that were indexed.
  Dims result_shape;
};

void AddSliceMasks(OpDefBuilder& definition);

// Begin, end and strides are the constant inputs from `begin_argument` on.
StridedWindow ResolveWindow(const OpContext& op, int begin_argument, DimSpan shape);

// The shape rule of StridedSlice.
void StridedSliceShape(ShapeContext& op);

}  // namespace keen::ops

#endif  // KEEN_LIB_OPS_ARRAY_STRIDED_WINDOW_H_
