// The files of KEEN_DUMP: trace-<process>-<trace>.<number>-<stage>.mlir.
#ifndef KEEN_LIB_COMPILER_DUMP_H_
#define KEEN_LIB_COMPILER_DUMP_H_

#include "absl/status/status.h"
#include "dialects/keen/transforms/passes.h"
#include "llvm/ADT/StringRef.h"
#include "mlir/IR/BuiltinOps.h"

namespace keen::compiler {

// The number of another set of files, or -1 if there are to be no dumps.
int NewDumpId();

// These do nothing for a negative `dump_id`. What cannot be written, or is beyond the limit on file
// sizes, is left out.
void DumpStage(mlir::ModuleOp module, int dump_id, int number, llvm::StringRef stage);
void DumpText(llvm::StringRef text, int dump_id, llvm::StringRef ending);

// Writes a plan's kernels as `emit` makes them, and again after `lowered` has run. Their code may
// have come from a cache, so they are made anew, from the same kernels and schedules.
absl::Status DumpKernels(int dump_id, llvm::StringRef stage,
                         llvm::function_ref<void(mlir::ModuleOp)> emit, const ir::Stage& lowered);

}  // namespace keen::compiler

#endif  // KEEN_LIB_COMPILER_DUMP_H_
