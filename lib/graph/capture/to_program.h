// A traced function as primitives, for the "mlir" engine.
#ifndef KEEN_LIB_GRAPH_CAPTURE_TO_PROGRAM_H_
#define KEEN_LIB_GRAPH_CAPTURE_TO_PROGRAM_H_

#include "lib/graph/graph.h"
#include "lib/ir/program.h"

namespace keen {

// Every node of the graph must be one of `parameters`, which need static shapes, a read of one that
// is a variable, a constant, or an op with an expansion; anything else is UNIMPLEMENTED. Ops'
// checks of values are left out.
absl::StatusOr<Program> ToProgram(const graph::Graph& graph,
                                  absl::Span<const graph::Port> parameters,
                                  absl::Span<const graph::Port> results);

}  // namespace keen

#endif  // KEEN_LIB_GRAPH_CAPTURE_TO_PROGRAM_H_
