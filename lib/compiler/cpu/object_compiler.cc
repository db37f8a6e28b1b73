#include "lib/compiler/cpu/object_compiler.h"

#include <mutex>

#include "lib/compiler/llvm_steps.h"
#include "lib/support/status.h"
#include "llvm/CodeGen/Passes.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/Transforms/InstCombine/InstCombine.h"
#include "llvm/Transforms/Scalar.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"

namespace keen::compiler {
namespace {

// Asking takes several CPUID instructions, each of which traps in a virtual machine.
llvm::StringRef HostCpuName() {
  static const llvm::StringRef name = llvm::sys::getHostCPUName();
  return name;
}

absl::StatusOr<std::unique_ptr<llvm::TargetMachine>> CreateMachine() {
  static std::once_flag initialized;
  std::call_once(initialized, [] {
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
  });
  return CreateTargetMachine("x86_64-unknown-linux-gnu", "x86-64", "", llvm::Reloc::PIC_,
                             llvm::CodeGenOptLevel::Less);
}

void SetAttributes(llvm::Function& function, const CpuTarget& target) {
  const std::string vector_bits = std::to_string(8 * target.vector_bytes);
  function.addFnAttr("target-cpu", target.llvm_name);
  function.addFnAttr("target-features", target.Features());
  function.addFnAttr("tune-cpu", HostCpuName());
  function.addFnAttr("prefer-vector-width", vector_bits);
  function.addFnAttr("min-legal-vector-width", vector_bits);
  function.addFnAttr("denormal-fp-math", "preserve-sign,preserve-sign");
  // Or LLVM would turn calls of libm into calls of other functions, which the loader lacks.
  function.addFnAttr("no-builtins");
  function.addFnAttr(llvm::Attribute::NoUnwind);
}

}  // namespace

ObjectCompiler::ObjectCompiler() = default;
ObjectCompiler::~ObjectCompiler() = default;

void ObjectCompiler::RegisterTranslations(mlir::DialectRegistry& registry) {
  mlir::registerBuiltinDialectTranslation(registry);
  mlir::registerLLVMDialectTranslation(registry);
}

std::string ObjectCompiler::Describe(const CpuTarget& target) {
  return absl::StrCat(target.llvm_name, target.Features(), " tuned for ", HostCpuName().str());
}

absl::StatusOr<std::string> ObjectCompiler::Compile(mlir::Operation* module,
                                                    const CpuTarget& target, bool keeps_order) {
  if (!machine_) {
    KEEN_ASSIGN_OR_RETURN(machine_, CreateMachine());
  }
  llvm::LLVMContext context;
  KEEN_ASSIGN_OR_RETURN(const auto translated, TranslateToLlvm(module, *machine_, context));
  for (llvm::Function& function : *translated) {
    if (!function.isDeclaration()) SetAttributes(function, target);
  }

  // LLVM's scheduler would save registers by pulling interleaved vectors apart again.
  const llvm::AnalysisID skipped = keeps_order ? &llvm::MachineSchedulerID : nullptr;
  // The code is vectorised and tiled already. More passes would double the time and gain nothing.
  return GenerateCode(*translated, *machine_, llvm::CodeGenFileType::ObjectFile,
                      {llvm::createEarlyCSEPass(), llvm::createInstructionCombiningPass(),
                       llvm::createCFGSimplificationPass()},
                      skipped);
}

}  // namespace keen::compiler
