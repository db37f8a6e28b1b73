// Eigen as Keen configures it. Eigen picks its vector instructions when it is compiled, so whoever
// includes this first gives `Eigen` a name of its own. That also keeps it apart from a copy which a
// program may link beside Keen.
#ifndef KEEN_LIB_HOST_OPS_LINALG_EIGEN_CORE_H_
#define KEEN_LIB_HOST_OPS_LINALG_EIGEN_CORE_H_

// Block sizes decide the order of additions, so they must not depend on the machine's caches.
#define EIGEN_NO_CPUID
#define EIGEN_NO_IO
#define EIGEN_MPL2_ONLY
// A client's thread may have a small stack.
#define EIGEN_STACK_ALLOCATION_LIMIT 16384

#include <Eigen/Core>

#include "lib/host_ops/linalg/matrix_view.h"

namespace Eigen::keen_adapter {

using keen::host_ops::MatrixView;

template <typename T>
using Dense = Matrix<T, Dynamic, Dynamic>;

template <typename T>
Map<Matrix<T, Dynamic, Dynamic, RowMajor>, Unaligned, OuterStride<>> MapOf(MatrixView<T> view) {
  return {view.data, view.rows, view.columns, OuterStride<>(view.stride)};
}

}  // namespace Eigen::keen_adapter

#endif  // KEEN_LIB_HOST_OPS_LINALG_EIGEN_CORE_H_
