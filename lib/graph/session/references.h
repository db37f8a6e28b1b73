// TensorFlow 1's reference variables, as resource variables.
#ifndef KEEN_LIB_GRAPH_SESSION_REFERENCES_H_
#define KEEN_LIB_GRAPH_SESSION_REFERENCES_H_

#include "lib/graph/functions/body_graph.h"

namespace keen::session {

// A reference becomes the variable's handle, which is read where an op or a fetch needs the value.
absl::StatusOr<BodyGraph> WithoutReferences(BodyGraph graph, const OpRegistry& ops);

}  // namespace keen::session

#endif  // KEEN_LIB_GRAPH_SESSION_REFERENCES_H_
