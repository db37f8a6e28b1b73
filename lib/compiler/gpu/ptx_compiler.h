// LLVM's part: from the LLVM and NVVM dialects to PTX.
#ifndef KEEN_LIB_COMPILER_GPU_PTX_COMPILER_H_
#define KEEN_LIB_COMPILER_GPU_PTX_COMPILER_H_

#include <string>

#include "absl/status/statusor.h"

namespace mlir {
class Operation;
}

namespace keen::compiler {

// The architecture whose PTX a device of that capability gets. Its driver compiles the rest.
inline int PtxArchitectureFor(int compute_capability) { return compute_capability >= 90 ? 90 : 80; }

// What the kernels need of libdevice is inlined, so the PTX refers to nothing outside it.
absl::StatusOr<std::string> CompileToPtx(mlir::Operation* module, int compute_capability);

}  // namespace keen::compiler

#endif  // KEEN_LIB_COMPILER_GPU_PTX_COMPILER_H_
