// Moves between a function of the dialect and a Program.
#ifndef KEEN_DIALECTS_KEEN_IR_PROGRAM_CONVERSION_H_
#define KEEN_DIALECTS_KEEN_IR_PROGRAM_CONVERSION_H_

#include "absl/status/statusor.h"
#include "dialects/keen/ir/ops.h"
#include "lib/ir/partitioned_program.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace keen::ir {

// A module with one function, @trace. Every dtype must be one of kMachineTypes. An op's location
// names its origin, and is `location` if it has none.
mlir::OwningOpRef<mlir::ModuleOp> ToModule(const Program& program, mlir::Location location);
inline mlir::OwningOpRef<mlir::ModuleOp> ToModule(const Program& program,
                                                  mlir::MLIRContext& context) {
  return ToModule(program, mlir::UnknownLoc::get(&context));
}
inline mlir::func::FuncOp FirstFunctionOf(mlir::ModuleOp module) {
  return *module.getOps<mlir::func::FuncOp>().begin();
}

// INVALID_ARGUMENT unless the function is one block that returns, on tensors of the dialect.
absl::Status CheckStraightLine(mlir::func::FuncOp function);

// Fusions are replaced by their bodies, and dense constants by inputs that follow the arguments.
// INVALID_ARGUMENT if the function holds anything else.
absl::StatusOr<Program> ToProgram(mlir::func::FuncOp function);
// The body of a fusion.
absl::StatusOr<Program> ToProgram(FusionOp fusion);
// In the order of those inputs.
llvm::SmallVector<mlir::Operation*> DenseConstantsOf(mlir::func::FuncOp function);

// The same for a function that is marked keen.partitioned. Dense constants are replicated.
absl::StatusOr<PartitionedProgram> ToPartitionedProgram(mlir::func::FuncOp function);

}  // namespace keen::ir

#endif  // KEEN_DIALECTS_KEEN_IR_PROGRAM_CONVERSION_H_
