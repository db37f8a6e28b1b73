// Walks a shape in row-major order while following two strided views of it.
#ifndef KEEN_LIB_IR_INTERPRETER_STRIDED_WALK_H_
#define KEEN_LIB_IR_INTERPRETER_STRIDED_WALK_H_

#include <cstdint>

#include "lib/support/tensor_type.h"

namespace keen::interpreter {

struct View {
  int64_t offset = 0;
  Dims strides;
};

inline View DenseView(DimSpan shape) { return {0, RowMajorStrides(shape)}; }

// Calls visit(index in `a`, index in `b`) for every element of `shape`.
template <typename Visitor>
void Walk(DimSpan shape, const View& a, const View& b, Visitor visit) {
  if (ElementCount(shape) == 0) return;
  if (shape.empty()) return visit(a.offset, b.offset);
  const int last = static_cast<int>(shape.size()) - 1;
  const int64_t count = shape[last];
  const int64_t step_a = a.strides[last];
  const int64_t step_b = b.strides[last];
  int64_t row_a = a.offset;
  int64_t row_b = b.offset;
  for (Dims position(last, 0);;) {
    for (int64_t i = 0; i < count; ++i) visit(row_a + i * step_a, row_b + i * step_b);
    int axis = last - 1;
    for (; axis >= 0 && position[axis] == shape[axis] - 1; --axis) {
      row_a -= position[axis] * a.strides[axis];
      row_b -= position[axis] * b.strides[axis];
      position[axis] = 0;
    }
    if (axis < 0) return;
    ++position[axis];
    row_a += a.strides[axis];
    row_b += b.strides[axis];
  }
}

}  // namespace keen::interpreter

#endif  // KEEN_LIB_IR_INTERPRETER_STRIDED_WALK_H_
