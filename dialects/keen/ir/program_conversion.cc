#include "dialects/keen/ir/program_conversion.h"

#include "dialects/keen/ir/ops.h"
#include "lib/support/status.h"

namespace keen::ir {
namespace {

class FunctionReader {
 public:
  absl::StatusOr<Program> Read(mlir::Block& body) {
    for (const mlir::BlockArgument argument : body.getArguments()) {
      ids_[argument] = program_.value_count();
      program_.inputs.push_back(TypeOf(argument));
    }
    KEEN_RETURN_IF_ERROR(ReadOps(body));
    for (const mlir::Value result : body.getTerminator()->getOperands())
      program_.results.push_back(ids_.lookup(result));
    return std::move(program_);
  }

 private:
  absl::Status ReadOps(mlir::Block& block) {
    for (mlir::Operation& op : block.without_terminator()) {
      if (auto fusion = mlir::dyn_cast<FusionOp>(op)) {
        Alias(fusion.getBody()->getArguments(), fusion.getInputs());
        KEEN_RETURN_IF_ERROR(ReadOps(*fusion.getBody()));
        Alias(fusion.getResults(), fusion.getYielded());
      } else if (const auto primitive = mlir::dyn_cast<PrimitiveOp>(op)) {
        Instruction instruction{Describe(primitive), {}};
        for (const mlir::Value operand : op.getOperands())
          instruction.operands.push_back(ids_.lookup(operand));
        ids_[op.getResult(0)] = program_.Append(std::move(instruction));
      } else {
        return InvalidArgument(op.getName().getStringRef().str(),
                               " is not an op of the keen dialect");
      }
    }
    return absl::OkStatus();
  }

  void Alias(mlir::ValueRange names, mlir::ValueRange values) {
    for (const auto [name, value] : llvm::zip(names, values)) {
      const ValueId id = ids_.lookup(value);
      ids_[name] = id;
    }
  }

  Program program_;
  llvm::DenseMap<mlir::Value, ValueId> ids_;
};

}  // namespace

mlir::OwningOpRef<mlir::ModuleOp> ToModule(const Program& program, mlir::MLIRContext& context,
                                           bool keeps_op_names) {
  context.loadDialect<KeenDialect, mlir::func::FuncDialect>();
  mlir::OpBuilder builder(&context);
  const mlir::Location location = builder.getUnknownLoc();
  llvm::SmallVector<mlir::Type> inputs;
  llvm::SmallVector<mlir::Type> results;
  for (const TensorType& input : program.inputs) inputs.push_back(ToMlirType(input, &context));
  for (ValueId result : program.results)
    results.push_back(ToMlirType(program.TypeOf(result), &context));

  mlir::OwningOpRef<mlir::ModuleOp> module = mlir::ModuleOp::create(location);
  builder.setInsertionPointToStart(module->getBody());
  auto function = mlir::func::FuncOp::create(builder, location, "trace",
                                             builder.getFunctionType(inputs, results));
  builder.setInsertionPointToStart(function.addEntryBlock());
  llvm::SmallVector<mlir::Value> values(function.getArguments());
  const auto values_of = [&](const auto& ids) {
    return llvm::map_to_vector(ids, [&](ValueId id) { return values[id]; });
  };
  for (const Instruction& instruction : program.instructions) {
    const mlir::Location own = keeps_op_names && instruction.op_name != nullptr
                                   ? mlir::NameLoc::get(builder.getStringAttr(instruction.op_name))
                                   : location;
    values.push_back(Create(builder, own, instruction, values_of(instruction.operands)));
  }
  mlir::func::ReturnOp::create(builder, location, values_of(program.results));
  return module;
}

absl::Status CheckStraightLine(mlir::func::FuncOp function) {
  if (!function.getBody().hasOneBlock() ||
      !mlir::isa<mlir::func::ReturnOp>(function.front().back())) {
    return InvalidArgument("the function must have one block that ends in a return");
  }
  for (const auto [index, type] : llvm::enumerate(function.getArgumentTypes())) {
    if (!IsTensor(type))
      return InvalidArgument("argument ", index, " is not a tensor of the keen dialect");
  }
  return absl::OkStatus();
}

absl::StatusOr<Program> ToProgram(mlir::func::FuncOp function) {
  KEEN_RETURN_IF_ERROR(CheckStraightLine(function));
  return FunctionReader().Read(function.front());
}

}  // namespace keen::ir
