// Moves between a function of the dialect and a Program.
#ifndef KEEN_DIALECTS_KEEN_IR_PROGRAM_CONVERSION_H_
#define KEEN_DIALECTS_KEEN_IR_PROGRAM_CONVERSION_H_

#include "absl/status/statusor.h"
#include "lib/ir/program.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace keen::ir {

// A module with one function, @trace. Every dtype must be one of kMachineTypes.
mlir::OwningOpRef<mlir::ModuleOp> ToModule(const Program& program, mlir::MLIRContext& context,
                                           bool keeps_op_names = false);

// INVALID_ARGUMENT unless the function is one block that returns, on tensors of the dialect.
absl::Status CheckStraightLine(mlir::func::FuncOp function);

// Fusions are replaced by their bodies. INVALID_ARGUMENT if the function holds anything else.
absl::StatusOr<Program> ToProgram(mlir::func::FuncOp function);

}  // namespace keen::ir

#endif  // KEEN_DIALECTS_KEEN_IR_PROGRAM_CONVERSION_H_
