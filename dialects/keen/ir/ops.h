// The op classes of the `keen` dialect.
#ifndef KEEN_DIALECTS_KEEN_IR_OPS_H_
#define KEEN_DIALECTS_KEEN_IR_OPS_H_

#include "dialects/keen/ir/primitive.h"
#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#define GET_OP_CLASSES
#include "dialects/keen/ir/ops.h.inc"

#endif  // KEEN_DIALECTS_KEEN_IR_OPS_H_
