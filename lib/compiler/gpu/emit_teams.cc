// Elementwise loops, reductions, scans and scatters. After each sweep, the members of a team merge
// their totals in a fixed order, so that all of them have the result.
#include "lib/compiler/gpu/emit.h"
#include "lib/compiler/vector/shuffles.h"
#include "lib/compiler/vector/sweeps.h"
#include "lib/exec/gpu_executable.h"

namespace keen::compiler {
namespace {

class TeamEmitter {
 public:
  TeamEmitter(GpuThread& thread, const Kernel& kernel, const TeamSchedule& schedule)
      : thread_(thread),
        simd_(thread.simd()),
        kernel_(kernel),
        schedule_(schedule),
        sweeps_(kernel),
        is_along_rows_(schedule.shared_loop == schedule.lane_loop),
        teams_(kThreadsPerBlock / schedule.team_size),
        team_(is_along_rows_ ? thread.number() / Number(schedule.team_size)
                             : thread.number() % Number(teams_)),
        member_(is_along_rows_ ? thread.number() % Number(schedule.team_size)
                               : thread.number() / Number(teams_)) {
    // The shared loop is the innermost, so that a vector's loop is.
    for (int loop = 0; loop < kernel.loops.size(); ++loop) {
      if (kernel.loops[loop].is_reduced && loop != schedule.shared_loop)
        reduced_loops_.push_back(loop);
    }
    if (schedule.shared_loop >= 0) reduced_loops_.push_back(schedule.shared_loop);
  }

  void Emit(DType task_dtype) {
    Val count = simd_.Integer(schedule_.owners);
    Vals sizes;
    if (schedule_.owners > 1) sizes.push_back(count);
    for (int loop : schedule_.task_loops) {
      sizes.push_back(BlockCount(simd_, kernel_.loops[loop].extent,
                                 loop == schedule_.lane_loop ? schedule_.width : 1));
      count = count * sizes.back();
    }
    count = simd_.Cast(count, task_dtype);
    const Val task = simd_.Cast(thread_.block(), task_dtype) * count.LikeInteger(teams_) +
                     simd_.Cast(team_, task_dtype);
    is_needed_ = task < count;
    if (schedule_.team_size == 1)
      return simd_.IfElse(is_needed_, [&] { EmitTask(task, sizes); }, [] {});
    // A team past the end still takes part in shuffles and barriers.
    EmitTask(Lesser(task, count - count.Like(1)), sizes);
  }

 private:
  Val Number(int value) const { return simd_.Constant(DType::kU32, value); }
  Scope AtVector(const Scope& scope, int loop, Val counter) const {
    return schedule_.width == 1 ? scope.At(loop, counter)
                                : scope.AtLanes(loop, counter, {schedule_.width, schedule_.width});
  }

  void EmitTask(Val task, const Vals& sizes) {
    Scope scope(simd_, kernel_);
    Val first;
    const Vals counters = SplitTask(task, sizes);
    if (schedule_.owners > 1) owner_ = counters[0];
    for (const auto [loop, counter] :
         llvm::zip(schedule_.task_loops, llvm::drop_begin(counters, owner_ ? 1 : 0))) {
      if (loop == schedule_.lane_loop) {
        first = counter * simd_.Integer(schedule_.width);
      } else {
        scope = scope.At(loop, counter);
      }
    }
    scope.HoistFor(sweeps_.results);
    if (!first) return EmitPoint(scope);
    const auto emit_vector = [&] { EmitPoint(AtVector(scope, schedule_.lane_loop, first)); };
    if (!schedule_.has_tail) return emit_vector();
    const Val end = simd_.Size(kernel_.loops[schedule_.lane_loop].extent);
    simd_.IfElse(first + simd_.Integer(schedule_.width) <= end, emit_vector, [&] {
      simd_.For(first, end, 1,
                [&](Val counter) { EmitPoint(scope.At(schedule_.lane_loop, counter)); });
    });
  }

