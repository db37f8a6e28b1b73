#include "lib/compiler/cpu/tiered_kernel.h"

#include <bit>

#include "lib/support/statistics.h"
#include "lib/support/status.h"
#include "lib/support/thread_pool.h"

namespace keen::compiler {
namespace {

// Code is compiled once the interpreter has lost this part of what that costs. Another thread's
// time is worth less than the caller's.
constexpr double kPriceInBackground = 1.0 / 8;
constexpr double kPriceOnCaller = 1.0 / 2;
// Universal code comes first only if this many fusions of one form are waiting.
constexpr double kFusionsWorthUniversalCode = 4;
// Generic code loses much less, so it has to run for this many times the cost.
constexpr double kPriceOfOwnCode = 5;

}  // namespace

const KernelCall& TieredKernel::Compiled::Ready() {
  std::call_once(has_function, [&] { call.function = code->function(); });
  return call;
}

TieredKernel::TieredKernel(const PlannedKernel& planned, const Slicing& slicing)
    : kernel_(planned.kernel),
      target_(CpuTarget::InUse()),
      slicing_(slicing),
      is_generic_(!planned.generic.parameters.empty()) {
  is_copy = kernel_->IsCopy();
  profile = planned.profile;
  Schedule schedule = Prepare(planned.generic, of_fusion_);
  nanoseconds_ = schedule.nanoseconds;
  if (auto* loops = std::get_if<LoopSchedule>(&schedule.tiling)) {
    order_ = std::move(*loops);
  } else {
    const int64_t depth = std::get<DotSchedule>(schedule.tiling).block_depth;
    order_ = IsParameter(depth) ? of_fusion_.call.parameters[depth - kFirstParameter] : depth;
  }
}

Schedule TieredKernel::Prepare(GenericKernel generic, Compiled& tier) const {
  const int limited = slicing_.limited_loop;
  const int limit_parameter = limited >= 0 ? static_cast<int>(generic.parameters.size()) : -1;
  if (limited >= 0) {
    Kernel form = generic.kernel();
    form.loops[limited].extent = generic.AddParameter(kernel_->loops[limited].extent);
    generic.form = GenericKernel::Exact(std::move(form)).form;
  }
  Schedule schedule = ScheduleKernel(*kernel_, generic, target_, ThreadLimit(), slicing_);
  tier.code = KernelCode::For(generic, schedule, target_, profile ? profile->name : "");
  tier.call = CallFor(schedule.tasks, schedule.nanoseconds, schedule.scratch_bytes);
  tier.call.parameters = std::move(generic.parameters);
  tier.call.limit_parameter = limit_parameter;
  if (const auto* dot = std::get_if<DotSchedule>(&schedule.tiling)) {
    tier.call.packed_operand = dot->packed_operand;
    if (const auto& packed = dot->packed_operand; packed && dot->streams())
      tier.call.streamed_bytes = dot->tile_width() * packed->depth * packed->element_bytes;
    if (limited == kernel_->dot_loops().columns) tier.call.limit_per_task = dot->tile_width();
  }
  return schedule;
}

const KernelCall& TieredKernel::Interpreted() {
  std::call_once(has_interpreter_, [&] {
    const auto* loops = std::get_if<LoopSchedule>(&order_);
    interpreter_ = loops != nullptr
                       ? InterpretLoops(*kernel_, *loops, target_, slicing_)
                       : InterpretDot(*kernel_, std::get<int64_t>(order_), target_, slicing_);
    interpreted_ =
        CallFor(interpreter_->tasks, interpreter_->nanoseconds, interpreter_->scratch_bytes);
    interpreted_.host_kernel = interpreter_.get();
  });
  return interpreted_;
}

KernelCode& TieredKernel::universal_code() {
  std::call_once(has_universal_, [&] { Prepare(GenericKernel::Universal(*kernel_), universal_); });
  return *universal_.code;
}

const KernelCall& TieredKernel::StandIn(int max_threads) {
  const auto want = [&](KernelCode& code, double nanoseconds) {
    if (code.is_done()) return;
    code.Want(nanoseconds, code.cost() * (max_threads > 1 ? kPriceInBackground : kPriceOnCaller),
              max_threads);
  };
  KernelCode& universal = universal_code();
  if (universal.is_good()) {
    KernelCode& code = fusion_code();
    if (!code.is_done())
      code.Want(std::min(nanoseconds_ / 2, code.cost()), code.cost(), max_threads);
    return universal_.Ready();
  }
  const KernelCall& call = Interpreted();
  const double loss =
      std::max(interpreter_->nanoseconds - nanoseconds_, interpreter_->nanoseconds / 4);
  want(fusion_code(), loss);
  if (fusion_code().is_good()) return of_fusion_.Ready();
  want(universal, loss / kFusionsWorthUniversalCode);
  Count(KEEN_COUNTER_INTERPRETED_LAUNCHES);
  return call;
}

absl::StatusOr<const KernelCall*> TieredKernel::Choose(int max_threads) {
  const KernelCode& code = fusion_code();
  if (!code.is_good()) {
    // Another tier can stand in for what does not compile, but would hide the fault from a test.
    if (code.is_done() && !code.status().ok() && CurrentOptions().verify) return code.status();
    return &StandIn(max_threads);
  }
  if (!is_generic_) return Settle(of_fusion_.Ready());

  // Threads that count at once may lose a run, which only puts off the next tier.
  const double spent = generic_nanoseconds_.load(std::memory_order_relaxed) + nanoseconds_;
  generic_nanoseconds_.store(spent, std::memory_order_relaxed);
  if (spent < kPriceOfOwnCode * code.cost()) return &of_fusion_.Ready();
  std::call_once(has_own_, [&] { Prepare(GenericKernel::Exact(*kernel_), own_); });
  KernelCode& own = *own_.code;
  if (!own.is_done()) own.Want(std::min(nanoseconds_, own.cost()), own.cost(), max_threads);
  if (!own.is_done()) return &of_fusion_.Ready();
  if (CurrentOptions().verify) KEEN_RETURN_IF_ERROR(own.status());
  return Settle((own.status().ok() ? own_ : of_fusion_).Ready());
}

}  // namespace keen::compiler
