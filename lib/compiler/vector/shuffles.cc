#include "lib/compiler/vector/shuffles.h"

namespace keen::compiler {

Val PickLanes(Val vector, int64_t first, int64_t step, int count) {
  llvm::SmallVector<int64_t> order;
  for (int i = 0; i < count; ++i) order.push_back(first + i * step);
  return vector.simd->Shuffle(vector, vector, order);
}

Val Interleave(Val even, Val odd) {
  llvm::SmallVector<int64_t> order;
  for (int i = 0; i < even.lanes(); ++i) order.append({i, even.lanes() + i});
  return even.simd->Shuffle(even, odd, order);
}

Val ReduceLanes(Val vector, llvm::function_ref<Val(Val, Val)> combine) {
  if (vector.lanes() == 0) return vector;
  for (int half = vector.lanes() / 2; half > 0; half /= 2) {
    vector = combine(PickLanes(vector, 0, 1, half), PickLanes(vector, half, 1, half));
  }
  return vector.simd->FirstLane(vector);
}

// Each round exchanges one bit of the row number with the same bit of the lane number.
Vals Transpose(Vals rows) {
  const int size = static_cast<int>(rows.size());
  for (int bit = 1; bit < size; bit *= 2) {
    llvm::SmallVector<int64_t> upper;
    llvm::SmallVector<int64_t> lower;
    for (int lane = 0; lane < size; ++lane) {
      const int source = (lane & bit) != 0 ? size : 0;
      upper.push_back(source + (lane & ~bit));
      lower.push_back(source + (lane | bit));
    }
    for (int row = 0; row < size; ++row) {
      if ((row & bit) != 0) continue;
      const Val a = rows[row];
      const Val b = rows[row | bit];
      rows[row] = a.simd->Shuffle(a, b, upper);
      rows[row | bit] = a.simd->Shuffle(a, b, lower);
    }
  }
  return rows;
}

}  // namespace keen::compiler
