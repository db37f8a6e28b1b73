// The elementwise primitives as loops over arrays.
#ifndef KEEN_LIB_IR_INTERPRETER_ELEMENTWISE_H_
#define KEEN_LIB_IR_INTERPRETER_ELEMENTWISE_H_

#include <cstdint>

#include "lib/ir/opcode.h"

namespace keen::interpreter {

// Every array has `count` elements. A primitive with fewer operands ignores the last ones.
using ElementLoop = void (*)(int64_t count, const void* a, const void* b, const void* c,
                             void* result);

// `operand` is the dtype of the last operand. Both are of kMachineTypes.
ElementLoop FindElementLoop(Opcode opcode, DType operand, DType result);

}  // namespace keen::interpreter

#endif  // KEEN_LIB_IR_INTERPRETER_ELEMENTWISE_H_
