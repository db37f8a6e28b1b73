// The formulas for exp, log and their kin, on vectors.
#ifndef KEEN_LIB_COMPILER_VECTOR_TRANSCENDENTALS_H_
#define KEEN_LIB_COMPILER_VECTOR_TRANSCENDENTALS_H_

#include "lib/compiler/kernel/formulas.h"
#include "lib/compiler/vector/simd.h"

namespace keen::compiler {

// What the formulas need of a value, beside its operators.
inline Val Abs(Val x) { return Apply(Opcode::kAbs, x); }
inline Val Bits(Val x) {
  return x.simd->Bitcast(x, x.dtype == DType::kF32 ? DType::kI32 : DType::kI64);
}
inline Val FromBits(Val bits, Val like) { return bits.simd->Bitcast(bits, like.dtype); }
inline Val CastLike(Val x, Val like) { return x.simd->Cast(x, like.dtype); }
inline Val ToI32(Val x) { return x.simd->Cast(x, DType::kI32); }
inline Val ToF64(Val x) { return x.simd->Cast(x, DType::kF64); }
// Select, but `costly` is computed only if the condition holds in some lane.
Val SelectRarely(Val condition, llvm::function_ref<Val()> costly, Val otherwise);
// libm's `function` of `x` where the condition holds.
inline Val FromLibmWhere(Val condition, Opcode function, Val x, Val otherwise) {
  return SelectRarely(condition, [&] { return Apply(function, x); }, otherwise);
}
// `rounding` is kFloor, kCeil or kRound.
Val RoundToInteger(Opcode rounding, Val x);
inline Val Round(Val x) { return RoundToInteger(Opcode::kRound, x); }

Val Log(Val x);

}  // namespace keen::compiler

#endif  // KEEN_LIB_COMPILER_VECTOR_TRANSCENDENTALS_H_
