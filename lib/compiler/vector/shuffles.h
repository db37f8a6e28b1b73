// Operations across the lanes of vectors, whose widths are powers of two.
#ifndef KEEN_LIB_COMPILER_VECTOR_SHUFFLES_H_
#define KEEN_LIB_COMPILER_VECTOR_SHUFFLES_H_

#include "lib/compiler/vector/simd.h"

namespace keen::compiler {

// Lanes first, first + step, ... of `vector`; `count` of them.
Val PickLanes(Val vector, int64_t first, int64_t step, int count);

// The lanes of the two in turn.
Val Interleave(Val even, Val odd);

// Combines all lanes into a scalar, halving the vector each time. A scalar stays as it is.
Val ReduceLanes(Val vector, llvm::function_ref<Val(Val, Val)> combine);

// `rows` is a square matrix.
Vals Transpose(Vals rows);

}  // namespace keen::compiler

#endif  // KEEN_LIB_COMPILER_VECTOR_SHUFFLES_H_
