#include "lib/codegen/cpu/object_compiler.h"

#include <mutex>

#include "lib/base/status.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/Transforms/InstCombine/InstCombine.h"
#include "llvm/Transforms/Scalar.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Export.h"

namespace keen::codegen {
namespace {

// Asking takes several CPUID instructions, each of which traps in a virtual machine.
llvm::StringRef HostCpuName() {
  static const llvm::StringRef name = llvm::sys::getHostCPUName();
  return name;
}

std::unique_ptr<llvm::TargetMachine> CreateMachine() {
  static std::once_flag initialized;
  std::call_once(initialized, [] {
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
  });
  const llvm::Triple triple("x86_64-unknown-linux-gnu");
  std::string error;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(triple, error);
  if (target == nullptr) return nullptr;
  llvm::TargetOptions options;
  options.AllowFPOpFusion = llvm::FPOpFusion::Standard;  // only where the kernel says so
  return std::unique_ptr<llvm::TargetMachine>(
      target->createTargetMachine(triple, "x86-64", "", options, llvm::Reloc::PIC_,
                                  llvm::CodeModel::Small, llvm::CodeGenOptLevel::Less));
}

void SetAttributes(llvm::Function& function, const CpuTarget& target) {
  const std::string vector_bits = std::to_string(8 * target.vector_bytes);
  function.addFnAttr("target-cpu", target.llvm_name);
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
  return absl::StrCat(target.llvm_name, " tuned for ", HostCpuName().str());
}

absl::StatusOr<std::string> ObjectCompiler::Compile(mlir::Operation* module,
                                                    const CpuTarget& target) {
  if (!machine_) machine_ = CreateMachine();
  llvm::LLVMContext context;
  context.setDiscardValueNames(true);
  context.setDiagnosticHandlerCallBack([](const llvm::DiagnosticInfo*, void*) {});
  const std::unique_ptr<llvm::Module> translated =
      mlir::translateModuleToLLVMIR(module, context, "kernel", /*disableVerification=*/true);
  if (!machine_ || !translated) return absl::InternalError("cannot translate a kernel to LLVM IR");
  translated->setTargetTriple(machine_->getTargetTriple());
  translated->setDataLayout(machine_->createDataLayout());
  for (llvm::Function& function : *translated) {
    if (!function.isDeclaration()) SetAttributes(function, target);
  }

  // The code is vectorised and tiled already. More passes would double the time and gain nothing.
  llvm::SmallString<0> object;
  llvm::raw_svector_ostream stream(object);
  llvm::legacy::PassManager passes;
  passes.add(llvm::createTargetTransformInfoWrapperPass(machine_->getTargetIRAnalysis()));
  passes.add(llvm::createEarlyCSEPass());
  passes.add(llvm::createInstructionCombiningPass());

  passes.add(llvm::createCFGSimplificationPass());
  if (machine_->addPassesToEmitFile(passes, stream, nullptr, llvm::CodeGenFileType::ObjectFile)) {
    return absl::InternalError("LLVM cannot write object files");
  }
  passes.run(*translated);
  if (context.getDiagHandlerPtr()->HasErrors)
    return absl::InternalError("LLVM could not compile a kernel");
  return std::string(object);
}

}  // namespace keen::codegen
