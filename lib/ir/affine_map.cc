#include "lib/ir/affine_map.h"

#include <algorithm>
#include <numeric>

namespace keen {

AffineMap AffineMap::Of(const Primitive& view, DimSpan from) {
  const Dims& to = view.type.shape;
  const size_t rank = from.size();
  AffineMap map{to.size(), view.offsets, Dims(to.size() * rank, 0)};
  map.offsets.resize(rank, 0);
  for (size_t axis = 0; axis < to.size(); ++axis) {
    if (to[axis] == 1) continue;
    int64_t* steps = map.steps.data() + axis * rank;
    if (view.opcode == Opcode::kAffineView) {
      std::copy_n(view.strides.data() + axis * rank, rank, steps);
    } else if (view.opcode == Opcode::kTranspose) {
      steps[view.axes[axis]] = 1;
    } else if (view.opcode != Opcode::kBroadcast) {
      steps[axis] = view.opcode == Opcode::kSlice ? view.strides[axis] : 1;
    } else if (const size_t added = to.size() - rank; axis >= added && from[axis - added] != 1) {
      steps[axis - added] = 1;
    }
  }
  return map;
}

int64_t AffineMap::FlatOffset(DimSpan from) const {
  return std::inner_product(offsets.begin(), offsets.end(), RowMajorStrides(from).begin(),
                            int64_t{0});
}

Dims AffineMap::FlatStrides(DimSpan from) const {
  const Dims dense = RowMajorStrides(from);
  Dims strides;
  for (size_t axis = 0; axis < rank; ++axis)
    strides.push_back(std::inner_product(dense.begin(), dense.end(),
                                         steps.begin() + axis * from.size(), int64_t{0}));
  return strides;
}

}  // namespace keen
