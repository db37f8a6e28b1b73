// What the passes that emit kernels share with each other and with the dumps.
#ifndef KEEN_LIB_COMPILER_KERNEL_REPLACE_FUSIONS_H_
#define KEEN_LIB_COMPILER_KERNEL_REPLACE_FUSIONS_H_

#include <string>

#include "absl/status/statusor.h"
#include "lib/compiler/kernel/shape_history.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "mlir/IR/BuiltinOps.h"

namespace keen::compiler {

struct EmittedKernel {
  mlir::Operation* function;
  std::string schedule;
};

std::string KernelName(llvm::StringRef function, int number);

// Adds attributes that show the kernel, its schedule and the values of its parameters.
void Label(const EmittedKernel& emitted, const GenericKernel& generic);

// Makes a function called `name` for a kernel of `fused_function`.
using KernelEmitter = llvm::function_ref<absl::StatusOr<EmittedKernel>(
    const Kernel& kernel, const std::string& name, mlir::Operation* fused_function)>;

// Emits each fusion of the module's functions, labels the results, and erases those functions.
mlir::LogicalResult ReplaceFusions(mlir::ModuleOp module, KernelEmitter emit);

}  // namespace keen::compiler

#endif  // KEEN_LIB_COMPILER_KERNEL_REPLACE_FUSIONS_H_
