#include "dialects/keen/differentiation/passes.h"
#include "dialects/keen/ir/program_conversion.h"
#include "dialects/keen/ir/sharding.h"
#include "lib/ops/gradient_program.h"
#include "lib/support/status.h"

namespace keen::ir {

#define GEN_PASS_DEF_DIFFERENTIATEPASS
#include "dialects/keen/differentiation/passes.h.inc"

namespace {

#define GEN_PASS_REGISTRATION
#include "dialects/keen/differentiation/passes.h.inc"

using mlir::func::FuncOp;

Dims FloatInputs(const Program& program) {
  Dims positions;
  for (const auto [position, type] : llvm::enumerate(program.inputs)) {
    if (IsFloat(type.dtype)) positions.push_back(position);
  }
  return positions;
}

absl::Status AddGradient(FuncOp function, Dims wanted, mlir::SymbolTable& symbols) {
  const std::string name = function.getName().str() + "_gradient";
  if (symbols.lookup(name) != nullptr) return InvalidArgument("the name ", name, " is taken");
  KEEN_ASSIGN_OR_RETURN(const Program forward, ToProgram(function));
  if (wanted.empty()) wanted = FloatInputs(forward);
  KEEN_ASSIGN_OR_RETURN(const Program backward, GradientProgram(forward, wanted));

  mlir::OwningOpRef<mlir::ModuleOp> module = ToModule(backward, *function.getContext());
  FuncOp gradient = *module->getOps<FuncOp>().begin();
  gradient->remove();
  gradient.setName(name);
  // What it recomputes may need the mesh.
  for (const llvm::StringRef attribute : {kMeshAttr, kPartitionedAttr}) {
    if (const mlir::Attribute value = function->getAttr(attribute))
      gradient->setAttr(attribute, value);
  }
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
