// The notation in which an op's definition states shapes. A pattern follows an argument's type:
//
//   .Input("input: T [...batch, m, n]").Output("s: T [...batch, min(m, n)]")
//
//   []          a scalar
//   3           that size
//   ?           any size
//   n           a size that is the same wherever the name stands. If `n` is an int attribute or an
//               input, the size is its value; and `n[1]` is one element of a list or a vector
//   rank(x)     the rank of the input `x`
//   n / 2 + 1   arithmetic, with + - * / ( ) min(,) and max(,)
//   ...         any number of axes
//   ...batch    axes that are the same wherever the name stands. If `batch` is an input, or an
//               attribute that is a shape or a list of ints, their sizes are its values
//
// The pattern of a list holds for each of its tensors. That of an input has at most one "...", and
// a node whose input does not fit is rejected, so it must admit all that the op does. An argument
// needs no pattern. Patterns serve only graphs: an op still checks its operands when it runs.
#ifndef KEEN_LIB_OPS_SHAPES_SHAPE_PATTERN_H_
#define KEEN_LIB_OPS_SHAPES_SHAPE_PATTERN_H_

#include "lib/ops/shapes/shape_context.h"

namespace keen {

// Matches the inputs, and sets the shapes of the outputs. Throws ops::Failure.
void ApplyShapePatterns(ShapeContext& op);

}  // namespace keen

#endif  // KEEN_LIB_OPS_SHAPES_SHAPE_PATTERN_H_
