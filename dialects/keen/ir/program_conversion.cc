#include "dialects/keen/ir/program_conversion.h"

#include "dialects/keen/ir/locations.h"
#include "dialects/keen/ir/ops.h"
#include "dialects/keen/ir/sharding.h"
#include "lib/support/status.h"

namespace keen::ir {
namespace {

class FunctionReader {
 public:
  absl::StatusOr<Program> Read(mlir::Block& body) {
    const size_t op_count = body.getOperations().size();
    ids_.reserve(body.getNumArguments() + op_count);
    program_.instructions.reserve(op_count);
    for (const mlir::Value argument : body.getArguments()) AddInput(argument);
    for (mlir::Operation& op : body) {
      if (IsDenseConstant(&op)) AddInput(op.getResult(0));
    }
    KEEN_RETURN_IF_ERROR(ReadOps(body));
    for (const mlir::Value result : body.getTerminator()->getOperands())
      program_.results.push_back(ids_.lookup(result));
    return std::move(program_);
  }

 private:
  absl::Status ReadOps(mlir::Block& block) {
    for (mlir::Operation& op : block.without_terminator()) {
      if (mlir::isa<FusionOp, CompositeOp>(op)) {
        mlir::Block& body = op.getRegion(0).front();
        Alias(body.getArguments(), op.getOperands());
        KEEN_RETURN_IF_ERROR(ReadOps(body));
        Alias(op.getResults(), body.getTerminator()->getOperands());
      } else if (const auto primitive = mlir::dyn_cast<PrimitiveOp>(op)) {
        AddInstruction(primitive);
      } else if (auto call = mlir::dyn_cast<mlir::func::CallOp>(op)) {
        return InvalidArgument("the call of @", call.getCallee().str(),
                               " is not inlined; expected a callee with a body of one block");
      } else if (!IsDenseConstant(&op)) {
        return InvalidArgument(op.getName().getStringRef().str(),
                               " is not an op of the keen dialect");
      }
    }
    return absl::OkStatus();
  }

  void AddInput(mlir::Value value) {
    ids_[value] = program_.value_count();
    program_.inputs.push_back(TypeOf(value));
  }

  void AddInstruction(PrimitiveOp op) {
    const auto [origin, is_new] = origins_.try_emplace(op.getLoc());
    if (is_new) origin->second = OriginOf(op.getLoc());
    Instruction instruction{Describe(op), {}, origin->second};
    for (const mlir::Value operand : op->getOperands())
      instruction.operands.push_back(ids_.lookup(operand));
    ids_[op->getResult(0)] = program_.Append(std::move(instruction));
  }

  void Alias(mlir::ValueRange names, mlir::ValueRange values) {
    for (const auto [name, value] : llvm::zip(names, values)) {
      const ValueId id = ids_.lookup(value);
      ids_[name] = id;
    }
  }

  Program program_;
  llvm::DenseMap<mlir::Value, ValueId> ids_;
  llvm::DenseMap<mlir::Location, Origin> origins_;
};

}  // namespace

mlir::OwningOpRef<mlir::ModuleOp> ToModule(const Program& program, mlir::Location location) {
  mlir::MLIRContext& context = *location.getContext();
  context.loadDialect<KeenDialect, mlir::func::FuncDialect>();
  mlir::OpBuilder builder(&context);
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
  Origin origin;
  mlir::Location own = location;
  for (const Instruction& instruction : program.instructions) {
    if (instruction.origin != origin) own = LocationOf(origin = instruction.origin, location);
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

absl::StatusOr<Program> ToProgram(FusionOp fusion) {
  return FunctionReader().Read(*fusion.getBody());
}

llvm::SmallVector<mlir::Operation*> DenseConstantsOf(mlir::func::FuncOp function) {
  return llvm::filter_to_vector(llvm::make_pointer_range(function.front()), IsDenseConstant);
}

absl::StatusOr<PartitionedProgram> ToPartitionedProgram(mlir::func::FuncOp function) {
  std::optional<Mesh> mesh = MeshOf(function);
  if (!mesh) return InvalidArgument("is marked keen.partitioned, but has no keen.mesh");
  PartitionedProgram program{*std::move(mesh)};
  KEEN_ASSIGN_OR_RETURN(program.local, ToProgram(function));
  if (!function.getOps<ShardOp>().empty())
    return InvalidArgument("keen.shard has no place in a partitioned function");
  for (const auto [index, block] : llvm::enumerate(program.local.inputs)) {
    const bool is_argument = index < function.getNumArguments();
    KEEN_ASSIGN_OR_RETURN(
        program.inputs.emplace_back(),
        ShardedTypeOf(program.mesh, block, is_argument ? function.getArgAttrDict(index) : nullptr));
  }
  for (const auto [index, result] : llvm::enumerate(program.local.results)) {
    KEEN_ASSIGN_OR_RETURN(program.results.emplace_back(),
                          ShardedTypeOf(program.mesh, program.local.TypeOf(result),
                                        function.getResultAttrDict(index)));
  }
  return program;
}

}  // namespace keen::ir
