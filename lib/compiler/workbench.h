// What one thread needs to compile: an MLIR context, with pipelines that are built once.
#ifndef KEEN_LIB_COMPILER_WORKBENCH_H_
#define KEEN_LIB_COMPILER_WORKBENCH_H_

#include <map>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "lib/compiler/cpu/object_compiler.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/PassManager.h"

namespace keen::compiler {

class Workbench {
 public:
  // A context never frees a type or an attribute, so a bench is not lent again once it has done a
  // fixed amount of work.
  struct Return {
    void operator()(Workbench* bench) const;
  };
  static std::unique_ptr<Workbench, Return> Borrow();

  mlir::MLIRContext& context() { return context_; }
  ObjectCompiler& object_compiler() { return object_compiler_; }

  // A pipeline that is built once, with the dialects loaded that its passes depend on.
  using AddPasses = void (*)(mlir::OpPassManager&);
  mlir::PassManager& Pipeline(AddPasses add_passes);

  // Counts a module towards the bench's work. Run does so itself.
  void CountWork(mlir::ModuleOp module);
  // What MLIR reports goes into the status, and is never printed.
  absl::Status Run(mlir::PassManager& passes, mlir::ModuleOp module);
  absl::Status Verify(mlir::ModuleOp module);
  // What MLIR has reported during the latest of those, remarks included.
  const std::string& diagnostics() const { return diagnostics_; }

 private:
  Workbench();

  mlir::MLIRContext context_;
  std::map<AddPasses, mlir::PassManager> pipelines_;  // A warm process has none.
  ObjectCompiler object_compiler_;
  std::string diagnostics_;
  size_t ops_seen_ = 0;
};

}  // namespace keen::compiler

#endif  // KEEN_LIB_COMPILER_WORKBENCH_H_
