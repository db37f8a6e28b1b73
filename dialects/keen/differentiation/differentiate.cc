#include "dialects/keen/differentiation/passes.h"
#include "dialects/keen/ir/primitive.h"
#include "dialects/keen/ir/program_conversion.h"
#include "dialects/keen/ir/sharding.h"
#include "dialects/keen/transforms/inline.h"
#include "lib/ops/gradient_program.h"
#include "lib/support/status.h"

namespace keen::ir {

#define GEN_PASS_DEF_DIFFERENTIATEPASS
#include "dialects/keen/differentiation/passes.h.inc"

namespace {

#define GEN_PASS_REGISTRATION
#include "dialects/keen/differentiation/passes.h.inc"

using mlir::func::FuncOp;

// The function as a program. A sharding that is written on an op becomes a keen.shard after it.
absl::StatusOr<Program> ForwardProgram(FuncOp function) {
  const std::optional<Mesh> mesh = MeshOf(function);
  if (!mesh || function.isDeclaration()) return ToProgram(function);
  // The gradient of a replicated block would be only this device's share of it.
  if (function->hasAttr(kPartitionedAttr))
    return InvalidArgument("differentiate before partitioning");
  mlir::OwningOpRef<FuncOp> copy = function.clone();
  mlir::OpBuilder builder(function.getContext());
  for (PrimitiveOp op : llvm::make_early_inc_range(copy->getOps<PrimitiveOp>())) {
    builder.setInsertionPointAfter(op);
    mlir::Value result = op->getResult(0);
    const mlir::Value sharded =
        ShardAs(builder, op.getLoc(), result, *mesh, op->getRawDictionaryAttrs());
    if (sharded != result) result.replaceAllUsesExcept(sharded, sharded.getDefiningOp());
  }
  return ToProgram(*copy);
}

// The program took them as the inputs that follow the arguments.
void RestoreDenseConstants(FuncOp function, FuncOp gradient) {
  mlir::OpBuilder builder = mlir::OpBuilder::atBlockBegin(&gradient.front());
  mlir::Block& body = gradient.front();
  for (mlir::Operation* constant : DenseConstantsOf(function)) {
    mlir::BlockArgument input = body.getArgument(function.getNumArguments());
    if (!input.use_empty()) input.replaceAllUsesWith(builder.clone(*constant)->getResult(0));
    body.eraseArgument(input.getArgNumber());
  }
  gradient.setType(builder.getFunctionType(body.getArgumentTypes(), gradient.getResultTypes()));
}

// A gradient is split as the value that it belongs to.
void CopyShardings(FuncOp function, DimSpan wanted, FuncOp gradient) {
  if (const mlir::Attribute mesh = function->getAttr(kMeshAttr)) gradient->setAttr(kMeshAttr, mesh);
  unsigned next = 0;
  for (; next < function.getNumArguments(); ++next)
    gradient.setArgAttrs(next, function.getArgAttrDict(next));
  for (const auto [index, type] : llvm::enumerate(function.getResultTypes())) {
    if (!mlir::isa<mlir::FloatType>(mlir::cast<mlir::ShapedType>(type).getElementType())) continue;
    if (const mlir::Attribute sharding = function.getResultAttr(index, kShardingAttr))
      gradient.setArgAttr(next, kShardingAttr, sharding);
    ++next;
  }
  for (const auto [index, argument] : llvm::enumerate(wanted)) {
    if (const mlir::Attribute sharding = function.getArgAttr(argument, kShardingAttr))
      gradient.setResultAttr(index, kShardingAttr, sharding);
  }
}

absl::Status AddGradient(FuncOp function, Dims wanted, mlir::SymbolTable& symbols) {
  const std::string name = function.getName().str() + "_gradient";
  if (symbols.lookup(name) != nullptr) return InvalidArgument("the name ", name, " is taken");
  KEEN_ASSIGN_OR_RETURN(const Program forward, ForwardProgram(function));
  const int64_t count = function.getNumArguments();
  for (const int64_t position : wanted) {
    if (position < 0 || position >= count)
      return InvalidArgument("there is no argument ", position, " among ", count);
  }
  if (wanted.empty()) {
    llvm::copy_if(Sequence(count), std::back_inserter(wanted),
                  [&](int64_t position) { return IsFloat(forward.inputs[position].dtype); });
  }
  KEEN_ASSIGN_OR_RETURN(const Program backward, GradientProgram(forward, wanted));

  const mlir::OwningOpRef<mlir::ModuleOp> module = ToModule(backward, function.getLoc());
  FuncOp gradient = FirstFunctionOf(*module);
  gradient->remove();
  gradient.setName(name);
  RestoreDenseConstants(function, gradient);
  CopyShardings(function, wanted, gradient);
  symbols.insert(gradient, std::next(function->getIterator()));
  return absl::OkStatus();
}

struct DifferentiatePass : impl::DifferentiatePassBase<DifferentiatePass> {
  using DifferentiatePassBase::DifferentiatePassBase;

  void runOnOperation() override {
    const auto chosen = llvm::filter_to_vector(getOperation().getOps<FuncOp>(), [&](FuncOp each) {
      return function.empty() ? !each.isDeclaration() : each.getName() == function;
    });
    if (chosen.empty() && !function.empty()) {
      mlir::emitError(getOperation().getLoc(), "there is no function named ") << function;
      return signalPassFailure();
    }
    if (mlir::failed(InlineCalls(getOperation()))) return signalPassFailure();
    mlir::SymbolTable symbols(getOperation());
    for (FuncOp each : chosen) {
      const absl::Status status =
          AddGradient(each, Dims(arguments.begin(), arguments.end()), symbols);
      if (status.ok()) continue;
      each.emitOpError("cannot be differentiated: ") << std::string(status.message());
      return signalPassFailure();
    }
  }
};

}  // namespace

void RegisterDifferentiatePass() { registerDifferentiationPasses(); }

}  // namespace keen::ir
