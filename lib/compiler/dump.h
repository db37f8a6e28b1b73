// The files of KEEN_DUMP: trace-<process>-<trace>.<number>-<stage>.mlir.
#ifndef KEEN_LIB_COMPILER_DUMP_H_
#define KEEN_LIB_COMPILER_DUMP_H_

#include "llvm/ADT/StringRef.h"
#include "mlir/IR/BuiltinOps.h"

namespace keen::compiler {

// What cannot be written, or is beyond the limit on file sizes, is left out.
void DumpStage(mlir::ModuleOp module, int dump_id, int number, llvm::StringRef stage);
void DumpText(llvm::StringRef text, int dump_id, llvm::StringRef ending);

}  // namespace keen::compiler

#endif  // KEEN_LIB_COMPILER_DUMP_H_
