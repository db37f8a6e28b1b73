// Writes a scheduled kernel as the code of one GPU thread.
#ifndef KEEN_LIB_COMPILER_GPU_EMIT_H_
#define KEEN_LIB_COMPILER_GPU_EMIT_H_

#include "lib/compiler/gpu/schedule.h"
#include "lib/compiler/gpu/thread.h"
#include "lib/compiler/kernel/replace_fusions.h"

namespace keen::compiler {

void EmitTeams(GpuThread& thread, const Kernel& kernel, const TeamSchedule& schedule,
               DType task_dtype);
void EmitTranspose(GpuThread& thread, const Kernel& kernel, const TransposeSchedule& schedule);
void EmitTiles(GpuThread& thread, const Kernel& kernel, const TileSchedule& schedule);

// `builder` comes from GpuThread::StartModule.
inline EmittedKernel EmitGpuKernel(const mlir::OpBuilder& builder, const std::string& name,
                                   const Kernel& kernel, const GpuSchedule& schedule) {
  GpuThread thread(builder, name, static_cast<int>(kernel.arguments.size()));
  if (const auto* teams = std::get_if<TeamSchedule>(&schedule.tiling)) {
    EmitTeams(thread, kernel, *teams, schedule.task_dtype);
  } else if (const auto* squares = std::get_if<TransposeSchedule>(&schedule.tiling)) {
    EmitTranspose(thread, kernel, *squares);
  } else {
    EmitTiles(thread, kernel, std::get<TileSchedule>(schedule.tiling));
  }
  return {thread.simd().function(),
          absl::StrCat(schedule.ToString(), ", ", schedule.blocks, " blocks")};
}

}  // namespace keen::compiler

#endif  // KEEN_LIB_COMPILER_GPU_EMIT_H_
