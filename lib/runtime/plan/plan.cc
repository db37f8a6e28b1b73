#include "lib/runtime/plan/plan.h"

#include <algorithm>

#include "lib/compiler/compiler.h"
#include "lib/ir/interpreter/interpreter.h"
#include "lib/runtime/device/residence.h"
#include "lib/runtime/plan/plan_family.h"
#include "lib/support/float_mode.h"
#include "lib/support/lru_cache.h"
#include "lib/support/options.h"
#include "lib/support/profile.h"
#include "lib/support/statistics.h"
#include "lib/support/status.h"

namespace keen {
namespace {

// The cost of compiling, in InterpretationCost's nanoseconds; and that of the passes alone. The
// first lies between the costs with and without a disk cache, on which the choice must not depend.
constexpr double kCompileCostPerPlan = 2e6;
constexpr double kCompileCostPerInstruction = 2e4;
constexpr double kPassCostPerPlan = 5e4;
constexpr double kPassCostPerInstruction = 5e3;
// However small, a trace that has come this often is a loop, and loops should settle early.
constexpr int kMaxInterpretedRuns = 50;
// A plan gets code of its own once generic code has run for this many times the cost of compiling.
constexpr double kGenericCostFactor = 400;
// On an accelerator, after this many runs.
constexpr int64_t kMaxGenericDeviceRuns = 2000;

double CompileCost(const Program& program) {
  return kCompileCostPerPlan + kCompileCostPerInstruction * program.instructions.size();
}

// What is left to pay, given what the family has paid for already or spent on interpreting.
double RemainingCompileCost(const Program& program, const PlanFamily& family) {
  const double passes = kPassCostPerPlan + kPassCostPerInstruction * program.instructions.size();
  if (family.has_generic_code) return passes;
  if (!family.has_changing_shapes()) return CompileCost(program);
  return std::max(passes, CompileCost(program) - family.interpreted_nanoseconds);
}

// Other code can stand in for what does not compile, but that would hide the fault from a test.
bool IsFatal(const absl::Status& compilation) {
  return !compilation.ok() && !absl::IsResourceExhausted(compilation) && CurrentOptions().verify;
}

LruCache<PlanKey, Plan>& Plans() {
  static auto* plans = new LruCache<PlanKey, Plan>(kMaxCachedInstructions);
  return *plans;
}

}  // namespace

// Interprets until that would have cost as much as compiling, which is never worse than twice the
// better choice. Counting work and not time makes every run of a program choose alike.
Plan::Plan(Program program)
    : program_(std::move(program)),
      dump_id_(DumpProgram(program_)),
      family_(PlanFamily::Join(program_)),
      interpretation_cost_(InterpretationCost(program_)),
      runs_before_compiling_(static_cast<int>(std::min<double>(
          RemainingCompileCost(program_, *family_) / interpretation_cost_, kMaxInterpretedRuns))) {}

template <typename Compiler>
auto Plan::CompileWith(Compiler compile, bool may_be_generic, int max_threads) {
  const ScopedFloatMode float_mode(FloatMode::kStandard);
  ProfileSpan span("plan", "plan");
  if (span) {
    span.Add("reason", family_->members > 1 ? "these ops have run before, but on other shapes"
                                            : "these ops, or the values kept of them, are new");
    span.Add("primitives", instruction_count());
  }
  // Each compilation has its own files, so that none replaces code that has run.
  const int dump_id = dump_id_.exchange(-1);
  auto executable =
      compile(CompileOptions{.dump_id = dump_id >= 0 ? dump_id : DumpProgram(program_),
                             .threads = max_threads,
                             .shapes = &family_->shapes,
                             .may_be_generic = may_be_generic});
  if (!executable.ok()) Count(KEEN_COUNTER_FAILED_COMPILATIONS);
  return executable;
}

absl::StatusOr<Executable> Plan::Compile(bool may_be_generic, int max_threads) {
  return CompileWith(
      [&](const CompileOptions& options) { return keen::Compile(program_, options); },
      may_be_generic, max_threads);
}

bool Plan::CompileOnce(int max_threads) {
  const std::scoped_lock lock(mutex_);
  if (has_outcome_.load(std::memory_order_relaxed)) return true;
  executable_ = Compile(family_->has_changing_shapes(), max_threads);
  if (absl::IsResourceExhausted(executable_.status())) return false;
  if (executable_.ok() && executable_->is_generic) {
    family_->has_generic_code = true;
    generic_runs_left_ = static_cast<int64_t>(
        std::min(kGenericCostFactor * CompileCost(program_) / executable_->nanoseconds, 1e9));
  }
  has_outcome_.store(true, std::memory_order_release);
  return true;
}

const absl::StatusOr<Executable>* Plan::Compiled(int max_threads) {
  if (!has_outcome_.load(std::memory_order_acquire) && !CompileOnce(max_threads)) return nullptr;
  if (!executable_.ok() || !executable_->is_generic) return &executable_;
  if (FetchAdd(generic_runs_left_, -1, std::memory_order_relaxed) >= 0) return &executable_;
  std::call_once(specialize_once_,
                 [&] { specialized_ = Compile(/*may_be_generic=*/false, max_threads); });
  return specialized_.ok() || IsFatal(specialized_.status()) ? &specialized_ : &executable_;
}

absl::Status Plan::Run(absl::Span<Buffer* const> inputs, absl::FunctionRef<bool(int)> may_overwrite,
                       int max_threads, absl::Span<Ref<Buffer>> outputs) {
  const JitMode mode = CurrentOptions().jit;
  const bool is_hot = runs_before_compiling_.load(std::memory_order_relaxed) <= 0;
  if (mode == JitMode::kAlways || (mode == JitMode::kAuto && is_hot)) {
    if (const absl::StatusOr<Executable>* code = Compiled(max_threads)) {
      if (code->ok()) return (*code)->Run(inputs, may_overwrite, max_threads, outputs);
      if (mode == JitMode::kAlways || IsFatal(code->status())) return code->status();
    }
  }
  if (!is_hot) runs_before_compiling_.fetch_sub(1, std::memory_order_relaxed);
  family_->interpreted_nanoseconds += interpretation_cost_;
  const ProfileSpan span("interpret", "interpret");
  KEEN_ASSIGN_OR_RETURN(std::vector<HostTensor> results, Interpret(program_, inputs));
  for (size_t i = 0; i < results.size(); ++i) outputs[i] = std::move(results[i].buffer);
  Count(KEEN_COUNTER_INTERPRETED_FLUSHES);
  return absl::OkStatus();
}

// A failure is not remembered: it may have been for want of the accelerator's memory.
absl::StatusOr<std::shared_ptr<DeviceExecutable>> Plan::CompiledFor(Accelerator& accelerator,
                                                                    int max_threads) {
  const auto compile = [&](const CompileOptions& options) {
    return accelerator.Compile(program_, options);
  };
  const std::scoped_lock lock(mutex_);
  DeviceCode& code = device_code_[&accelerator];
  if (!code.executable) {
    KEEN_ASSIGN_OR_RETURN(code.executable,
                          CompileWith(compile, family_->has_changing_shapes(), max_threads));
  } else if (++code.runs == kMaxGenericDeviceRuns && code.executable->is_generic()) {
    auto specialized = CompileWith(compile, /*may_be_generic=*/false, max_threads);
    if (IsFatal(specialized.status())) return specialized.status();
    if (specialized.ok()) code.executable = *std::move(specialized);
  }
  return code.executable;
}

absl::Status Plan::RunOnHost(absl::Span<Buffer* const> inputs,
                             absl::FunctionRef<bool(int)> may_overwrite, int max_threads,
                             absl::Span<Ref<Buffer>> outputs) {
  absl::InlinedVector<Ref<Buffer>, 4> copies;
  absl::InlinedVector<Buffer*, 16> readable(inputs.begin(), inputs.end());
  for (Buffer*& input : readable) {
    if (LocationOf(*input) == nullptr) continue;
    KEEN_ASSIGN_OR_RETURN(copies.emplace_back(), ReadableOnHost(*input));
    input = copies.back().get();
  }
  return Run(
      readable, [&](int i) { return readable[i] != inputs[i] || may_overwrite(i); }, max_threads,
      outputs);
}

absl::Status Plan::RunAt(Accelerator* accelerator, absl::Span<Buffer* const> inputs,
                         absl::FunctionRef<bool(int)> may_overwrite, int max_threads,
                         absl::Span<Ref<Buffer>> outputs) {
  if (accelerator == nullptr) return RunOnHost(inputs, may_overwrite, max_threads, outputs);
  if (CurrentOptions().jit == JitMode::kNever) {
    KEEN_RETURN_IF_ERROR(RunOnHost(inputs, [](int) { return false; }, max_threads, outputs));
    for (Ref<Buffer>& output : outputs) {
      KEEN_ASSIGN_OR_RETURN(output, CopyTo(accelerator, *output));
    }
    return absl::OkStatus();
  }

  KEEN_ASSIGN_OR_RETURN(const auto executable, CompiledFor(*accelerator, max_threads));
  absl::InlinedVector<Ref<Buffer>, 4> mirrors;
  absl::InlinedVector<Buffer*, 64> nearest(inputs.begin(), inputs.end());
  bool reads_client_memory = false;
  for (Buffer*& input : nearest) {
    reads_client_memory |= input->client_can_write() && LocationOf(*input) != nullptr;
    if (Ref<Buffer> mirror = MirrorOn(*accelerator, *input))
      input = mirrors.emplace_back(std::move(mirror)).get();
  }
  // A run on a client's memory is waited for. If that fails, the inputs must be as they were.
  const auto may_donate = [&](int i) {
    return !reads_client_memory && nearest[i] == inputs[i] && may_overwrite(i);
  };
  return RetryWithoutMirrors([&] { return executable->Run(nearest, may_donate, outputs); });
}

std::shared_ptr<Plan> FindPlan(const PlanKey& key, absl::FunctionRef<Program()> build) {
  if (std::shared_ptr<Plan> plan = Plans().Find(key)) {
    Count(KEEN_COUNTER_PLAN_CACHE_HITS);
    return plan;
  }
  const ScopedFloatMode float_mode(FloatMode::kStandard);
  const auto plan = std::make_shared<Plan>(build());
  return Plans().Insert(key, plan, kPlanWeight + plan->instruction_count());
}

Plan& LatestPlan::Find(const PlanKey& key, absl::FunctionRef<Program()> build) {
  if (plan_ && key == key_) {
    Count(KEEN_COUNTER_PLAN_CACHE_HITS);
    return *plan_;
  }
  plan_ = nullptr;
  key_ = key;
  plan_ = FindPlan(key, build);
  return *plan_;
}

}  // namespace keen
