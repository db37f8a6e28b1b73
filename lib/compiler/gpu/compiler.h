// The GPU compiler as the runtime sees it. Any thread may call it.
#ifndef KEEN_LIB_COMPILER_GPU_COMPILER_H_
#define KEEN_LIB_COMPILER_GPU_COMPILER_H_

#include "lib/compiler/compiler.h"
#include "lib/exec/gpu_executable.h"

namespace keen {

struct GpuTarget {
  int compute_capability = 80;  // 80 for sm_80, which is the least
  bool has_blas = false;        // If so, large matmuls are left unfused.
};

absl::StatusOr<GpuExecutable> CompileForGpu(const Program& program, const GpuTarget& target,
                                            const CompileOptions& options = {});

}  // namespace keen

#endif  // KEEN_LIB_COMPILER_GPU_COMPILER_H_
