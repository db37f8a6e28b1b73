// Depthwise convolutions and pools, by unroll-and-jam. The totals of neighbouring windows go
// through scratch memory to the epilogue, which can then be a loop.
#include "lib/compiler/cpu/emit.h"
#include "lib/compiler/kernel/ranges.h"
#include "lib/compiler/vector/scope.h"
#include "lib/compiler/vector/sweeps.h"

namespace keen::compiler {
namespace {

class WindowEmitter {
 public:
  WindowEmitter(Simd& simd, const Kernel& kernel, const LoopSchedule& schedule)
      : simd_(simd),
        kernel_(kernel),
        schedule_(schedule),
        sweeps_(kernel),
        sweep_(sweeps_.in_order[0]),
        reduction_(sweep_.reductions[0]),
        windows_(kernel.loops[schedule.jam_loop].extent),
        last_block_(windows_ - schedule.jam),
        epilogue_width_(schedule.epilogue_vectors * schedule.width) {
    for (int loop = 0; loop < kernel.loops.size(); ++loop) {
      if (kernel.loops[loop].is_reduced) reduced_loops_.push_back(loop);
    }
  }

  void Emit() {
    Scope outer(simd_, kernel_);
    outer.HoistFor(sweeps_.results);
    Vals sizes;
    for (const int loop : schedule_.task_loops)
      sizes.push_back(simd_.Integer(kernel_.loops[loop].extent));
    simd_.For(simd_.first_task(), simd_.end_task(), 1, [&](Val task) {
      Scope scope = outer;
      for (const auto [loop, counter] : llvm::zip(schedule_.task_loops, SplitTask(task, sizes)))
        scope = scope.At(loop, counter);
      scope.HoistFor(sweeps_.results);
      simd_.For(simd_.Integer(0), simd_.Integer(windows_), schedule_.jam, [&](Val first) {
        scope.ForEachVector(schedule_.lane_loop, simd_.Integer(0), schedule_.block, epilogue_width_,
                            {}, [&](Scope& inner, Val lane, const Vals&) {
                              SumVectors(scope, inner, lane, first);
                              EmitEpilogue(inner, first);
                              return Vals();
                            });
      });
    });
  }

 private:
  Lanes Whole() const { return {schedule_.width, schedule_.width}; }
  Pointer Totals() const {
    return simd_.Scratch(simd_.Integer(0), kernel_.nodes[reduction_].dtype);
  }

  // One at a time, for the epilogue that runs `in_lanes`, from `lane` on.
  void SumVectors(const Scope& scope, const Scope& in_lanes, Val lane, Val first) {
    if (schedule_.epilogue_vectors == 1) return SumBlock(in_lanes, first, Totals());
    simd_.For(simd_.Integer(0), simd_.Integer(epilogue_width_), schedule_.width, [&](Val offset) {
      SumBlock(scope.AtLanes(schedule_.lane_loop, lane + offset, Whole()), first,
               Totals() + offset);
    });
  }

  // The first and the last block have code of their own, so that no block tests the bounds along
  // the line. The last moves back to fit.
  void SumBlock(const Scope& scope, Val first, Pointer totals) {
    const auto sum = [&](const Scope& at, Val start) {
      for (const auto [i, total] :
           llvm::enumerate(SumLoops(at, start, reduced_loops_, Identities())))
        simd_.Store(totals + static_cast<int64_t>(i) * epilogue_width_, total, Whole());
    };
    const auto sum_last = [&] { sum(scope, simd_.Integer(last_block_)); };
    const auto sum_middle = [&] {
      std::vector<Interval> box = Ranges::WholeBox(kernel_);
      box[schedule_.jam_loop] = {schedule_.jam, RoundUp(last_block_, schedule_.jam) - 1};
      const Ranges ranges(kernel_, std::move(box));
      sum(scope.Within(ranges), first);
    };
    if (last_block_ == 0) return sum_last();
    simd_.IfElse(
        Equal(first, simd_.Integer(0)), [&] { sum(scope, simd_.Integer(0)); },
        [&] {
          if (last_block_ <= schedule_.jam) return sum_last();
          simd_.IfElse(first < simd_.Integer(last_block_), sum_middle, sum_last);
        });
  }

  Vals Identities() const {
    Vals identities(schedule_.jam, sweep_.Identities(simd_, schedule_.width)[0]);
    return identities;
  }

  // Only the innermost loop is unrolled.
  Vals SumLoops(const Scope& scope, Val first, llvm::ArrayRef<int> loops, const Vals& totals) {
    const int64_t extent = kernel_.loops[loops[0]].extent;
    if (loops.size() > 1) {
      return simd_.For(simd_.Integer(0), simd_.Integer(extent), 1, totals,
                       [&](Val counter, const Vals& carried) {
                         Scope inner = scope.At(loops[0], counter);
                         inner.HoistFor(sweep_.needed);
                         return SumLoops(inner, first, loops.drop_front(), carried);
                       });
    }
    Vals line = schedule_.sums_lines_apart ? Identities() : totals;
    for (int window = 0; window < schedule_.jam; ++window) {
      for (int64_t tap = 0; tap < extent; ++tap) {
        Scope inner =
            scope.At(schedule_.jam_loop, first, window).At(loops[0], simd_.Integer(0), tap);
        line[window] = sweep_.Step(inner, {line[window]}, false)[0];
      }
      if (schedule_.sums_lines_apart)
        line[window] = sweep_.Combine(0, line[window], totals[window]);
    }
    return line;
  }

  void EmitEpilogue(Scope& scope, Val first) {
    scope.HoistFor(sweeps_.results);
    const Val start = Lesser(first, simd_.Integer(last_block_));
    simd_.For(first, start + simd_.Integer(schedule_.jam), 1, [&](Val window) {
      Scope inner = scope.At(schedule_.jam_loop, window);
      inner.Define(reduction_,
                   simd_.Load(Totals() + (window - start) * simd_.Integer(epilogue_width_),
                              {epilogue_width_, epilogue_width_}));
      inner.EmitStores(sweeps_.last_stores);
    });
  }

  Simd& simd_;
  const Kernel& kernel_;
  const LoopSchedule& schedule_;
  const Sweeps sweeps_;
  const Sweep& sweep_;
  const NodeId reduction_;
  const int64_t windows_;
  const int64_t last_block_;  // its first window
  const int epilogue_width_;
  std::vector<int> reduced_loops_;
};

}  // namespace

void EmitWindows(Simd& simd, const Kernel& kernel, const LoopSchedule& schedule) {
  WindowEmitter(simd, kernel, schedule).Emit();
}

}  // namespace keen::compiler
