#include "lib/runtime/plan.h"

#include <algorithm>

#include "lib/base/float_mode.h"
#include "lib/base/lru_cache.h"
#include "lib/base/options.h"
#include "lib/base/statistics.h"
#include "lib/base/status.h"
#include "lib/codegen/compiler.h"
#include "lib/interpreter/interpreter.h"

namespace keen {
namespace {

// The cost of compiling, in InterpretationCost's nanoseconds.
constexpr double kCompileCostPerPlan = 4e6;
constexpr double kCompileCostPerInstruction = 1e5;
// However small, a trace that has come this often is a loop, and loops should settle early.
constexpr int kMaxInterpretedRuns = 50;

// Interprets until that would have cost as much as compiling, which is never worse than twice the
// better choice. Counting work and not time makes every run of a program choose alike.
int RunsBeforeCompiling(const Program& program) {
  const double compile_cost =
      kCompileCostPerPlan + kCompileCostPerInstruction * program.instructions.size();
  return static_cast<int>(
      std::min<double>(compile_cost / InterpretationCost(program), kMaxInterpretedRuns));
}

LruCache<PlanKey, Plan>& Plans() {
  static auto* plans = new LruCache<PlanKey, Plan>(kMaxCachedInstructions);
  return *plans;
}

}  // namespace

Plan::Plan(Program program)
    : program_(std::move(program)),
      dump_id_(DumpProgram(program_)),
      runs_before_compiling_(RunsBeforeCompiling(program_)) {}

const absl::StatusOr<Executable>& Plan::Compiled() {
  std::call_once(compile_once_, [&] {
    executable_ = Compile(program_, dump_id_);
    if (!executable_.ok()) Count(KEEN_COUNTER_FAILED_COMPILATIONS);
  });
  return executable_;
}

absl::Status Plan::Run(absl::Span<Buffer* const> inputs, absl::FunctionRef<bool(int)> may_overwrite,
                       int max_threads, absl::Span<Ref<Buffer>> outputs) {
  const JitMode mode = CurrentOptions().jit;
  const bool is_hot = runs_before_compiling_.load(std::memory_order_relaxed) <= 0;
  if (mode == JitMode::kAlways || (mode == JitMode::kAuto && is_hot)) {
    const absl::StatusOr<Executable>& executable = Compiled();
    if (executable.ok()) return executable->Run(inputs, may_overwrite, max_threads, outputs);
    if (mode == JitMode::kAlways) return executable.status();
  }
  if (!is_hot) runs_before_compiling_.fetch_sub(1, std::memory_order_relaxed);
  KEEN_ASSIGN_OR_RETURN(std::vector<HostTensor> results, Interpret(program_, inputs));
  for (size_t i = 0; i < results.size(); ++i) outputs[i] = std::move(results[i].buffer);
  Count(KEEN_COUNTER_INTERPRETED_FLUSHES);
  return absl::OkStatus();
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

void ClearPlanCache() { Plans().Clear(); }

}  // namespace keen
