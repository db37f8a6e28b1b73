// Writes a scheduled kernel as the code of one GPU thread.
#ifndef KEEN_LIB_COMPILER_GPU_EMIT_H_
#define KEEN_LIB_COMPILER_GPU_EMIT_H_

#include "lib/compiler/gpu/schedule.h"
#include "lib/compiler/gpu/thread.h"

namespace keen::compiler {

void EmitTeams(GpuThread& thread, const Kernel& kernel, const TeamSchedule& schedule,
               DType task_dtype);
void EmitTranspose(GpuThread& thread, const Kernel& kernel, const TransposeSchedule& schedule);
void EmitTiles(GpuThread& thread, const Kernel& kernel, const TileSchedule& schedule);

inline void EmitGpuKernel(GpuThread& thread, const Kernel& kernel, const GpuSchedule& schedule) {
  if (const auto* teams = std::get_if<TeamSchedule>(&schedule.tiling)) {
    EmitTeams(thread, kernel, *teams, schedule.task_dtype);
  } else if (const auto* squares = std::get_if<TransposeSchedule>(&schedule.tiling)) {
    EmitTranspose(thread, kernel, *squares);
  } else {
    EmitTiles(thread, kernel, std::get<TileSchedule>(schedule.tiling));
  }
}

}  // namespace keen::compiler

#endif  // KEEN_LIB_COMPILER_GPU_EMIT_H_
