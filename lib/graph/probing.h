// Shape inference for operands that are known only in part. An expansion needs static shapes, so it
// is run on samples of what is unknown, and what the samples that it accepts agree on is kept.
#ifndef KEEN_LIB_GRAPH_PROBING_H_
#define KEEN_LIB_GRAPH_PROBING_H_

#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "lib/ops/shapes/value_info.h"
#include "lib/ops/signature.h"

namespace keen::graph {

// One for each output, or none if the samples show nothing. Fails only if no sizes could fit.
absl::StatusOr<std::vector<ValueInfo>> Probe(const Signature& signature,
                                             absl::Span<const ValueInfo> inputs);

}  // namespace keen::graph

#endif  // KEEN_LIB_GRAPH_PROBING_H_
