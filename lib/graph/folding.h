// The values of a call whose operands are known, wholly or in part.
#ifndef KEEN_LIB_GRAPH_FOLDING_H_
#define KEEN_LIB_GRAPH_FOLDING_H_

#include <vector>

#include "absl/types/span.h"
#include "lib/ops/expansion.h"
#include "lib/ops/shapes/value_info.h"

namespace keen::graph {

// One for each result, with a value where that needs no tensor of over `max_elements`.
std::vector<ValueInfo> Fold(const Expansion& expansion, absl::Span<const ValueInfo> inputs,
                            int64_t max_elements);

// The known elements of `info`, whose shape is static and whose dtype is one of kMachineTypes, with
// `filler` for the rest.
absl::StatusOr<HostTensor> Complete(const ValueInfo& info, int64_t filler);

// Marks as unknown the elements in which the value of `info` differs from `other`, of the same
// type. Drops the value if no element is left.
void KeepCommonElements(ValueInfo& info, const HostTensor& other);

// Short lists of integers are the only values that are tracked element by element.
bool CouldBeSizes(DType dtype, const PartialShape& shape);

}  // namespace keen::graph

#endif  // KEEN_LIB_GRAPH_FOLDING_H_
