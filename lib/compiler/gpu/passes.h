// The passes from fusions to PTX, which passes.td describes.
#ifndef KEEN_LIB_COMPILER_GPU_PASSES_H_
#define KEEN_LIB_COMPILER_GPU_PASSES_H_

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace keen::compiler {

#define GEN_PASS_DECL
#include "lib/compiler/gpu/passes.h.inc"

// For tools: these passes, and the pipelines keen-compile-gpu and keen-compile-ptx.
void RegisterGpuPasses();
// The dialects that they make, and the translations of those to LLVM.
void RegisterGpuDialects(mlir::DialectRegistry& registry);

}  // namespace keen::compiler

#endif  // KEEN_LIB_COMPILER_GPU_PASSES_H_
