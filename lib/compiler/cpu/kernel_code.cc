#include "lib/compiler/cpu/kernel_code.h"

#include "absl/cleanup/cleanup.h"
#include "lib/compiler/cpu/emit.h"
#include "lib/compiler/cpu/passes.h"
#include "lib/compiler/dump.h"
#include "lib/compiler/jit/loader.h"
#include "lib/compiler/jit/perf_map.h"
#include "lib/compiler/kernel/replace_fusions.h"
#include "lib/compiler/resource_guard.h"
#include "lib/compiler/workbench.h"
#include "lib/support/lru_cache.h"
#include "lib/support/statistics.h"

namespace keen::compiler {
namespace {

constexpr size_t kMaxCachedCodes = 4096;
constexpr double kCostPerKernel = 8e6;
constexpr double kCostPerInstruction = 2e5;

constexpr ir::Stage kLowering = {
    "llvm", [](mlir::OpPassManager& passes) { passes.addPass(createLowerToLlvmPass()); }};

absl::StatusOr<KernelRef> Load(const KernelRequest& request, absl::string_view object) {
  KEEN_ASSIGN_OR_RETURN(std::shared_ptr<const LoadedKernel> loaded, LoadKernel(object));
  if (CurrentOptions().perf_map) AddToPerfMap(*loaded, object, request.name);
  return loaded;
}

}  // namespace

std::shared_ptr<KernelCode> KernelCode::For(const GenericKernel& generic, const Schedule& schedule,
                                            const CpuTarget& target, const std::string& name) {
  static auto* codes = new LruCache<std::string, KernelCode>(kMaxCachedCodes);
  const std::string key =
      absl::StrCat(PlanGeneration(), target.llvm_name, schedule.ToString(), generic.form->text);
  if (std::shared_ptr<KernelCode> known = codes->Find(key)) return known;
  return codes->Insert(key, std::make_shared<KernelCode>(generic, schedule, target, name), 1);
}

KernelCode::KernelCode(const GenericKernel& generic, Schedule schedule, const CpuTarget& target,
                       std::string name)
    : form_(generic.form),
      schedule_(std::move(schedule)),
      target_(target),
      name_(std::move(name)),
      is_generic_(!generic.parameters.empty()),
      cost_(kCostPerKernel + kCostPerInstruction * BodyCost(form_->kernel)) {}

KEEN_CpuKernel KernelCode::function() const {
  return static_cast<const LoadedKernel*>(loaded_.get())->function;
}

absl::StatusOr<std::string> KernelCode::CompileObject() const {
  const auto bench = Workbench::Borrow();
  mlir::PassManager& lowering = bench->Pipeline(kLowering.add_passes);
  mlir::OwningOpRef<mlir::ModuleOp> module =
      mlir::ModuleOp::create(mlir::UnknownLoc::get(&bench->context()));
  EmitKernel(mlir::OpBuilder::atBlockEnd(module->getBody()), KEEN_KERNEL_SYMBOL, form_->kernel,
             schedule_, target_);
  if (CurrentOptions().verify) KEEN_RETURN_IF_ERROR(bench->Verify(*module));
  KEEN_RETURN_IF_ERROR(bench->Run(lowering, *module));
  return bench->object_compiler().Compile(*module, target_, schedule_.interleaves);
}

absl::Status KernelCode::CompileUnclaimed(absl::Span<KernelCode* const> codes, int threads) {
  std::vector<KernelCode*> claimed;
  claimed.reserve(codes.size());
  State outcome = State::kMissing;
  const absl::Cleanup release = [&] {
    for (KernelCode* code : claimed) {
      code->state_.store(outcome, std::memory_order_release);
      code->state_.notify_all();
    }
  };
  std::vector<KernelRequest> requests;
  for (KernelCode* code : codes) {
    State missing = State::kMissing;
    if (!code->state_.compare_exchange_strong(missing, State::kClaimed)) continue;
    claimed.push_back(code);
    requests.push_back({absl::StrCat(ObjectCompiler::Describe(code->target_), "\n",
                                     code->schedule_.ToString(), "\n", code->form_->text),
                        code->name_, code->is_generic_, [code] { return code->CompileObject(); }});
  }
  if (claimed.empty()) return absl::OkStatus();
  const auto loaded = CompileGuarded<std::vector<KernelRef>>(
      0, threads, [&](int granted) { return FindKernels(requests, Load, granted); });
  if (!loaded.ok()) Count(KEEN_COUNTER_FAILED_COMPILATIONS);
  if (absl::IsResourceExhausted(loaded.status())) return loaded.status();
  for (size_t i = 0; i < claimed.size(); ++i) {
    claimed[i]->status_ = loaded.status();
    if (loaded.ok()) claimed[i]->loaded_ = (*loaded)[i];
  }
  outcome = State::kDone;
  return loaded.status();
}

absl::Status KernelCode::CompileAll(absl::Span<KernelCode* const> codes, int threads) {
  for (KernelCode* code : codes) {
    while (!code->is_done()) {
      KEEN_RETURN_IF_ERROR(CompileUnclaimed(codes, threads));
      code->state_.wait(State::kClaimed);
    }
    KEEN_RETURN_IF_ERROR(code->status_);
  }
  return absl::OkStatus();
}

void KernelCode::Run() {
  CatchExceptions([&] { return CompileUnclaimed({this}, 1); }).IgnoreError();
}

void KernelCode::Want(double nanoseconds, double price, int max_threads) {
  // One run may take longer than to wait for the code.
  const bool compiles_here = max_threads == 1 || nanoseconds > cost_;
  if (unpaid_.fetch_add(nanoseconds) + nanoseconds < price) return;
  urgency += unpaid_.exchange(0);
  compiles_here ? Run() : CompileInBackground(shared_from_this());
}

absl::Status KernelCode::Dump(int dump_id, absl::Span<const Dumped> kernels,
                              const CpuTarget& target) {
  const auto emit_all = [&](mlir::ModuleOp module) {
    for (const auto [number, kernel] : llvm::enumerate(kernels)) {
      Label({EmitKernel(mlir::OpBuilder::atBlockEnd(module.getBody()), KernelName("trace", number),
                        kernel.generic.kernel(), kernel.schedule, target),
             kernel.schedule.ToString()},
            kernel.generic);
    }
  };
  return RunGuarded(0, 1,
                    [&](int) { return DumpKernels(dump_id, "vectorised", emit_all, kLowering); });
}

}  // namespace keen::compiler
