#include "dialects/keen/transforms/index_analysis.h"

#include "llvm/ADT/STLExtras.h"

namespace keen::ir {

RowLayout RowLayout::Of(DimSpan shape, DimSpan reduced_axes) {
  RowLayout layout;
  for (int64_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 1) continue;
    const bool is_reduced = llvm::is_contained(reduced_axes, axis);
    if (layout.runs.empty() || layout.runs.back().is_reduced != is_reduced)
      layout.runs.push_back({1, is_reduced});
    layout.runs.back().size = ElementCount({layout.runs.back().size, shape[axis]});
  }
  return layout;
}

RowLayout RowLayout::OfBroadcast(DimSpan from, DimSpan to) {
  const size_t added = to.size() - from.size();
  Dims stretched;
  for (size_t axis = 0; axis < to.size(); ++axis) {
    if (axis < added || from[axis - added] == 1) stretched.push_back(axis);
  }
  return Of(to, stretched);
}

int64_t RowLayout::Product(bool is_reduced) const {
  Dims sizes;
  for (const Run& run : runs) sizes.push_back(run.is_reduced == is_reduced ? run.size : 1);
  return ElementCount(sizes);
}

}  // namespace keen::ir
