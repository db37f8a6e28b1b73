// The GPU compiler as the runtime sees it. Any thread may call it.
#ifndef KEEN_LIB_COMPILER_GPU_COMPILER_H_
#define KEEN_LIB_COMPILER_GPU_COMPILER_H_

#include "lib/compiler/compiler.h"
#include "lib/exec/gpu_executable.h"

namespace keen {

// `compute_capability` is 80 for sm_80, which is the least.
absl::StatusOr<GpuExecutable> CompileForGpu(const PlannedProgram& plan, int compute_capability,
                                            const CompileOptions& options = {});

}  // namespace keen

#endif  // KEEN_LIB_COMPILER_GPU_COMPILER_H_