  void EmitPoint(Scope scope) {
    for (const Sweep& sweep : sweeps_.in_order) {
      const int lanes = schedule_.width > 1 ? schedule_.width : 0;
      Vals totals = EmitReducedLoops(scope, sweep, reduced_loops_, sweep.Identities(simd_, lanes));
      if (is_along_rows_) totals = MergeInWarp(sweep, totals);
      if (schedule_.team_size > (is_along_rows_ ? kWarpSize : 1))
        totals = MergeAcrossWarps(sweep, totals);
      for (const auto [id, total] : llvm::zip(sweep.reductions, totals)) scope.Define(id, total);
    }
    if (schedule_.team_size == 1) return scope.EmitStores(sweeps_.last_stores);
    simd_.IfElse(
        is_needed_ & Equal(member_, Number(0)), [&] { scope.EmitStores(sweeps_.last_stores); },
        [] {});
  }

  Vals EmitReducedLoops(Scope& scope, const Sweep& sweep, llvm::ArrayRef<int> loops,
                        const Vals& totals) {
    if (loops.empty() && schedule_.owners > 1) {
      const Val row = scope.Evaluate(kernel_.stores[0].index.terms[0].node);
      const Val is_own = Equal(row & simd_.Integer(schedule_.owners - 1), owner_);
      return simd_.If(
          is_own, [&, inner = scope]() mutable { return sweep.Step(inner, totals, false); },
          totals);
    }
    scope.HoistFor(sweep.needed);
    if (loops.empty()) return sweep.Step(scope, totals, is_along_rows_);
    const int loop = loops[0];
    Val begin = simd_.Integer(0);
    Val end = simd_.Size(kernel_.loops[loop].extent);
    int64_t step = 1;
    if (loop == schedule_.shared_loop) {
      begin = simd_.Cast(member_, DType::kI64) * simd_.Integer(schedule_.width);
      end = Select(is_needed_, end, simd_.Integer(0));
      step = int64_t{schedule_.team_size} * schedule_.width;
    }
    return simd_.For(begin, end, step, totals, [&](Val counter, const Vals& carried) {
      Scope inner =
          loop == schedule_.lane_loop ? AtVector(scope, loop, counter) : scope.At(loop, counter);
      return EmitReducedLoops(inner, sweep, loops.drop_front(), carried);
    });
  }

  Vals MergeInWarp(const Sweep& sweep, Vals totals) {
    for (size_t i = 0; i < totals.size(); ++i) {
      Val& total = totals[i];
      total = ReduceLanes(total, [&](Val a, Val b) { return sweep.Combine(i, a, b); });
      for (int mask = std::min(schedule_.team_size, kWarpSize) / 2; mask > 0; mask /= 2)
        total = sweep.Combine(i, thread_.FromPartner(total, mask), total);
    }
    return totals;
  }

  // Each total has shared memory of its own, which is written once, so one barrier is enough.
  Vals MergeAcrossWarps(const Sweep& sweep, Vals totals) {
    if (totals.empty()) return totals;
    const int members_in_warp = is_along_rows_ ? kWarpSize : 1;
    const int warps = schedule_.team_size / members_in_warp;
    const Val warp = member_ / Number(members_in_warp);
    std::vector<Pointer> parts;
    for (const Val& total : totals)
      parts.push_back(thread_.Shared(total.dtype, int64_t{warps} * teams_) +
                      simd_.Cast(team_, DType::kI64));
    const auto write = [&] {
      for (const auto [part, total] : llvm::zip(parts, totals))
        simd_.Store(part + simd_.Cast(warp * Number(teams_), DType::kI64), total);
    };
    simd_.IfElse(Equal(member_ % Number(members_in_warp), Number(0)), write, [] {});
    thread_.Barrier();
    for (size_t i = 0; i < totals.size(); ++i) {
      totals[i] = simd_.Load(parts[i]);
      for (int64_t other = 1; other < warps; ++other)
        totals[i] = sweep.Combine(i, simd_.Load(parts[i] + other * teams_), totals[i]);
    }
    return totals;
  }

  GpuThread& thread_;
  Simd& simd_;
  const Kernel& kernel_;
  const TeamSchedule& schedule_;
  const Sweeps sweeps_;
  const bool is_along_rows_;
  const int teams_;  // in a block
  const Val team_;
  const Val member_;
  Val is_needed_;
  Val owner_;
  std::vector<int> reduced_loops_;
};

}  // namespace

void EmitTeams(GpuThread& thread, const Kernel& kernel, const TeamSchedule& schedule,
               DType task_dtype) {
  TeamEmitter(thread, kernel, schedule).Emit(task_dtype);
}

}  // namespace keen::compiler
