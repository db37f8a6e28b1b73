#include "lib/compiler/workbench.h"

#include <vector>

#include "dialects/keen/ir/locations.h"
#include "lib/compiler/resource_guard.h"
#include "lib/support/mutex.h"
#include "lib/support/status.h"
#include "mlir/IR/Verifier.h"

namespace keen::compiler {
namespace {

constexpr size_t kMaxOpsSeen = 200000;
constexpr size_t kMaxIdleBenches = 4;

struct IdleBenches {
  static IdleBenches& Get() {
    static auto* idle = new IdleBenches;
    return *idle;
  }

  Mutex mutex;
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
  thread_local const EndOfThreadWatch after_caches_of_uniquers;
  // The constructor's argument leaves the uniquers with their locks and their caches by thread.
  context_.disableMultithreading();
  context_.printOpOnDiagnostic(false);
  context_.getDiagEngine().registerHandler([this](mlir::Diagnostic& diagnostic) {
    const auto [op, node] = ir::OriginOf(diagnostic.getLocation());
    if (!diagnostics_.empty()) diagnostics_ += "; ";
    if (node != nullptr) absl::StrAppend(&diagnostics_, node, ": ");
    if (op != nullptr) absl::StrAppend(&diagnostics_, op, ": ");
    diagnostics_ += diagnostic.str();
  });
}

mlir::PassManager& Workbench::Pipeline(AddPasses add_passes) {
  const auto [entry, is_new] = pipelines_.try_emplace(add_passes, &context_);
  mlir::PassManager& pipeline = entry->second;
  if (!is_new) return pipeline;
  add_passes(pipeline);
  mlir::DialectRegistry registry;
  pipeline.getDependentDialects(registry);
  context_.appendDialectRegistry(registry);
  context_.loadAllAvailableDialects();
  return pipeline;
}

void Workbench::CountWork(mlir::ModuleOp module) {
  module->walk([&](mlir::Operation*) { ++ops_seen_; });
}

absl::Status Workbench::Run(mlir::PassManager& passes, mlir::ModuleOp module) {
  CountWork(module);
  diagnostics_.clear();
  if (mlir::succeeded(passes.run(module))) return absl::OkStatus();
  return Error(absl::StatusCode::kInternal, "the compiler failed: ", diagnostics_);
}

absl::Status Workbench::Verify(mlir::ModuleOp module) {
  diagnostics_.clear();
  if (mlir::succeeded(mlir::verify(module))) return absl::OkStatus();
  return Error(absl::StatusCode::kInternal, "the compiler wrote invalid IR: ", diagnostics_);
}

}  // namespace keen::compiler
