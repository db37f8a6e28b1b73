// The locations of traced ops: loc("op"), or loc("node"("op")) for an op that a graph node called.
#ifndef KEEN_DIALECTS_KEEN_IR_LOCATIONS_H_
#define KEEN_DIALECTS_KEEN_IR_LOCATIONS_H_

#include "lib/ir/program.h"
#include "mlir/IR/Location.h"

namespace keen::ir {

// `otherwise` is for an origin that names no op.
mlir::Location LocationOf(Origin origin, mlir::Location otherwise);

// From the first name in the location, which may be fused or a call site. Empty if it has none.
Origin OriginOf(mlir::Location location);

}  // namespace keen::ir

#endif  // KEEN_DIALECTS_KEEN_IR_LOCATIONS_H_
