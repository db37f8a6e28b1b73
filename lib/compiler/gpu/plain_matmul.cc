#include "lib/compiler/gpu/plain_matmul.h"

#include <limits>

#include "dialects/keen/transforms/passes.h"

namespace keen::compiler {
namespace {

bool FitsInt(int64_t size) { return size <= std::numeric_limits<int>::max(); }

// Nothing unless rows or columns are contiguous and do not overlap, and batches are evenly spaced.
std::optional<PlainMatmul::Matrix> MatrixOf(const Kernel& kernel, int argument, const Index& index,
                                            int row_loop, int column_loop) {
  if (!index.terms.empty() || index.offset != 0) return std::nullopt;
  const bool is_transposed = index.strides[column_loop] != 1;
  if (is_transposed) std::swap(row_loop, column_loop);
  const int64_t line_stride = index.strides[row_loop];
  const int64_t batch_stride = kernel.loops.size() == 5 ? index.strides[0] : -1;
  if (index.strides[column_loop] != 1 || line_stride < kernel.loops[column_loop].extent ||
      !FitsInt(line_stride) || batch_stride < 0)
    return std::nullopt;
  return PlainMatmul::Matrix{argument, is_transposed, line_stride, batch_stride};
}

}  // namespace

std::optional<PlainMatmul> AsPlainMatmul(const Kernel& kernel) {
  enum : int { kBatches, kRows, kColumns, kRuns, kDepth, kLoopCount };
  const NodeId id = kernel.FindDot();
  if (id < 0 || kernel.loops.size() != kLoopCount || kernel.loops[kRuns].extent != 1 ||
      kernel.stores.size() != 1 || kernel.stores[0].value != id)
    return std::nullopt;
  const Node& dot = kernel.nodes[id];
  const Node& left = kernel.nodes[dot.operands[0]];
  const Node& right = kernel.nodes[dot.operands[1]];
  double work = 1;
  for (const Loop& loop : kernel.loops) {
    if (!FitsInt(loop.extent)) return std::nullopt;
    work *= loop.extent;
  }
  if (!IsFloat(dot.dtype) || left.dtype != dot.dtype || work < ir::kLargeDotWork)
    return std::nullopt;
  const auto lhs = MatrixOf(kernel, left.argument, left.index, kRows, kDepth);
  const auto rhs = MatrixOf(kernel, right.argument, right.index, kDepth, kColumns);
  const auto result =
      MatrixOf(kernel, kernel.stores[0].argument, kernel.stores[0].index, kRows, kColumns);
  if (!lhs || !rhs || !result || result->is_transposed) return std::nullopt;
  const auto extent = [&](int loop) { return kernel.loops[loop].extent; };
  return PlainMatmul{
      dot.dtype, extent(kBatches), extent(kRows), extent(kColumns), extent(kDepth), *lhs,
      *rhs,      *result};
}

}  // namespace keen::compiler
