// Writes a scheduled kernel as a function in the vector and scf dialects.
#ifndef KEEN_LIB_CODEGEN_CPU_EMIT_H_
#define KEEN_LIB_CODEGEN_CPU_EMIT_H_

#include "lib/codegen/cpu/schedule.h"
#include "lib/codegen/cpu/simd.h"
#include "lib/codegen/kernel/kernel.h"

namespace keen::codegen {

void EmitLoops(Simd& simd, const Kernel& kernel, const LoopSchedule& schedule);
void EmitDot(Simd& simd, const Kernel& kernel, const DotSchedule& schedule);

inline void EmitKernel(Simd& simd, const Kernel& kernel, const Schedule& schedule) {
  if (const auto* dot = std::get_if<DotSchedule>(&schedule.tiling)) {
    EmitDot(simd, kernel, *dot);
  } else {
    EmitLoops(simd, kernel, std::get<LoopSchedule>(schedule.tiling));
  }
}

}  // namespace keen::codegen

#endif  // KEEN_LIB_CODEGEN_CPU_EMIT_H_
