// LLVM's part: from the LLVM dialect to an object file.
#ifndef KEEN_LIB_COMPILER_CPU_OBJECT_COMPILER_H_
#define KEEN_LIB_COMPILER_CPU_OBJECT_COMPILER_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "lib/compiler/cpu/target.h"

namespace llvm {
class TargetMachine;
}
namespace mlir {
class DialectRegistry;
class Operation;
}  // namespace mlir

namespace keen::compiler {

// For one thread at a time.
class ObjectCompiler {
 public:
  ObjectCompiler();
  ~ObjectCompiler();

  static void RegisterTranslations(mlir::DialectRegistry& registry);
  // All of the machine that the code depends on.
  static std::string Describe(const CpuTarget& target);

  absl::StatusOr<std::string> Compile(mlir::Operation* module, const CpuTarget& target,
                                      bool keeps_order);

 private:
  std::unique_ptr<llvm::TargetMachine> machine_;
};

}  // namespace keen::compiler

#endif  // KEEN_LIB_COMPILER_CPU_OBJECT_COMPILER_H_
