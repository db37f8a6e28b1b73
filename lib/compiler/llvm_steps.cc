#include "lib/compiler/llvm_steps.h"

#include "lib/compiler/resource_guard.h"
#include "lib/support/options.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Verifier.h"
#include "llvm/MC/TargetRegistry.h"
#include "mlir/Target/LLVMIR/Export.h"

namespace keen::compiler {
namespace {

// LLVM's own switches for passes hold for the whole process.
class PassesWithout : public llvm::legacy::PassManager {
 public:
  explicit PassesWithout(llvm::AnalysisID skipped) : skipped_(skipped) {}

  void add(llvm::Pass* pass) override {
    std::unique_ptr<llvm::Pass> owned(pass);
    if (pass->getPassID() != skipped_) PassManager::add(owned.release());
  }

 private:
  llvm::AnalysisID skipped_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<llvm::TargetMachine>> CreateTargetMachine(
    llvm::StringRef triple, llvm::StringRef cpu, llvm::StringRef features,
    std::optional<llvm::Reloc::Model> relocation, llvm::CodeGenOptLevel level) {
  const llvm::Triple parsed(triple);
  std::string error;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(parsed, error);
  if (target == nullptr) return absl::InternalError(error);
  llvm::TargetOptions options;
  options.AllowFPOpFusion = llvm::FPOpFusion::Standard;
  return std::unique_ptr<llvm::TargetMachine>(target->createTargetMachine(
      parsed, cpu, features, options, relocation, llvm::CodeModel::Small, level));
}

absl::StatusOr<std::unique_ptr<llvm::Module>> TranslateToLlvm(mlir::Operation* module,
                                                              const llvm::TargetMachine& machine,
                                                              llvm::LLVMContext& context) {
  thread_local const EndOfThreadWatch after_cache_of_llvm_types;
  context.setDiscardValueNames(true);
  context.setDiagnosticHandlerCallBack([](const llvm::DiagnosticInfo*, void*) {});
  std::unique_ptr<llvm::Module> translated =
      mlir::translateModuleToLLVMIR(module, context, "kernel", /*disableVerification=*/true);
  if (!translated) return absl::InternalError("cannot translate a kernel to LLVM IR");
  translated->setTargetTriple(machine.getTargetTriple());
  translated->setDataLayout(machine.createDataLayout());
  std::string problems;
  llvm::raw_string_ostream report(problems);
  if (CurrentOptions().verify && llvm::verifyModule(*translated, &report))
    return absl::InternalError("a kernel's LLVM IR is invalid: " + problems);
  return translated;
}

absl::StatusOr<std::string> GenerateCode(llvm::Module& module, llvm::TargetMachine& machine,
                                         llvm::CodeGenFileType type,
                                         std::initializer_list<llvm::Pass*> first_passes,
                                         llvm::AnalysisID skipped_pass) {
  llvm::SmallString<0> code;
  llvm::raw_svector_ostream stream(code);
  PassesWithout passes(skipped_pass);
  passes.add(llvm::createTargetTransformInfoWrapperPass(machine.getTargetIRAnalysis()));
  for (llvm::Pass* pass : first_passes) passes.add(pass);
  if (machine.addPassesToEmitFile(passes, stream, nullptr, type))
    return absl::InternalError("LLVM cannot write code for this machine");
  passes.run(module);
  if (module.getContext().getDiagHandlerPtr()->HasErrors)
    return absl::InternalError("LLVM could not compile a kernel");
  return std::string(code);
}

}  // namespace keen::compiler
