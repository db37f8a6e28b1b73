// The elementwise primitives, with the results that the interpreter defines.
#ifndef KEEN_LIB_COMPILER_VECTOR_ELEMENTWISE_H_
#define KEEN_LIB_COMPILER_VECTOR_ELEMENTWISE_H_

#include "lib/compiler/vector/simd.h"

namespace keen::compiler {

// f16 and bf16 may only be selected, converted and bitcast.
Val EmitElementwise(Opcode opcode, DType result_dtype, llvm::ArrayRef<Val> operands);

}  // namespace keen::compiler

#endif  // KEEN_LIB_COMPILER_VECTOR_ELEMENTWISE_H_
