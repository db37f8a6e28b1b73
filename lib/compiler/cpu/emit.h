// Writes a scheduled kernel as a function in the vector and scf dialects.
#ifndef KEEN_LIB_COMPILER_CPU_EMIT_H_
#define KEEN_LIB_COMPILER_CPU_EMIT_H_

#include "lib/compiler/cpu/schedule.h"
#include "lib/compiler/kernel/kernel.h"
#include "lib/compiler/vector/simd.h"

namespace keen::compiler {

void EmitLoops(Simd& simd, const Kernel& kernel, const LoopSchedule& schedule);
// For a schedule with a square_loop.
void EmitSquares(Simd& simd, const Kernel& kernel, const LoopSchedule& schedule);
// For one with a jam_loop.
void EmitWindows(Simd& simd, const Kernel& kernel, const LoopSchedule& schedule);
void EmitDot(Simd& simd, const Kernel& kernel, const DotSchedule& schedule);

// Returns a function with the signature of KEEN_CpuKernel, made at the builder's position.
inline mlir::Operation* EmitKernel(mlir::OpBuilder builder, llvm::StringRef name,
                                   const Kernel& kernel, const Schedule& schedule,
                                   const CpuTarget& target) {
  Simd simd(Simd::StartCpuFunction(builder, name),
            {.has_fma_and_conversions = target.is_v3_or_later},
            static_cast<int>(kernel.arguments.size()));
  if (const auto* dot = std::get_if<DotSchedule>(&schedule.tiling)) {
    EmitDot(simd, kernel, *dot);
  } else {
    const auto& loops = std::get<LoopSchedule>(schedule.tiling);
    const auto emit = loops.square_loop >= 0 ? EmitSquares
                      : loops.jam > 1        ? EmitWindows
                                             : EmitLoops;
    emit(simd, kernel, loops);
  }
  return simd.function();
}

}  // namespace keen::compiler

#endif  // KEEN_LIB_COMPILER_CPU_EMIT_H_
