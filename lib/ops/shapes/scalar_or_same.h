// The shape rule of an op whose inputs are scalars, or else all have one shape.
#ifndef KEEN_LIB_OPS_SHAPES_SCALAR_OR_SAME_H_
#define KEEN_LIB_OPS_SHAPES_SCALAR_OR_SAME_H_

#include "lib/ops/builder/require.h"
#include "lib/ops/shapes/shape_context.h"

namespace keen {

inline void ScalarOrSameInputs(ShapeContext& op) {
  PartialShape shape;
  bool are_scalars = true;
  for (const ValueInfo& input : op.inputs()) {
    if (RankOf(input.shape).Is(0)) continue;
    are_scalars = false;
    shape = ops::Unwrap(Merge(shape, input.shape));
  }
  op.Return(are_scalars ? OfRank(0) : shape);
}

}  // namespace keen

#endif  // KEEN_LIB_OPS_SHAPES_SCALAR_OR_SAME_H_
