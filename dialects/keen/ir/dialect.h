// The `keen` dialect, and the interfaces through which most code sees its ops.
#ifndef KEEN_DIALECTS_KEEN_IR_DIALECT_H_
#define KEEN_DIALECTS_KEEN_IR_DIALECT_H_

#include "dialects/keen/ir/factor_rule.h"
#include "lib/ir/opcode.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpDefinition.h"

// Generated code comes last.
#include "dialects/keen/ir/dialect.h.inc"
#include "dialects/keen/ir/interfaces.h.inc"

#endif  // KEEN_DIALECTS_KEEN_IR_DIALECT_H_
