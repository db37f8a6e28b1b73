#include "lib/compiler/gpu/thread.h"

#include "lib/compiler/gpu/passes.h"
#include "lib/exec/gpu_executable.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/NVVM/NVVMToLLVMIRTranslation.h"

namespace keen::compiler {
namespace {

namespace gpu = mlir::gpu;
namespace LLVM = mlir::LLVM;
namespace NVVM = mlir::NVVM;

constexpr unsigned kSharedAddressSpace = 3;

template <typename Op, typename... Arguments>
Op Make(mlir::OpBuilder& builder, Arguments&&... arguments) {
  return Op::create(builder, builder.getUnknownLoc(), std::forward<Arguments>(arguments)...);
}

// A builder before the return of a new kernel.
mlir::OpBuilder StartKernel(mlir::OpBuilder builder, const std::string& name) {
  const mlir::Type table = LLVM::LLVMPointerType::get(builder.getContext());
  auto kernel = Make<gpu::GPUFuncOp>(builder, name, builder.getFunctionType({table}, {}));
  kernel->setAttr(gpu::GPUDialect::getKernelFuncAttrName(), builder.getUnitAttr());
  kernel.setKnownBlockSizeAttr(builder.getDenseI32ArrayAttr({kThreadsPerBlock, 1, 1}));
  builder.setInsertionPointToStart(&kernel.front());
  builder.setInsertionPoint(Make<gpu::ReturnOp>(builder));
  return builder;
}

template <typename IdOp>
Val Coordinate(Simd& simd) {
  mlir::OpBuilder& builder = simd.builder();
  const mlir::Value id = Make<IdOp>(builder, gpu::Dimension::x);
  return {&simd, Make<mlir::arith::IndexCastUIOp>(builder, builder.getI32Type(), id), DType::kU32};
}

}  // namespace

void RegisterGpuDialects(mlir::DialectRegistry& registry) {
  Simd::RegisterDialects(registry);
  registry.insert<mlir::cf::ControlFlowDialect, gpu::GPUDialect, NVVM::NVVMDialect>();
  mlir::registerBuiltinDialectTranslation(registry);
  mlir::registerLLVMDialectTranslation(registry);
  mlir::registerNVVMDialectTranslation(registry);
}

mlir::OpBuilder GpuThread::StartModule(mlir::ModuleOp module) {
  mlir::OpBuilder builder = mlir::OpBuilder::atBlockEnd(module.getBody());
  return mlir::OpBuilder::atBlockEnd(Make<gpu::GPUModuleOp>(builder, kModuleName).getBody());
}

GpuThread::GpuThread(mlir::OpBuilder module, const std::string& name, int argument_count)
    : module_(module),
      name_(name),
      simd_(StartKernel(module, name), {.has_fma_and_conversions = true, .is_gpu = true},
            argument_count),
      number_(Coordinate<gpu::ThreadIdOp>(simd_)),
      block_(Coordinate<gpu::BlockIdOp>(simd_)) {}

Pointer GpuThread::Shared(DType dtype, int64_t count) {
  const auto type = LLVM::LLVMArrayType::get(module_.getI8Type(), count * ByteWidth(dtype));
  auto global = Make<LLVM::GlobalOp>(module_, type, /*isConstant=*/false, LLVM::Linkage::Internal,
                                     absl::StrCat(name_, "_shared", shared_count_++),
                                     mlir::Attribute(), kGpuAlignment, kSharedAddressSpace);
  mlir::OpBuilder& builder = simd_.builder();
  const mlir::Value address = Make<LLVM::AddressOfOp>(builder, global);
  return {&simd_,
          Make<LLVM::AddrSpaceCastOp>(builder, LLVM::LLVMPointerType::get(builder.getContext()),
                                      address),
          dtype};
}

void GpuThread::Barrier() { Make<gpu::BarrierOp>(simd_.builder()); }

// A shuffle moves 32 bits.
Val GpuThread::FromPartner(Val value, int mask) {
  if (ByteWidth(value.dtype) < 4)
    return simd_.Cast(FromPartner(simd_.Cast(value, DType::kU32), mask), value.dtype);
  if (ByteWidth(value.dtype) == 8) {
    const Val bits = simd_.Bitcast(value, DType::kU64);
    const auto half = [&](Val word) {
      return simd_.Cast(FromPartner(simd_.Cast(word, DType::kU32), mask), DType::kU64);
    };
    const Val low = half(bits);
    return simd_.Bitcast(low | (half(bits >> 32) << 32), value.dtype);
  }
  constexpr int kWholeWarp = 32;
  value.value =
      Make<gpu::ShuffleOp>(simd_.builder(), value.value, mask, kWholeWarp, gpu::ShuffleMode::XOR)
          .getShuffleResult();
  return value;
}

Vals GpuThread::MultiplyOnTensorCores(DType dtype, const Vals& lhs, const Vals& rhs,
                                      const Vals& sums) {
  mlir::OpBuilder& builder = simd_.builder();
  const auto values_of = [&](const Vals& vals) {
    return llvm::map_to_vector(vals, [&](const Val& val) -> mlir::Value {
      if (dtype != DType::kF16 || val.dtype == DType::kF32) return val.value;
      return Make<LLVM::BitcastOp>(builder, mlir::VectorType::get(2, builder.getF16Type()),
                                   val.value);
    });
  };
  const auto left = values_of(lhs);
  const auto right = values_of(rhs);
  const NVVM::MMATypes half = dtype == DType::kF16 ? NVVM::MMATypes::f16 : NVVM::MMATypes::bf16;
  const auto result = LLVM::LLVMStructType::getLiteral(
      builder.getContext(), llvm::SmallVector<mlir::Type>(sums.size(), builder.getF32Type()));
  const mlir::Value product = Make<NVVM::MmaOp>(
      builder, result, left, right, values_of(sums), llvm::ArrayRef<int64_t>{16, 8, 16},
      std::nullopt, std::nullopt, std::array{half, half},
      std::array{NVVM::MMALayout::row, NVVM::MMALayout::col});
  Vals added = sums;
  for (const auto [i, sum] : llvm::enumerate(added))
    sum.value = Make<LLVM::ExtractValueOp>(builder, product, static_cast<int64_t>(i));
  return added;
}

}  // namespace keen::compiler
