#include "lib/compiler/gpu/ptx_compiler.h"

#include <mutex>

#include "lib/compiler/llvm_steps.h"
#include "lib/support/status.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/TargetSelect.h"
#include "mlir/ExecutionEngine/OptUtils.h"

// The toolkit's libdevice is part of the library, since users need not have the toolkit.
asm(R"(.pushsection .rodata
       .balign 16
       .hidden keen_libdevice_begin, keen_libdevice_end
       .globl keen_libdevice_begin, keen_libdevice_end
       keen_libdevice_begin: .incbin ")" KEEN_LIBDEVICE R"("
       keen_libdevice_end:
       .popsection)");
extern "C" [[gnu::visibility("hidden")]] const char keen_libdevice_begin[], keen_libdevice_end[];

namespace keen::compiler {
namespace {

// The oldest version that has sm_90. Drivers since CUDA 11.8 read it.
constexpr char kPtxVersion[] = "+ptx78";

absl::StatusOr<std::unique_ptr<llvm::TargetMachine>> CreateMachine(int architecture) {
  static std::once_flag initialized;
  std::call_once(initialized, [] {
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
  });
  return CreateTargetMachine("nvptx64-nvidia-cuda", absl::StrCat("sm_", architecture), kPtxVersion,
                             std::nullopt, llvm::CodeGenOptLevel::Default);
}

bool LinkLibdevice(llvm::Module& module) {
  const auto is_of_libdevice = [](const llvm::GlobalValue& value) {
    return value.getName().starts_with("__");
  };
  if (llvm::none_of(module.functions(), is_of_libdevice)) return true;
  const llvm::StringRef bytes(keen_libdevice_begin, keen_libdevice_end - keen_libdevice_begin);
  auto libdevice = llvm::getLazyBitcodeModule({bytes, "libdevice"}, module.getContext());
  if (!libdevice) {
    llvm::consumeError(libdevice.takeError());
    return false;
  }
  (*libdevice)->setTargetTriple(module.getTargetTriple());
  (*libdevice)->setDataLayout(module.getDataLayout());
  if (llvm::Linker::linkModules(module, std::move(*libdevice), llvm::Linker::LinkOnlyNeeded))
    return false;
  for (llvm::Function& function : module) {
    if (function.isDeclaration() || function.hasKernelCallingConv()) continue;
    function.setLinkage(llvm::GlobalValue::InternalLinkage);
    function.removeFnAttr(llvm::Attribute::NoInline);
    function.addFnAttr(llvm::Attribute::AlwaysInline);
  }
  return true;
}

llvm::Value* ConvertInAssembly(llvm::IRBuilder<>& builder, llvm::Value* scalar) {
  const bool widens = scalar->getType()->isHalfTy();
  llvm::Type* from = widens ? builder.getInt16Ty() : builder.getFloatTy();
  llvm::Type* to = widens ? builder.getFloatTy() : builder.getInt16Ty();
  llvm::CallInst* call = builder.CreateCall(
      llvm::InlineAsm::get(llvm::FunctionType::get(to, {from}, false),
                           widens ? "cvt.f32.f16 $0, $1;" : "cvt.rn.f16.f32 $0, $1;",
                           widens ? "=f,h" : "=h,f", /*hasSideEffects=*/false),
      builder.CreateBitCast(scalar, from));
  call->setDoesNotAccessMemory();
  call->setDoesNotThrow();
  call->addFnAttr(llvm::Attribute::WillReturn);
  return widens ? call : builder.CreateBitCast(call, builder.getHalfTy());
}

// LLVM would turn arithmetic next to a conversion of f16 into f16's own, and flush its denormals
// along with those of f32. It cannot see through assembly.
void HideConversionsOfF16(llvm::Function& function) {
  const auto is_f16 = [](llvm::Value* value) {
    return value->getType()->getScalarType()->isHalfTy();
  };
  for (llvm::Instruction& op : llvm::make_early_inc_range(llvm::instructions(function))) {
    if (!llvm::isa<llvm::FPExtInst, llvm::FPTruncInst>(op) ||
        (!is_f16(&op) && !is_f16(op.getOperand(0))))
      continue;
    llvm::IRBuilder<> builder(&op);
    llvm::Value* source = op.getOperand(0);
    auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(op.getType());
    llvm::Value* result =
        vector != nullptr ? llvm::PoisonValue::get(vector) : ConvertInAssembly(builder, source);
    for (unsigned lane = 0; vector != nullptr && lane < vector->getNumElements(); ++lane) {
      result = builder.CreateInsertElement(
          result, ConvertInAssembly(builder, builder.CreateExtractElement(source, lane)), lane);
    }
    op.replaceAllUsesWith(result);
    op.eraseFromParent();
  }
}

// As on the CPU, though a GPU always keeps the denormals of f64.
void FlushDenormals(llvm::Module& module) {
  module.addModuleFlag(llvm::Module::Override, "nvvm-reflect-ftz", 1);
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    function.addFnAttr("denormal-fp-math-f32", "preserve-sign,preserve-sign");
    HideConversionsOfF16(function);
  }
}

}  // namespace

absl::StatusOr<std::string> CompileToPtx(mlir::Operation* module, int compute_capability) {
  if (compute_capability < 80)
    return InvalidArgument("the compute capability is ", compute_capability,
                           "; expected at least 80");
  KEEN_ASSIGN_OR_RETURN(const auto machine, CreateMachine(PtxArchitectureFor(compute_capability)));
  llvm::LLVMContext context;
  KEEN_ASSIGN_OR_RETURN(const auto translated, TranslateToLlvm(module, *machine, context));
  if (!LinkLibdevice(*translated)) return absl::InternalError("cannot link libdevice");
  FlushDenormals(*translated);
  if (llvm::Error error = mlir::makeOptimizingTransformer(2, 0, machine.get())(translated.get()))
    return absl::InternalError(llvm::toString(std::move(error)));
  return GenerateCode(*translated, *machine, llvm::CodeGenFileType::AssemblyFile);
}

}  // namespace keen::compiler
