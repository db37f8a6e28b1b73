#include "lib/compiler/vector/transcendentals.h"

#include "lib/compiler/vector/shuffles.h"

namespace keen::compiler {

Val SelectRarely(Val condition, llvm::function_ref<Val()> costly, Val otherwise) {
  const Val any = ReduceLanes(condition, [](Val a, Val b) { return a | b; });
  return any.simd->If(any, [&] { return Vals{Select(condition, costly(), otherwise)}; },
                      {otherwise})[0];
}

// A GPU keeps the denormals of f64, so there they are first scaled into the normal range.
Val Log(Val x) {
  if (x.dtype != DType::kF64 || !x.simd->target().is_gpu) return formulas::LogOfNormal(x);
  const int shift = formulas::FormatOf(x.dtype).mantissa_bits;
  const Val is_tiny = x < x.Like(std::numeric_limits<double>::min());
  const Val log = formulas::LogOfNormal(Select(is_tiny, x * x.Like(std::ldexp(1.0, shift)), x));
  return Select(is_tiny, log - x.Like(shift * std::numbers::ln2), log);
}

Val RoundToInteger(Opcode rounding, Val x) {
  if (x.simd->target().has_fma_and_conversions) return Apply(rounding, x);
  const Val magic = x.Like(std::ldexp(1.0, formulas::FormatOf(x.dtype).mantissa_bits));
  Val nearest = Select(Abs(x) < magic, formulas::WithSignOf(Abs(x) + magic - magic, x), x);
  if (rounding == Opcode::kFloor) nearest = Select(nearest > x, nearest - x.Like(1), nearest);
  if (rounding == Opcode::kCeil)
    nearest = formulas::WithSignOf(Select(nearest < x, nearest + x.Like(1), nearest), x);
  return nearest;
}

}  // namespace keen::compiler
