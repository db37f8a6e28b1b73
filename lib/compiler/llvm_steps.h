// The steps through LLVM that both back ends take. What LLVM reports is never printed.
#ifndef KEEN_LIB_COMPILER_LLVM_STEPS_H_
#define KEEN_LIB_COMPILER_LLVM_STEPS_H_

#include <initializer_list>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "llvm/IR/Module.h"
#include "llvm/Pass.h"
#include "llvm/Target/TargetMachine.h"

namespace mlir {
class Operation;
}

namespace keen::compiler {

// A machine that fuses a product with an addition only where the kernel says so. Its target must
// have been initialised.
absl::StatusOr<std::unique_ptr<llvm::TargetMachine>> CreateTargetMachine(
    llvm::StringRef triple, llvm::StringRef cpu, llvm::StringRef features,
    std::optional<llvm::Reloc::Model> relocation, llvm::CodeGenOptLevel level);

// `module` is in the LLVM dialect. `context` is new, and must outlive the result.
absl::StatusOr<std::unique_ptr<llvm::Module>> TranslateToLlvm(mlir::Operation* module,
                                                              const llvm::TargetMachine& machine,
                                                              llvm::LLVMContext& context);

// The contents of the file. Takes over `first_passes`, and runs them before the machine's own,
// of which it leaves out `skipped_pass`.
absl::StatusOr<std::string> GenerateCode(llvm::Module& module, llvm::TargetMachine& machine,
                                         llvm::CodeGenFileType type,
                                         std::initializer_list<llvm::Pass*> first_passes = {},
                                         llvm::AnalysisID skipped_pass = nullptr);

}  // namespace keen::compiler

#endif  // KEEN_LIB_COMPILER_LLVM_STEPS_H_
