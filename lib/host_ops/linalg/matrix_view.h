#ifndef KEEN_LIB_HOST_OPS_LINALG_MATRIX_VIEW_H_
#define KEEN_LIB_HOST_OPS_LINALG_MATRIX_VIEW_H_

#include <cstdint>

namespace keen::host_ops {

// Neighbouring columns of a row-major matrix.
template <typename T>
struct MatrixView {
  T* operator[](int64_t row) const { return data + row * stride; }
  MatrixView Columns(int64_t begin, int64_t end) const {
    return {data + begin, rows, end - begin, stride};
  }

  T* data;
  int64_t rows;
  int64_t columns;
  int64_t stride;
};

}  // namespace keen::host_ops

#endif  // KEEN_LIB_HOST_OPS_LINALG_MATRIX_VIEW_H_
