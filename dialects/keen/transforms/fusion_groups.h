// The second step of fusion: which roots share a kernel.
#ifndef KEEN_DIALECTS_KEEN_TRANSFORMS_FUSION_GROUPS_H_
#define KEEN_DIALECTS_KEEN_TRANSFORMS_FUSION_GROUPS_H_

#include <vector>

#include "dialects/keen/transforms/fusion_roots.h"

namespace keen::ir {

// Each group lists its roots by increasing index, and comes after the groups that it reads.
std::vector<llvm::SmallVector<int>> GroupRoots(llvm::ArrayRef<Root> roots, int max_ops);

}  // namespace keen::ir

#endif  // KEEN_DIALECTS_KEEN_TRANSFORMS_FUSION_GROUPS_H_
