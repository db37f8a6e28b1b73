// Which element of its operand each element of a view is.
#ifndef KEEN_LIB_IR_AFFINE_MAP_H_
#define KEEN_LIB_IR_AFFINE_MAP_H_

#include "lib/ir/program.h"

namespace keen {

// Coordinate j of the operand is offsets[j] plus, for each axis i of the result, Step(i, j) times
// coordinate i.
struct AffineMap {
  // Of a verified broadcast, transpose, slice, dynamic_slice or affine_view with elements, whose
  // operand has shape `from`. A dynamic_slice's starts are left out. An axis of size 1 has no
  // steps.
  static AffineMap Of(const Primitive& view, DimSpan from);

  int64_t Step(size_t axis, size_t source) const { return steps[axis * offsets.size() + source]; }

  // The same in row-major positions of the operand: of the first element, and for each axis.
  int64_t FlatOffset(DimSpan from) const;
  Dims FlatStrides(DimSpan from) const;

  size_t rank;  // of the result
  Dims offsets;
  Dims steps;
};

}  // namespace keen

#endif  // KEEN_LIB_IR_AFFINE_MAP_H_
