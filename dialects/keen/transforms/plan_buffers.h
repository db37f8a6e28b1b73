// What the user of a planned function must know beside its attributes.
#ifndef KEEN_DIALECTS_KEEN_TRANSFORMS_PLAN_BUFFERS_H_
#define KEEN_DIALECTS_KEEN_TRANSFORMS_PLAN_BUFFERS_H_

#include "mlir/IR/Operation.h"

namespace keen::ir {

// The input whose memory the op's result has: the base of an update, or the source of a copy if
// that is a temporary which nothing reads later. Null if there is none, or if `op` is.
mlir::Value InPlaceInput(mlir::Operation* op);

}  // namespace keen::ir

#endif  // KEEN_DIALECTS_KEEN_TRANSFORMS_PLAN_BUFFERS_H_
