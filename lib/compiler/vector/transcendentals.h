// Vectorised exp, log and their kin for f32 and f64: a range reduction, then a Taylor polynomial
// long enough for the type. Special values are as in C, and errors within a few ulp.
#ifndef KEEN_LIB_COMPILER_VECTOR_TRANSCENDENTALS_H_
#define KEEN_LIB_COMPILER_VECTOR_TRANSCENDENTALS_H_

#include "lib/compiler/vector/simd.h"

namespace keen::compiler {

Val Exp(Val x);
Val Expm1(Val x);
Val Log(Val x);
Val Log1p(Val x);
Val Tanh(Val x);
Val Sin(Val x);
Val Cos(Val x);
Val Pow(Val x, Val y);

// `rounding` is kFloor, kCeil or kRound.
Val RoundToInteger(Opcode rounding, Val x);

}  // namespace keen::compiler

#endif  // KEEN_LIB_COMPILER_VECTOR_TRANSCENDENTALS_H_
