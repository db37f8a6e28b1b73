// Functions that move elements of any movable dtype without changing them. One that would leave
// every element in its place is a reshape, so its result can share its operand's memory. A
// negative axis counts from the end.
#ifndef KEEN_LIB_OPS_BUILDER_LAYOUT_H_
#define KEEN_LIB_OPS_BUILDER_LAYOUT_H_

#include <cstdint>

#include "lib/ops/builder/builder.h"

namespace keen::ops {

Value Reshape(Value x, DimSpan shape);
Value ExpandDims(Value x, int64_t axis);
// NumPy's rule.
Value Broadcast(Value x, DimSpan shape);
// Axis i of the result is axis `permutation[i]` of `x`.
Value Transpose(Value x, DimSpan permutation);
// Swaps the last two axes.
Value TransposeMatrices(Value x);

// The elements at `starts + i * strides`, for each index i of `shape`. The starts are part of the
// program.
Value Slice(Value x, DimSpan starts, DimSpan shape, DimSpan strides);
Value SliceAxis(Value x, int64_t axis, int64_t start, int64_t size);
// The starts are an argument of the program, for those that may differ from call to call.
Value DynamicSlice(Value x, DimSpan starts, DimSpan shape);

// Coordinate j of `x` is `starts[j]` plus, for each axis i of `shape`, coordinate i times
// `steps[i * rank + j]`. Its derivative is a scatter, so a formula that has a better one should
// say.
Value AffineView(Value x, DimSpan shape, DimSpan starts, DimSpan steps);

// The result has the shape of `indices`, which differs from that of `x` only along `axis`. Indices
// are clamped.
Value TakeAlongAxis(Value x, Value indices, int64_t axis);

// `fill` is a scalar.
Value Pad(Value x, Value fill, DimSpan before, DimSpan after);
Value Concatenate(Values pieces, int64_t axis);
// Along a new axis.
Value Stack(Values pieces, int64_t axis);

}  // namespace keen::ops

#endif  // KEEN_LIB_OPS_BUILDER_LAYOUT_H_
