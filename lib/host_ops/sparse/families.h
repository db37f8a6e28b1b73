// The ops on sparse tensors and sets, and those that also take ragged tensors.
#ifndef KEEN_LIB_HOST_OPS_SPARSE_FAMILIES_H_
#define KEEN_LIB_HOST_OPS_SPARSE_FAMILIES_H_

#include "lib/ops/registry.h"

namespace keen::host_ops {

void DefineCountOps(OpRegistry& registry);
void DefineCrossOps(OpRegistry& registry);
void DefineEditDistanceOp(OpRegistry& registry);
void DefineEmptyRowOps(OpRegistry& registry);
void DefineSegmentGradientOps(OpRegistry& registry);
void DefineSetOps(OpRegistry& registry);
void DefineSparseArithmeticOps(OpRegistry& registry);
void DefineSparseLayoutOps(OpRegistry& registry);
void DefineSparseSerializationOps(OpRegistry& registry);

inline void DefineSparseOps(OpRegistry& registry) {
  DefineCountOps(registry);
  DefineCrossOps(registry);
  DefineEditDistanceOp(registry);
  DefineEmptyRowOps(registry);
  DefineSegmentGradientOps(registry);
  DefineSetOps(registry);
  DefineSparseArithmeticOps(registry);
  DefineSparseLayoutOps(registry);
  DefineSparseSerializationOps(registry);
}

}  // namespace keen::host_ops

#endif  // KEEN_LIB_HOST_OPS_SPARSE_FAMILIES_H_
