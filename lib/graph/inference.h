// What is known of a node's outputs. An op's expansion gives them if it has all that it needs,
// and otherwise the shapes that its definition states do.
#ifndef KEEN_LIB_GRAPH_INFERENCE_H_
#define KEEN_LIB_GRAPH_INFERENCE_H_

#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "lib/graph/binding.h"
#include "lib/ops/shapes/value_info.h"

namespace keen::graph {

// The values that are worked out as a graph is built: enough for shapes, axes and paddings.
inline constexpr int64_t kMaxFoldedElements = 1024;

// Fails, with INVALID_ARGUMENT, only if every run of the node would.
absl::StatusOr<std::vector<ValueInfo>> InferOutputs(const Binding& binding, const AttrMap& attrs,
                                                    std::vector<ValueInfo> inputs,
                                                    int64_t max_elements = kMaxFoldedElements);

}  // namespace keen::graph

#endif  // KEEN_LIB_GRAPH_INFERENCE_H_
