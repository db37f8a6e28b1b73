// The passes from fusions to the LLVM dialect, which passes.td describes.
#ifndef KEEN_LIB_COMPILER_CPU_PASSES_H_
#define KEEN_LIB_COMPILER_CPU_PASSES_H_

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace keen::compiler {

#define GEN_PASS_DECL
#include "lib/compiler/cpu/passes.h.inc"

// For tools: these passes, and the pipeline keen-compile-cpu.
void RegisterCpuPasses();

}  // namespace keen::compiler

#endif  // KEEN_LIB_COMPILER_CPU_PASSES_H_
