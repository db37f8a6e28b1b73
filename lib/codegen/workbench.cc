#include "lib/codegen/workbench.h"

#include <mutex>
#include <vector>

#include "lib/base/status.h"
#include "lib/codegen/cpu/emit.h"
#include "lib/codegen/cpu/passes.h"
#include "lib/codegen/jit/loader.h"

namespace keen::codegen {
namespace {

constexpr size_t kMaxOpsSeen = 200000;
constexpr size_t kMaxIdleBenches = 4;

struct IdleBenches {
  static IdleBenches& Get() {
    static auto* idle = new IdleBenches;
    return *idle;
  }

  std::mutex mutex;
  std::vector<std::unique_ptr<Workbench>> benches;
};

}  // namespace

std::unique_ptr<Workbench, Workbench::Return> Workbench::Borrow() {
  IdleBenches& idle = IdleBenches::Get();
  const std::scoped_lock lock(idle.mutex);
  if (idle.benches.empty()) return std::unique_ptr<Workbench, Return>(new Workbench);
  std::unique_ptr<Workbench, Return> bench(idle.benches.back().release());
  idle.benches.pop_back();
  return bench;
}

void Workbench::Return::operator()(Workbench* bench) const {
  std::unique_ptr<Workbench> owned(bench);
  IdleBenches& idle = IdleBenches::Get();
  const std::scoped_lock lock(idle.mutex);
  if (bench->ops_seen_ < kMaxOpsSeen && idle.benches.size() < kMaxIdleBenches)
    idle.benches.push_back(std::move(owned));
}

Workbench::Workbench() : context_(mlir::MLIRContext::Threading::DISABLED) {
  context_.printOpOnDiagnostic(false);
  context_.getDiagEngine().registerHandler(
      [this](mlir::Diagnostic& diagnostic) { diagnostics_ += diagnostic.str(); });
}

absl::Status Workbench::Run(mlir::PassManager& passes, mlir::ModuleOp module) {
  module->walk([&](mlir::Operation*) { ++ops_seen_; });
  diagnostics_.clear();
  if (mlir::succeeded(passes.run(module))) return absl::OkStatus();
  return Error(absl::StatusCode::kInternal, "the compiler failed: ", diagnostics_);
}

absl::StatusOr<std::string> Workbench::CompileKernel(const Kernel& kernel, const Schedule& schedule,
                                                     const CpuTarget& target) {
  if (!lower_to_llvm_) {
    mlir::DialectRegistry registry;
    Simd::RegisterDialects(registry);
    ObjectCompiler::RegisterTranslations(registry);
    context_.appendDialectRegistry(registry);
    context_.loadAllAvailableDialects();
    lower_to_llvm_ = std::make_unique<mlir::PassManager>(&context_);
    lower_to_llvm_->addPass(createLowerToLlvmPass());
  }
  mlir::OwningOpRef<mlir::ModuleOp> module =
      mlir::ModuleOp::create(mlir::UnknownLoc::get(&context_));
  Simd simd(mlir::OpBuilder::atBlockEnd(module->getBody()), target, kKernelSymbol,
            static_cast<int>(kernel.arguments.size()));
  EmitKernel(simd, kernel, schedule);
  KEEN_RETURN_IF_ERROR(Run(*lower_to_llvm_, *module));
  return object_compiler_.Compile(*module, target);
}

}  // namespace keen::codegen
