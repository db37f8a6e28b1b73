// TF_AddGradients: the tape, given a graph's nodes as the calls that it has recorded.
#ifndef KEEN_LIB_GRAPH_CAPTURE_ADD_GRADIENTS_H_
#define KEEN_LIB_GRAPH_CAPTURE_ADD_GRADIENTS_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lib/graph/graph.h"

namespace keen {

// For each of `sources` the gradient of the sum of `targets`, or a port without a node if none
// flows. `seeds` is empty, or has a gradient for each target. A source that no target is computed
// from, or a `prefix` that is in use, is INVALID_ARGUMENT. A failure adds nothing.
absl::StatusOr<std::vector<graph::Port>> AddGradients(const std::shared_ptr<graph::Graph>& graph,
                                                      const std::optional<std::string>& prefix,
                                                      absl::Span<const graph::Port> targets,
                                                      absl::Span<const graph::Port> seeds,
                                                      absl::Span<const graph::Port> sources);

}  // namespace keen

#endif  // KEEN_LIB_GRAPH_CAPTURE_ADD_GRADIENTS_H_
